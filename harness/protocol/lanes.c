#include "harness/protocol/lanes.h"

#include "base/text.h"
#include "harness/protocol/engines.h"

#include <elf.h>

const kerf_lane kerf_lanes[] = {
#define KERF_LANE(name, ...) {name, __VA_ARGS__},
#include "lanes.def"
#undef KERF_LANE
    {0}};

const char *const kerf_lane_names[] = {
#define KERF_LANE(name, ...) name,
#include "lanes.def"
#undef KERF_LANE
    NULL};

const kerf_lane *kerf_lane_named(const char *name)
{
    const kerf_lane *lane = kerf_lanes;
    while (lane->name && !kerf_same(lane->name, name))
        lane++;
    return lane;
}

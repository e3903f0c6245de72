#include "harness/protocol/accuracy.h"

void kerf_wire_accuracy(kerf_wire *wire, kerf_accuracy *accuracy)
{
    KERF_WIRE_CHARS(wire, accuracy->kernel);
    KERF_WIRE_CHARS(wire, accuracy->params);
    accuracy->dtype = (kerf_dtype)kerf_wire_bounded(wire, accuracy->dtype, KERF_DTYPE_END);
    kerf_wire_bool(wire, &accuracy->exhaustive);
    kerf_wire_bool(wire, &accuracy->in_ulps);
    kerf_wire_int(wire, &accuracy->inputs);
    kerf_wire_int(wire, &accuracy->tried);
    kerf_wire_int(wire, &accuracy->faults);
    kerf_wire_int(wire, &accuracy->declined);
    kerf_wire_real(wire, &accuracy->worst);
    accuracy->input = kerf_wire_small(wire, accuracy->input);
    KERF_WIRE_CHARS(wire, accuracy->got);
    KERF_WIRE_CHARS(wire, accuracy->expected);
    for (kerf_error_bin *bin = accuracy->bins; bin < accuracy->bins + KERF_ERROR_BINS; bin++) {
        kerf_wire_int(wire, &bin->wrong);
        kerf_wire_real(wire, &bin->error);
        bin->input = kerf_wire_small(wire, bin->input);
    }
}

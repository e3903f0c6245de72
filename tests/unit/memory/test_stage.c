#include "tests/unit/support.h"

#include "harness/case/bytes.h"
#include "harness/case/fill.h"
#include "harness/memory/stage.h"

#include <stdlib.h>
#include <string.h>

enum { REDRAWS = 6 };

static kerf_stage stage;
static kerf_random dice = {1};

static void set(const kerf_case *it)
{
    static const kerf_contract contract = {.reads_gaps = true};
    kerf_error error;
    assert_true(stage.results[0] || kerf_stage_init(&stage, 0, &error));
    assert_true(kerf_stage_set(&stage, it, &(kerf_staging){it->canary, &contract}));
}

/* By the strides and the fill rule alone, without the plan and the cache. */
static void assert_holds_its_values(const kerf_case *it, const kerf_geometry *geometry, int tensor)
{
    const kerf_tensor *view = &geometry->tensors[tensor];
    const kerf_format *format = kerf_format_of(view->dtype);
    const size_t width = format->size / (size_t)format->parts;
    const uint8_t *data = stage.plan.geometry.tensors[tensor].data;
    uint64_t *bits = kerf_new(2 * (size_t)geometry->elements[tensor] + 1, sizeof *bits);
    int64_t index[KERF_MAX_RANK] = {0};
    const int64_t count = kerf_fill(it, geometry, tensor, bits);
    for (int64_t i = 0; i < count; kerf_next_index(index, view->shape, view->rank)) {
        const uint8_t *element = data + kerf_offset(view, index) * (int64_t)format->size;
        for (size_t part = 0; part < (size_t)format->parts; part++, i++) {
            const double value = (double)kerf_decode(format->scalar, bits[i]);
            assert_memory_equal(element + part * width, &bits[i], width);
            assert_true(stage.values[tensor][i] == value || isnan(value));
        }
    }
    free(bits);
}

static void check_redraws(const kerf_domain *domain, kerf_case *it)
{
    static kerf_case repaired;
    static kerf_text before, after;
    for (int i = 0; i < REDRAWS && (i == 0 || kerf_redraw(domain, 1, &dice, it)); i++) {
        kerf_geometry geometry;
        kerf_location damage;
        kerf_case_copy(&repaired, it);
        assert_true(kerf_repair(domain, &repaired, &geometry));
        kerf_case_to_bytes(it, &before);
        kerf_case_to_bytes(&repaired, &after);
        assert_int_equal(before.size, after.size);
        assert_memory_equal(before.data, after.data, before.size);
        set(it);
        for (int tensor = 0; tensor < geometry.count && geometry.work < 1 << 15; tensor++)
            if (kerf_is_input(it->op, tensor))
                assert_holds_its_values(it, &geometry, tensor);
        assert_true(kerf_stage_collect(&stage, it, true, &damage));
    }
}

TEST(a_redraw_is_valid_and_is_staged_as_its_replay_would_be)
{
    for_generated_cases(40, check_redraws);
}

static void check_each_byte_is_watched(const kerf_domain *domain, kerf_case *it)
{
    (void)domain;
    kerf_location damage;
    set(it);
    const int tensor = (int)kerf_below(&dice, stage.plan.geometry.count);
    const kerf_buffer *buffer = stage.buffers[tensor];
    kerf_stage_unpoison(&stage);
    if (!buffer)
        return;
    const bool inside = buffer->begin < buffer->end && kerf_one_in(&dice, 2);
    uint8_t *byte = inside ? buffer->begin + kerf_below(&dice, buffer->end - buffer->begin)
                           : buffer->low + kerf_below(&dice, buffer->high - buffer->low);
    *byte ^= (uint8_t)(1 << kerf_below(&dice, 8));
    assert_false(kerf_stage_collect(&stage, it, true, &damage));
    assert_string_equal(damage.name, it->op->tensors[tensor].name);
    assert_int_equal(damage.side == KERF_BEFORE, byte < buffer->begin);
    assert_int_equal(damage.side == KERF_AFTER, byte >= buffer->end);
    if (inside && stage.plan.walks[tensor].solid)
        assert_int_equal(damage.side, KERF_INSIDE);
}

TEST(one_changed_bit_in_any_element_gap_or_margin_is_found)
{
    for_generated_cases(60, check_each_byte_is_watched);
}

RUN_TESTS(cmocka_unit_test(a_redraw_is_valid_and_is_staged_as_its_replay_would_be),
          cmocka_unit_test(one_changed_bit_in_any_element_gap_or_margin_is_found))

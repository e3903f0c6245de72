#include "tests/unit/support.h"

#include "harness/memory/heap.h"
#include "harness/memory/poison.h"

#include <string.h>
#include <unistd.h>

static const kerf_buffer *place(kerf_anchor anchor, size_t offset, size_t readable_after)
{
    kerf_error error;
    assert_true(kerf_arena_map(&error));
    return kerf_arena_place(0, &(kerf_buffer_request){"x", 40, 4, readable_after, anchor, offset});
}

/* The system says so without a fault. */
static bool is_readable(const void *address)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const bool readable = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

TEST(buffers_lie_flush_against_a_guard_but_for_what_the_contract_allows)
{
    assert_true(is_readable(place(KERF_AT_END, 0, 0)->end - 1));
    assert_false(is_readable(place(KERF_AT_END, 0, 0)->end));
    assert_true(is_readable(place(KERF_AT_END, 0, 16)->end + 15));
    assert_false(is_readable(place(KERF_AT_END, 0, 16)->end + 16));
    assert_true(is_readable(place(KERF_AT_START, 0, 0)->begin));
    assert_false(is_readable(place(KERF_AT_START, 0, 0)->begin - 1));
    assert_int_equal((uintptr_t)place(KERF_AT_START, 12, 0)->begin % 4096, 12);
}

TEST(buffers_lie_across_the_marks_of_32_bits)
{
    const kerf_buffer *buffer = place(KERF_ACROSS_2G, 8, 0);
    assert_true((int32_t)(uintptr_t)buffer->begin > 0 && (int32_t)(uintptr_t)(buffer->end - 1) < 0);
    buffer = place(KERF_ACROSS_4G, 8, 0);
    assert_true((uint32_t)(uintptr_t)(buffer->end - 1) < (uint32_t)(uintptr_t)buffer->begin);
}

TEST(an_access_far_off_is_still_put_down_to_its_buffer)
{
    kerf_location location;
    const kerf_buffer *buffer = place(KERF_AT_END, 0, 0);
    assert_true(kerf_arena_locate(buffer->end + (1 << 28), 4, &location));
    assert_string_equal(location.name, "x");
    assert_int_equal(location.side, KERF_AFTER);
    assert_int_equal(location.distance, (1 << 28) + 4);
    assert_false(kerf_arena_locate(&location, 4, &location));
}

TEST(heap_keeps_contents_and_alignment_and_reports_damage)
{
    kerf_location damage;
    place(KERF_AT_END, 0, 0);
    static const kerf_case at_end = {.heap = KERF_AT_END};
    kerf_heap_begin(&at_end, KERF_CANARY_NAN, 0);
    char *block = kerf_allocate(5, 64);
    assert_int_equal((uintptr_t)block % 64, 0);
    memcpy(block, "kerf", 5);
    block = kerf_reallocate(block, 9);
    assert_string_equal(block, "kerf");
    assert_true(kerf_heap_intact(&damage));
    kerf_unpoison(block, 16);
    block[10] = 0;
    kerf_free(block);
    assert_false(kerf_heap_intact(&damage));
    assert_int_equal(damage.distance, 2);
}

TEST(heap_serves_more_than_the_arena_holds)
{
    char *blocks[2 * KERF_HEAP_SLOTS];
    place(KERF_AT_END, 0, 0);
    for (size_t i = 0; i < KERF_COUNT_OF(blocks); i++) {
        blocks[i] = kerf_allocate(i == 0 ? (size_t)2 * KERF_MAX_SPAN : 8, 8);
        blocks[i][7] = (char)i;
    }
    for (size_t i = 0; i < KERF_COUNT_OF(blocks); i++) {
        assert_int_equal(blocks[i][7], i);
        kerf_free(blocks[i]);
    }
}

RUN_TESTS(cmocka_unit_test(buffers_lie_flush_against_a_guard_but_for_what_the_contract_allows),
          cmocka_unit_test(buffers_lie_across_the_marks_of_32_bits),
          cmocka_unit_test(an_access_far_off_is_still_put_down_to_its_buffer),
          cmocka_unit_test(heap_keeps_contents_and_alignment_and_reports_damage),
          cmocka_unit_test(heap_serves_more_than_the_arena_holds))

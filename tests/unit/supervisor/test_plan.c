#include "tests/unit/support.h"

#include "base/clock.h"
#include "harness/supervisor/plan.h"

/* One target with three instruction sets, of which one cannot run, and one with a single set. */
static kerf_group two_targets(void)
{
    static kerf_isa_info isas[] = {{"wide", ""}, {"narrow", ""}, {"foreign", "this CPU lacks it"}};
    static kerf_kernel_info kernels[] = {{"a", "dot", KERF_F32, KERF_F32},
                                         {"b", "dot", KERF_F64, KERF_F64}};
    static kerf_entry entries[] = {
        {.loaded = true,
         .info =
             {.isa = "wide", .isas = isas, .isa_count = 3, .kernels = kernels, .kernel_count = 2}},
        {.loaded = true, .info = {.isa = "only", .kernels = kernels, .kernel_count = 1}}};
    return (kerf_group){{.entries = entries, .count = 2}, .engines = 1U << KERF_SWEEP, .weight = 1};
}

TEST(tasks_add_up_to_the_cases_asked_for)
{
    static const int64_t budgets[] = {1, 7, 1000, 12345678};
    kerf_group group = two_targets();
    for (size_t i = 0; i < KERF_COUNT_OF(budgets); i++) {
        const kerf_settings settings = {KERF_MODE_RUN, &group, 1, .cases = budgets[i], .jobs = 3};
        kerf_plan plan;
        int64_t cases = 0;
        kerf_plan_make(&plan, &settings);
        assert_true(kerf_plan_advance(&plan));
        for (kerf_task task; kerf_plan_next(&plan, cases % 3, &task); cases += task.cases)
            assert_string_not_equal(task.unit->isa, "foreign");
        assert_int_equal(cases, budgets[i]);
        kerf_plan_free(&plan);
    }
}

TEST(every_job_has_work_and_every_unit_a_turn)
{
    kerf_group group = two_targets();
    for (int64_t jobs = 1; jobs <= 64; jobs++) {
        const kerf_settings settings = {KERF_MODE_RUN, &group, 1, .seconds = 0.5, .jobs = jobs};
        kerf_plan plan;
        unsigned units = 0;
        kerf_plan_make(&plan, &settings);
        assert_true(kerf_plan_advance(&plan));
        for (int64_t job = 0; job < jobs; job++) {
            int tasks = 0;
            for (kerf_task task; kerf_plan_next(&plan, job, &task); tasks++) {
                assert_true(task.deadline <= plan.end + 1e-6);
                units |= 1U << (task.unit - plan.units);
            }
            assert_true(tasks > 0);
        }
        assert_int_equal(units, 0xb);
        kerf_plan_free(&plan);
    }
}

TEST(a_night_replays_every_unit_before_it_fuzzes_and_prunes_last)
{
    kerf_group group = two_targets();
    group.engines |= 1U << KERF_LIBFUZZER;
    const kerf_settings settings = {KERF_MODE_NIGHTLY, &group,         1,
                                    kerf_now(),        .seconds = 0.5, .jobs = 1};
    kerf_text engines = {0};
    kerf_plan plan;
    kerf_plan_make(&plan, &settings);
    while (kerf_plan_advance(&plan)) {
        for (kerf_task task; kerf_plan_next(&plan, 0, &task);)
            kerf_text_printf(&engines, "%c", "slar"[task.engine]);
        assert_true(plan.end < plan.stop_time);
    }
    assert_string_equal(engines.data, "rrrslslslrrr");
    assert_true(plan.stop_time < plan.kill_time && plan.kill_time < settings.start + 0.5);
    kerf_text_free(&engines);
    kerf_plan_free(&plan);
}

RUN_TESTS(cmocka_unit_test(a_night_replays_every_unit_before_it_fuzzes_and_prunes_last),
          cmocka_unit_test(tasks_add_up_to_the_cases_asked_for),
          cmocka_unit_test(every_job_has_work_and_every_unit_a_turn))

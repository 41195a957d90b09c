/* Scripted trees beside their floors, with the round trip in each form. */
#include "common/comparison.h"
#include "large_tree/large_tree_script.h"
#include "varied_tree/varied_tree_script.h"

enum { TICKS = 200 };

static bool bench_script(const Settings *settings, const Script *script, uint32_t worlds,
                         uint32_t agents, Targets targets) {
    Comparison comparison = {script_simulation(script, worlds, agents, TICKS), WIRE_FORMS,
                             .targets = targets};
    return compare(settings, &comparison, 1);
}

static const Targets guard_targets = {
    0.65,
    {[COLUMN_REPLY] = 3, [SNAPSHOTS] = 4, [STORED_COLUMNS] = 2, [STORED_ROWS] = 5},
    .bytes_per_agent = 200};

bool bench_guard(const Settings *settings) {
    return bench_script(settings, &guard_script, 1, 10000, guard_targets);
}

bool bench_guard_100k(const Settings *settings) {
    return bench_script(settings, &guard_script, 1, 100000, guard_targets);
}

bool bench_small_worlds(const Settings *settings) {
    /* 150 ns on a machine whose floor is 11 ns. */
    Targets targets = {.thinking = 150.0 / 11, .bytes_per_world = 16000, .world_round_trip_us = 2};
    return bench_script(settings, &guard_script, 1000, 5, targets);
}

bool bench_large_tree(const Settings *settings) {
    Targets targets = {.thinking = 2};
    return bench_script(settings, &large_tree_script, 1, 10000, targets);
}

bool bench_varied_tree(const Settings *settings) {
    Targets targets = {.thinking = 2};
    return bench_script(settings, &varied_tree_script, 1, 10000, targets);
}

bool bench_threads(const Settings *settings) {
    /* The worlds fit in one core's cache. Otherwise the second core's cache would make the speed-up
     * look larger. */
    Simulation simulation =
        script_simulation(&guard_script, 40, 50, settings->brief ? TICKS : 20 * TICKS);
    simulation.callbacks->floor(&simulation);
    Samples rates[2] = {0};
    for (uint32_t i = 0; i < 2 * settings->runs; i++) {
        EngineRun run;
        if (!run_engine(&simulation, 1 + i % 2, &run)) return false;
        samples_add(&rates[i % 2], 1e3 * simulation.worlds * simulation.agents * simulation.ticks /
                                       run.elapsed_ns);
    }
    static const char *const unit = "M agent-ticks/s";
    double one = samples_median(&rates[0]);
    report((Figure){"one thread", one, unit, .target = 0});
    report((Figure){"two threads", samples_median(&rates[1]), unit, one, 1.8, .is_least = true});
    return true;
}

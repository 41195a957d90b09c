/* Scripted trees beside their floors, with the round trip in each form. */
#include "comparison.h"
#include "large_tree/large_tree_script.h"

enum { TICKS = 200 };

static bool bench_script(const Settings *settings, const Script *script, uint32_t worlds,
                         uint32_t agents, Targets targets) {
    Comparison comparison = {script_match(script, worlds, agents, TICKS), WIRE_FORMS,
                             .targets = targets};
    return compare(settings, &comparison, 1);
}

bool bench_guard(const Settings *settings) {
    Targets targets = {1.5, {[COLUMN_REPLY] = 6, [ROW_REPLY] = 8}, .bytes_per_agent = 200};
    return bench_script(settings, &guard_script, 1, 10000, targets);
}

bool bench_guard_100k(const Settings *settings) {
    return bench_script(settings, &guard_script, 1, 100000, (Targets){.bytes_per_agent = 200});
}

bool bench_small_worlds(const Settings *settings) {
    /* 150 ns on a machine whose floor is 11 ns. */
    Targets targets = {.thinking = 150.0 / 11, .bytes_per_world = 16000};
    return bench_script(settings, &guard_script, 1000, 5, targets);
}

bool bench_large_tree(const Settings *settings) {
    Targets targets = {.thinking = 4};
    return bench_script(settings, &large_tree_script, 1, 10000, targets);
}

/* The benchmarks and their settings. To add a benchmark, declare it here and list it in main.c. */
#ifndef THICKET_BENCH_H
#define THICKET_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BRIEF_DIVISOR = 20 };

typedef struct {
    uint64_t runs;        /* of each measurement, of which the median counts */
    double seconds;       /* of a benchmark that runs by the clock */
    bool brief;           /* a twentieth of the agents or worlds: for checking, not for timing */
    const char *folder;   /* empty when a benchmark starts, for its data */
    const char *programs; /* the folder of the thicketd and thicket that are measured */
    const char *earlier;  /* the folder of an earlier build's thicketd, or NULL */
    uint64_t parts;       /* bit i is set if part i of the benchmark is to run */

    uint64_t agents; /* for `plan` and `libraries`; 0 takes the benchmark's default */
    /* For `plan`. */
    uint64_t villagers;
    bool fast;
    bool each;               /* print a line for each problem */
    const char *competition; /* a folder of other people's files, which may be absent */
    double limit;            /* processor seconds for one of its problems */
    /* For `features`. */
    const char *size; /* NULL for all sizes */
    bool embedded_only, markdown;
} Settings;

static inline bool wants_part(const Settings *settings, size_t part) {
    return settings->parts >> part & 1;
}

/* For mkdtemp. The folder is not under /tmp, because /tmp is often in memory. */
#define FOLDER_TEMPLATE "/var/tmp/thicket-bench-XXXXXX"

/* Each prints a message and returns false on an error or a wrong result. A missed target is not a
 * failure. */
bool bench_checksums(const Settings *settings);
bool bench_guard(const Settings *settings);
bool bench_guard_100k(const Settings *settings);
bool bench_small_worlds(const Settings *settings);
bool bench_large_tree(const Settings *settings);
bool bench_varied_tree(const Settings *settings);
bool bench_modules(const Settings *settings);
bool bench_table_columns(const Settings *settings);
bool bench_open_world(const Settings *settings);
bool bench_idle(const Settings *settings);
bool bench_creature_types(const Settings *settings);
bool bench_space(const Settings *settings);
bool bench_space_100k(const Settings *settings);
bool bench_space_more(const Settings *settings);
bool bench_cover(const Settings *settings);
bool bench_small_tick(const Settings *settings);
bool bench_small_plan(const Settings *settings);
bool bench_threads(const Settings *settings);
bool bench_cores(const Settings *settings);
bool bench_million(const Settings *settings);
bool bench_storage(const Settings *settings);
bool bench_reload(const Settings *settings);
bool bench_clients(const Settings *settings);
bool bench_waiting(const Settings *settings);
bool bench_slow_neighbours(const Settings *settings);
bool bench_neighbours(const Settings *settings);
bool bench_plan(const Settings *settings);
bool bench_libraries(const Settings *settings);
bool bench_features(const Settings *settings);
bool bench_debugger(const Settings *settings);

/* Each returns the name of a part of its benchmark, or NULL if `index` is past the last part. */
const char *plan_part_name(size_t index);
const char *feature_name(size_t index);

bool is_feature_size(const char *name);

#endif

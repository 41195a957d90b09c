/* What the benchmarks share. To add one, write its function and list it in main.c. */
#ifndef THICKET_BENCH_H
#define THICKET_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_RUNS = 99, BRIEF_DIVISOR = 20 };

typedef struct {
    uint64_t runs;      /* of each measurement, of which the median counts */
    double seconds;     /* of a benchmark that runs by the clock */
    bool brief;         /* a twentieth of the agents or worlds: for checking, not for timing */
    const char *folder; /* empty when a benchmark starts, for its data */
} Settings;

/* For mkdtemp. Not under /tmp, which is often memory. */
#define FOLDER_TEMPLATE "/var/tmp/thicket-bench-XXXXXX"

/* Each complains and returns false on an error or a wrong result, but not on a missed target. */
bool bench_checksums(const Settings *settings);
bool bench_guard(const Settings *settings);
bool bench_guard_100k(const Settings *settings);
bool bench_small_worlds(const Settings *settings);
bool bench_large_tree(const Settings *settings);
bool bench_space(const Settings *settings);
bool bench_space_100k(const Settings *settings);
bool bench_space_more(const Settings *settings);
bool bench_small_tick(const Settings *settings);
bool bench_small_plan(const Settings *settings);
bool bench_threads(const Settings *settings);
bool bench_million(const Settings *settings);
bool bench_storage(const Settings *settings);
bool bench_clients(const Settings *settings);
bool bench_waiting(const Settings *settings);
bool bench_slow_neighbours(const Settings *settings);

typedef struct {
    int count;
    double values[MAX_RUNS];
} Samples;

/* Sorts `values`. `share` is from 0 to 1. */
double quantile(double *values, size_t count, double share);

void samples_add(Samples *samples, double value);
double samples_median(const Samples *samples);

/* One line of the report. Members left at zero are left out. */
typedef struct {
    const char *name;
    double value;
    const char *unit;
    double floor;  /* the value is also shown as a multiple of this */
    double target; /* an upper bound: on the multiple if there is a floor, else on the value */
    bool is_least; /* the target is a lower bound */
} Figure;

void report(Figure figure);
int targets_missed(void);

#endif

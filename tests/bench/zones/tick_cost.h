/* Measures the processor time that a daemon spends on each tick of one world, on all its threads.
 */
#ifndef THICKET_BENCH_TICK_COST_H
#define THICKET_BENCH_TICK_COST_H

#include "benchmarks.h"
#include "common/report.h"
#include "load/workload.h"

/* Which ticks of a game are timed: all but the first `ticks_before`. */
typedef struct {
    uint32_t ticks_before;
    uint32_t samples, ticks_per_sample; /* a run's time is the median of its samples */
} Timing;

typedef struct {
    Samples tick_us;
    uint64_t world_bytes; /* after the last tick */
} TickCost;

typedef struct {
    Workload *workload;
    TickCost current, earlier; /* `earlier` has no samples without --earlier */
    Verdict verdict;
    uint32_t checksum; /* if the verdict is known */
} ZoneCase;

/* Plays each case in a new --in-memory daemon of each build, once for each run, and destroys the
 * workloads. Complains and returns false on an error or wrong commands. */
bool measure_tick_costs(const Settings *settings, Timing timing, ZoneCase *cases, size_t count);

#endif

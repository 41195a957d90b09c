/* What the daemon has done since it started. Only the loop counts, so no counter needs a lock. */
#ifndef THICKETD_TOTALS_H
#define THICKETD_TOTALS_H

#include <thicket/wire/methods.h>

#define DURATION_BOUNDS_US                                                                         \
    {                                                                                              \
        10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 250000, 1000000, \
            10000000                                                                               \
    }

enum { DURATION_BOUND_COUNT = sizeof(uint64_t[]) DURATION_BOUNDS_US / sizeof(uint64_t) };

static inline uint64_t duration_bound_ns(size_t bucket) {
    static const uint64_t bounds[] = DURATION_BOUNDS_US;
    return bounds[bucket] * 1000;
}

/* A histogram. The last bucket is for what is past every bound. */
typedef struct {
    uint64_t count, sum_ns;
    uint64_t buckets[DURATION_BOUND_COUNT + 1];
} Durations;

static inline void durations_add(Durations *durations, uint64_t ns) {
    size_t bucket = 0;
    while (bucket < DURATION_BOUND_COUNT && ns > duration_bound_ns(bucket)) bucket++;
    durations->buckets[bucket]++;
    durations->count++;
    durations->sum_ns += ns;
}

/* The counters of one tick, or their sums over all ticks. */
#define TICK_TOTALS(X)                                                                             \
    X(apply_ns) X(think_ns) X(starts) X(cancels) X(amends) X(rejected) X(agent_errors) X(agent_work)

typedef struct {
#define TICK_TOTAL(name) uint64_t name;
    TICK_TOTALS(TICK_TOTAL)
#undef TICK_TOTAL
} TickTotals;

#define ONE_MORE(name, code) +1 /* NOLINT(bugprone-macro-parentheses) */
enum { STATUS_COUNT = 1 THK_ERRORS(ONE_MORE) };
#undef ONE_MORE

typedef struct {
    Durations requests[THK_METHOD_COUNT +
                       1]; /* from being read to being answered; the last is for unknown methods */
    uint64_t outcomes[STATUS_COUNT]; /* the count of requests, by status */
    uint64_t bytes_in, bytes_out;
    Durations ticks, commits; /* the time that each tick or commit ran */
    TickTotals of_ticks;
    uint64_t resends, agent_ticks, plans, query_work, images, storage_errors;
} Totals;

#endif

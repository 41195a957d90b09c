/* Plays a workload in many worlds of a daemon, over many connections, from one thread. */
#ifndef THICKET_LOAD_LOAD_H
#define THICKET_LOAD_LOAD_H

#include "load/histogram.h"
#include "load/workload.h"
#include "support/plan_options.h"

typedef struct {
    const char *address;
    uint64_t connections;
    uint64_t worlds; /* on each connection */
    double rate;     /* ticks a second in each world; 0 is flat out */
    double seconds;  /* the run ends after this long, */
    uint64_t ticks;  /* or after this many in each world, with the first, unless this is 0 */
    bool rows;       /* the reply form */
    bool waits;      /* the clients do not attach, so each reply waits until its tick is durable */
    bool progress;   /* a line a second on standard error */

    /* If set, plan queries take the place of ticks, and a world is only a series of them. */
    const PlanOptions *query;
    thk_value states; /* an array to take in turn; if it is empty, the workload makes them up */
} LoadSettings;

/* Each world's first tick creates its agents. It comes before the clock starts, and counts only in
 * `rejected`, `agent_errors` and the checksum. */
typedef struct {
    double seconds;
    uint64_t ticks;
    uint64_t unsent_ticks;  /* due at the fixed rate, but still held up when time ran out */
    double behind_seconds;  /* at a fixed rate: how late the slowest world was at the end */
    double active_seconds;  /* in which the client worked, or waited for a reply */
    double working_seconds; /* the client's processor time */
    uint64_t starts, cancels, agent_errors, rejected;
    uint64_t found, no_plan, out_of_budget; /* the outcomes of plan queries */
    uint64_t request_bytes, reply_bytes;
    Histogram latency; /* from the intended send to the decoded reply */

    /* If the workload can tell: the checksum of the world that got furthest, and how far. */
    bool has_checksum;
    bool checksums_right; /* in every world */
    uint32_t checksum;
    uint64_t checksum_ticks;
} LoadResult;

/* Creates the worlds, plays until done or interrupted, and drops them. Complains and returns false
 * if a request fails. */
bool load_run(const LoadSettings *settings, Workload *workload, LoadResult *result);

/* The ticks a second that a world got, on average. */
double load_reached_rate(const LoadSettings *settings, const LoadResult *result);
/* False if the run ended well behind its fixed rate, or reached much less than that rate. */
bool load_kept_rate(const LoadSettings *settings, const LoadResult *result);

/* What kept the run from going faster. LIMIT_RATE is the rate that was asked for. */
typedef enum { LIMIT_RATE, LIMIT_DAEMON, LIMIT_CLIENT } LoadLimit;
LoadLimit load_limit(const LoadSettings *settings, const LoadResult *result);

/* To standard output. `agents` are those of one world. */
void load_report(const LoadSettings *settings, uint64_t agents, const LoadResult *result,
                 bool json);

#endif

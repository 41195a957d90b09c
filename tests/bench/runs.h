/* One timed game of a script, against each thing that can play it. */
#ifndef THICKET_BENCH_RUNS_H
#define THICKET_BENCH_RUNS_H

#include "load/scripted_game.h"

/* Ids run on from one world to the next, so the worlds play different games, and together get the
 * commands of one large world. */
typedef struct {
    const Script *script;
    uint32_t worlds, agents; /* the agents of each world */
    uint32_t ticks;
    Totals expected; /* set by run_floor, and checked by the others */
} Match;

/* Gives the nanoseconds that the decisions took. */
double run_floor(Match *match);

typedef struct {
    double apply_ns, think_ns;
    size_t world_bytes; /* of all worlds, at the end */
} EngineRun;

/* Complains and returns false on an error or wrong commands, as does run_daemon. */
bool run_engine(const Match *match, EngineRun *run);

typedef enum { COLUMN_REPLY, ROW_REPLY, SNAPSHOTS } WireForm;

typedef struct {
    double
        ns; /* from before the client encodes a round's first tick until it has decoded its last */
    size_t request_bytes, reply_bytes;
} DaemonRun;

/* Over one connection, with a tick of every world in flight at once. */
bool run_daemon(const Match *match, const char *address, WireForm form, DaemonRun *run);

#endif

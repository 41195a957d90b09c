/* One timed game of guard, against each thing that can play it. The game's own work is untimed. */
#ifndef THICKET_BENCH_GUARD_RUNS_H
#define THICKET_BENCH_GUARD_RUNS_H

#include "load/guard_game.h"

typedef struct {
    uint32_t agents, ticks;
    GuardTotals expected; /* set by run_floor, and checked by the others */
} GuardCase;

/* Gives the nanoseconds that the decisions took. */
double run_floor(GuardCase *game);

typedef struct {
    double apply_ns, think_ns;
    size_t world_bytes; /* at the end */
} EngineRun;

/* Complains and returns false on an error or wrong commands, as does run_daemon. */
bool run_engine(const GuardCase *game, EngineRun *run);

typedef enum { COLUMN_REPLY, ROW_REPLY, SNAPSHOTS } WireForm;

typedef struct {
    double ns; /* from before the client encodes to after it has decoded */
    size_t request_bytes, reply_bytes;
} DaemonRun;

bool run_daemon(const GuardCase *game, const char *address, WireForm form, DaemonRun *run);

#endif

/* One timed game, against each thing that can play it. */
#ifndef THICKET_BENCH_RUNS_H
#define THICKET_BENCH_RUNS_H

#include "load/histogram.h"
#include "load/scripted_game.h"

typedef struct Match Match;

/* The game that a match is played against. `game` is one world's. */
typedef struct {
    void *(*begin)(const Match *match, uint32_t world, bool snapshots);
    thk_tick_input (*input)(void *game); /* valid until the next call */
    void (*output)(void *game, const thk_tick_output *commands);
    Totals (*end)(void *game); /* frees it */
    /* Plays the whole match in plain C. Gives the nanoseconds that the decisions took. */
    double (*floor)(Match *match);
} GameSide;

struct Match {
    const char *name, *brain;
    const GameSide *side;
    const void *rules;       /* the side's own */
    uint32_t worlds, agents; /* the agents of each world */
    uint32_t ticks;
    Totals expected; /* set by the floor, and checked by the others */
};

/* Ids run on from one world to the next, so the worlds play different games, and together get the
 * commands of one large world. */
Match script_match(const Script *script, uint32_t worlds, uint32_t agents, uint32_t ticks);

typedef struct {
    double apply_ns, think_ns;
    double elapsed_ns;  /* of the whole match, with the game's own work */
    size_t world_bytes; /* of all worlds, at the end */
} EngineRun;

/* The worlds share a brain, and are divided among the threads. Complains and returns false on an
 * error or wrong commands, as does run_daemon. */
bool run_engine(const Match *match, uint32_t threads, EngineRun *run);

/* STORED_ROWS is ROW_REPLY from a daemon with storage on. */
typedef enum { COLUMN_REPLY, ROW_REPLY, SNAPSHOTS, STORED_ROWS, WIRE_FORMS } WireForm;

typedef struct {
    double
        ns; /* from before the client encodes a round's first tick until it has decoded its last */
    Histogram rounds; /* each of those times, but the first, which creates the agents */
    size_t request_bytes, reply_bytes;
} DaemonRun;

/* Over one connection, with a tick of every world in flight at once. */
bool run_daemon(const Match *match, const char *address, WireForm form, DaemonRun *run);

/* The same with COLUMN_REPLY, as a client that is no holder and so waits for the disk. */
bool run_daemon_waiting(const Match *match, const char *address, DaemonRun *run);

/* Reads one of the numbers of `stats`. Complains and returns false if the daemon has none such. */
bool read_daemon_figure(const char *address, const char *name, uint64_t *value);

#endif

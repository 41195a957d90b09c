/* Plays a game for a fixed number of ticks and times it: in plain C, in the embedded engine, or
 * through a daemon. */
#ifndef THICKET_BENCH_SIMULATION_H
#define THICKET_BENCH_SIMULATION_H

#include <thicket/core.h>

#include "load/histogram.h"
#include "load/scripted_game.h"

typedef struct Simulation Simulation;

/* The game of a simulation. `game` is the state of one world. */
typedef struct {
    void *(*begin)(const Simulation *simulation, uint32_t world, bool snapshots);
    thk_tick_input (*input)(void *game); /* valid until the next call */
    void (*output)(void *game, const thk_tick_output *commands);
    Totals (*end)(void *game); /* frees it */
    /* Plays the whole simulation in plain C. Gives the nanoseconds that the decisions took. */
    double (*floor)(Simulation *simulation);
} GameCallbacks;

struct Simulation {
    const char *name, *brain;
    const GameCallbacks *callbacks;
    const void *rules;       /* for the callbacks */
    uint32_t worlds, agents; /* the agents of each world */
    uint32_t ticks;
    Totals expected; /* set by the floor, and checked by the others */
};

/* Each world continues the ids of the world before it. So the worlds play different games, and
 * together they get the commands of one large world. */
Simulation script_simulation(const Script *script, uint32_t worlds, uint32_t agents,
                             uint32_t ticks);

typedef struct {
    double apply_ns, think_ns;
    double think_processor_ns; /* of the calling thread; only run_engine_with_workers sets it */
    double elapsed_ns;         /* of the whole simulation, with the game's own work */
    size_t world_bytes;        /* of all worlds, at the end */
} EngineRun;

/* The worlds share a brain, and are divided among the threads. Complains and returns false on an
 * error or wrong commands, as does run_daemon. */
bool run_engine(const Simulation *simulation, uint32_t threads, EngineRun *run);
/* The same on one thread, which lends the engine these workers. */
bool run_engine_with_workers(const Simulation *simulation, const thk_workers *workers,
                             EngineRun *run);

/* The processor time of the calling thread. */
int64_t thread_time_ns(void);

/* The last two are the first two from a daemon with storage on. */
typedef enum {
    COLUMN_REPLY,
    ROW_REPLY,
    SNAPSHOTS,
    STORED_COLUMNS,
    STORED_ROWS,
    WIRE_FORMS
} WireForm;

typedef struct {
    double
        ns; /* from before the client encodes a round's first tick until it has decoded its last */
    Histogram rounds; /* each of those times, but the first, which creates the agents */
    size_t request_bytes, reply_bytes;
} DaemonRun;

/* Over one connection, with a tick of every world in flight at once. */
bool run_daemon(const Simulation *simulation, const char *address, WireForm form, DaemonRun *run);

/* The same with COLUMN_REPLY, as a client that is no holder and so waits for the disk. */
bool run_daemon_waiting(const Simulation *simulation, const char *address, DaemonRun *run);

/* Reads one of the numbers of `stats`. Complains and returns false if the daemon has none such. */
bool read_daemon_figure(const char *address, const char *name, uint64_t *value);

#endif

/* The connections and worlds of one load run, shared by its set-up and its timed loop. */
#ifndef THICKET_LOAD_RUN_H
#define THICKET_LOAD_RUN_H

#include <thicket/client.h>

#include "load/load.h"

typedef struct {
    char name[48];
    thk_client *client;
    void *game;           /* NULL until the daemon has the world */
    thk_tick_input input; /* made ahead, so that the game's work is no part of the latency */
    thk_value state;      /* likewise, for a plan query */
    uint64_t ticks;       /* answered */
    uint64_t overdue;     /* due at the fixed rate, and not yet sent */
    bool in_flight;       /* a game needs one tick's commands before it can play the next */
    int64_t intended_ns;  /* when the tick in flight should have been sent */
    int64_t late_ns;      /* how much later than that it was sent */
} LoadWorld;

typedef struct {
    const LoadSettings *settings;
    Workload *workload;
    LoadResult *result;
    char brain[16]; /* its name, which starts each world's too */
    bool brain_loaded;
    thk_client **clients; /* one for each connection */
    LoadWorld *worlds;
    size_t world_count;
    size_t lines_logged;
} LoadRun;

/* Makes the world's next tick or plan query. */
void world_prepare(LoadRun *run, LoadWorld *world);

/* Sends the prepared request, with the world as its tag. */
thk_status world_send(const LoadRun *run, LoadWorld *world, thk_error *error);

/* Takes the reply to that request, and prepares the next request. */
void world_take_reply(LoadRun *run, LoadWorld *world, const thk_reply *reply);

/* The timed loop. Complains and returns false if a request fails. */
bool run_timed_loop(LoadRun *run);

#endif

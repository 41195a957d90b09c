/* The plan queries that outlast their first slice. Each further slice is queued only once the
 * sockets have been read, so other requests go first. All of this runs on the loop. */
#ifndef THICKETD_SEARCHES_H
#define THICKETD_SEARCHES_H

#include "config.h"
#include "scheduler.h"

typedef struct Call Call;

/* One connection's part in them. */
typedef struct {
    uint32_t searches; /* with a place or without */
    uint32_t places;
    bool is_gone;
} Asker;

/* A search needs one of a limited number of places to keep its memory. */
typedef struct {
    const Config *config;
    Scheduler *scheduler;
    uv_idle_t stay_awake;
    uv_check_t after_poll;
    Job *paused;   /* these have a place */
    Job *unplaced; /* these start afresh when they get one */
    uint32_t count, places, slices;
    uint64_t usual_query_ns; /* of a first slice: says whether a second thread would pay */
} Searches;

void searches_open(Searches *searches, uv_loop_t *loop, Scheduler *scheduler, const Config *config);
/* No search may be left. */
void searches_close(Searches *searches);

/* To be called whenever a call's job has finished. True if it has more to do, in which case its job
 * will finish again. */
bool searches_keep(Searches *searches, Call *call);

/* Ends with an error those whose world has been unlisted or whose asker is gone: at once, or after
 * the slice that is under way. */
void searches_sweep(Searches *searches);
void searches_abandon(Searches *searches, Asker *asker);

#endif

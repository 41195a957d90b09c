/* The plan queries that outlast their first slice. Each further slice is queued only once the
 * sockets have been read, so other requests go first. All of this runs on the loop. */
#ifndef THICKETD_PLAN_QUERIES_H
#define THICKETD_PLAN_QUERIES_H

#include <thicket/plan.h>

#include "worlds/world.h"

/* One connection's part in the long searches. */
typedef struct {
    uint32_t searches; /* with a permit or without */
    uint32_t permits;
    bool is_gone;
} SearchClient;

/* One plan query. Its owner sets the first four members. */
typedef struct Search Search;
struct Search {
    Job *job;     /* runs a slice, and then calls searches_continue */
    World *world; /* NULL for a query on a brain */
    SearchClient *client;
    thk_error *error;

    Mailbox mailbox;      /* for a query on a brain, so that those run in parallel */
    thk_planner *planner; /* set by the job while the search is not over */
    bool is_long, has_permit, is_in_slice;
    Search *prev, *next;
};

/* A long search needs one of a limited number of permits to keep its memory. */
typedef struct {
    const Config *config;
    Scheduler *scheduler;
    uv_idle_t stay_awake;
    uv_check_t after_poll;
    Search *paused;  /* these have a permit */
    Search *waiting; /* these start afresh when they get one */
    uint32_t count, permits, slices;
    uint64_t usual_query_ns; /* of a first slice: says whether a second thread would pay */
} Searches;

static inline Mailbox *search_mailbox(Search *search) {
    return search->world ? &search->world->mailbox : &search->mailbox;
}

void searches_open(Searches *searches, uv_loop_t *loop, Scheduler *scheduler, const Config *config);
/* No search may be left. */
void searches_close(Searches *searches);

/* To be called whenever a search's job has finished. True if the search has more to do, in which
 * case its job will finish again. */
bool searches_continue(Searches *searches, Search *search);

/* Ends with an error the searches whose world has been dropped or whose client is gone: at once, or
 * after the slice that is under way. */
void searches_end_unwanted(Searches *searches);
void searches_abandon(Searches *searches, SearchClient *client);

#endif

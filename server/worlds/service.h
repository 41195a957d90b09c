/* What the methods work on: the brains, the worlds, and the parts that look after them. All of it
 * belongs to the loop, except where a comment says otherwise. */
#ifndef THICKETD_SERVICE_H
#define THICKETD_SERVICE_H

#include "base/task_pool.h"
#include "base/totals.h"
#include "worlds/catalog.h"
#include "worlds/committer.h"
#include "worlds/durability.h"
#include "worlds/plan_queries.h"
#include "worlds/world.h"

struct Service {
    Config config;       /* constant, so any thread may read it */
    PluginSet *plugins;  /* likewise */
    Store *store;        /* likewise */
    TaskPool *task_pool; /* any thread may use it */
    uv_loop_t *loop;
    Scheduler *scheduler;
    Mailbox compiler; /* one compile at a time, so compiles never take every thread */

    Catalog catalog;
    Committer committer;
    Durability durability;
    Holders holders;
    Checkpointer checkpointer;
    Searches searches;

    World *residents; /* the worlds in memory, the longest unused first */
    size_t resident_count;
    _Atomic uint64_t memory_used; /* see quota.h; any thread may change it */

    size_t connection_count;
    uint64_t started_at;
    Totals totals;
    LogThrottle refusals;
    atomic_uint saves;     /* world.save requests that are running */
    bool has_failed_write; /* the last write to the store has failed */
};

struct Worker {
    TickResources resources;
    thk_buffer arena;
    thk_planner *planner; /* NULL until it is needed */
};

/* Opens the store, compiles its brains and lists its worlds. Each world is rebuilt later, by its
 * first request or by the checkpointer. Logs why if it fails. Either way, run the scheduler and
 * then call service_close. */
bool service_open(Service *service, const Config *config, PluginSet *plugins, uv_loop_t *loop);

/* On the loop, once no call is left. Stops the scheduler after the last background job. */
void service_stop(Service *service);

/* With `writes_images`, leaves nothing for the next start to replay. */
void service_close(Service *service, bool writes_images);

/* Counts the outcome of a write, and logs when writes begin to fail and when they work again. */
void service_note_write(Service *service, const thk_error *outcome);

static inline bool service_is_storage_failing(const Service *service) {
    return service->has_failed_write || service->store->has_failed_sync;
}

#endif

/* What the methods work on: the brains, the worlds and the running totals. All of it belongs to
 * the loop, except where a comment says otherwise. */
#ifndef THICKETD_SERVICE_H
#define THICKETD_SERVICE_H

#include <stdatomic.h>
#include <thicket/plan.h>
#include <thicket/wire/hash_map.h>

#include "history/fields.h"
#include "methods/searches.h"
#include "monitoring/totals.h"
#include "storage/store.h"
#include "worlds/journal.h"
#include "worlds/keeper.h"

/* One version of a brain. Once it is in use it is constant, so any thread may read it. */
typedef struct {
    atomic_size_t references;
    StoredBrain stored;  /* points at `bytes` */
    thk_brain *compiled; /* NULL if it was stored, and now doesn't compile */
    thk_error problem;   /* and then this is why */
    char bytes[];
} Edition;

/* Copies `name` and `source`, and takes `compiled`. */
Edition *edition_create(thk_value name, thk_value source, thk_brain *compiled);
Edition *edition_retain(Edition *edition);
void edition_release(Edition *edition); /* accepts NULL */

typedef struct {
    Edition *edition;
    size_t world_count;
    thk_value name; /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
} Brain;

struct Service {
    Config config;      /* constant, so any thread may read it */
    PluginSet *plugins; /* likewise */
    Store *store;       /* likewise; NULL if worlds are kept in memory only */
    Scheduler *scheduler;
    Mailbox compiler; /* one compile at a time, so compiles never take every thread */
    Searches searches;
    Journal journal;
    Keeper keeper;

    /* The two tables change only as a job of this mailbox finishes, or while one keeps it. So its
     * jobs may read them off the loop. */
    Mailbox catalog;
    Brain *brains;
    World *worlds;

    World *residents;                             /* those in memory, the longest unused first */
    atomic_size_t resident_count, resident_bytes; /* any thread may read these */
    size_t connection_count;
    uint64_t started_at;
    Totals totals;
    bool is_storage_failing;
};

struct Worker {
    Workshop workshop;
    thk_buffer arena;
    thk_planner *planner; /* NULL until it is needed */
};

/* Each gives NULL if there is none, and then fills `error` unless that is NULL. */
Brain *service_find_brain(Service *service, thk_value name, thk_error *error);
World *service_find_world(Service *service, thk_value name, thk_error *error);
/* Also fails for a stored brain that doesn't compile. */
Brain *service_find_usable_brain(Service *service, thk_value name, thk_error *error);

/* Each is THK_LIMIT if the daemon may not take that. */
thk_status service_check_brain_room(const Service *service, thk_error *error);
thk_status service_check_source(const Service *service, thk_value source, thk_error *error);

/* Adds a brain under the edition's name, or gives the one that is there this edition. */
Brain *service_put_brain(Service *service, Edition *edition);
void service_remove_brain(Service *service, Brain *brain);

/* Lists the world, and its brain too if that is new. */
void service_list_world(Service *service, World *world);
/* Gives up its name and brain. The world lives on for the jobs that are already queued. */
void service_unlist_world(Service *service, World *world);

/* Counts the outcome of a write that no single request asked for, and logs when writes begin to
 * fail and when they work again. */
void service_note_write(Service *service, const thk_error *outcome);

/* Removes every world and brain. No job may be left. */
void service_clear(Service *service);

#endif

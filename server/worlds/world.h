/* A world of the daemon. It may be out of memory, and comes back when it is used. */
#ifndef THICKETD_WORLD_H
#define THICKETD_WORLD_H

#include <thicket/wire/hash_map.h>

#include "base/crash_log.h"
#include "base/scheduler.h"
#include "worlds/brain_version.h"
#include "worlds/checkpointer.h"
#include "worlds/holders.h"

typedef struct Brain Brain;

typedef enum {
    WORLD_USABLE,
    WORLD_NEEDS_RESYNC, /* its history did not replay as it was; see recovery.h */
    WORLD_SET_ASIDE     /* it cannot be rebuilt, and refuses requests */
} WorldCondition;

typedef struct {
    WorldCondition condition;
    char *cause; /* owned; NULL for a usable world */
} WorldHealth;

struct World {
    Mailbox mailbox;
    int64_t id; /* in the store */

    /* These belong to the mailbox's running job, or to whoever keeps the mailbox. */
    LiveWorld live;        /* all zero while it is out of memory */
    uint64_t generation;   /* changes whenever live.state is destroyed */
    BrainVersion *version; /* retained */
    WorldHealth health;
    uint64_t counted_bytes;  /* its part of the service's memory_used */
    bool thinks_long;        /* its last tick did; see tick_workers.h */
    bool has_unusable_image; /* rebuilding has found that its newest image is damaged */

    /* After the last committed record. The loop changes it between jobs, so they may read it. */
    LogPosition head;
    bool is_position_unknown; /* the store could not give `head`, so nothing may be added */

    /* Copied by world_publish, for the loop to read at any time. */
    struct {
        bool is_resident;
        size_t bytes, resend_bytes, sleeping_agents;
        WorldHealth health;
    } published;
    _Atomic uint64_t stored_bytes; /* of its history; the loop sets it */

    HolderState holder;
    CheckpointState checkpoints;
    uint64_t busy_ns; /* in ticks, since the daemon started */
    uint64_t last_tick_ns;
    uint64_t used_at;   /* in nanoseconds; 0 if no client has used it since it came into memory */
    World *prev, *next; /* among the residents */
    Brain *brain;       /* NULL unless it is in the catalog */
    thk_value name;     /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
};

/* Out of memory, and not in the catalog. */
World *world_create(thk_value name, BrainVersion *version);
void world_destroy(World *world);

/* Copies `cause`, which is NULL for WORLD_USABLE. */
void world_health_set(WorldHealth *health, WorldCondition condition, const char *cause);
/* Also logs it. */
void world_set_aside(World *world, const thk_error *cause);

static inline CrashSuspect world_as_suspect(const World *world) {
    return (CrashSuspect){world->name, world->id, world->head.position};
}

/* The record after the world's head. `state` is the world as that record leaves it, or NULL if
 * that is not known. */
LogRecord world_next_record(const World *world, const thk_world *state, Entry entry);

#endif

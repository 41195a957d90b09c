/* A world of the daemon. With storage it may be out of memory, and comes back when it is used. */
#ifndef THICKETD_WORLD_H
#define THICKETD_WORLD_H

#include "service.h"
#include "tap.h"

struct World {
    Mailbox mailbox;
    int64_t id; /* in the store */

    /* These belong to the mailbox's running job, or to whoever keeps the mailbox. */
    LiveWorld live;   /* all zero while it is out of memory */
    uint64_t epoch;   /* changes whenever live.state goes */
    Edition *edition; /* retained */
    char *problem;    /* why it is set aside; NULL if it is not, and constant once it is */
    Tap *tap;         /* NULL unless the debugger is collecting its steps */

    /* Of the last committed step. The loop changes it between jobs, so they may read it too. */
    Mark mark;

    /* Copied by world_publish, for the loop to read at any time. */
    bool is_resident;
    size_t bytes, resend_bytes;
    const char *listed_problem;

    Upkeep upkeep;
    uint64_t busy_ns;   /* in ticks, since the daemon started */
    uint64_t used_at;   /* in nanoseconds; 0 if no client has used it since it came into memory */
    World *prev, *next; /* among the residents */
    Brain *brain;       /* NULL unless it is listed */
    thk_value name;     /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
};

/* Out of memory and unlisted. */
World *world_create(thk_value name, Edition *edition);
void world_destroy(World *world);

/* ---- From the world's mailbox ---- */

/* Brings it into memory as its last committed step left it. One that cannot be rebuilt is set
 * aside until the daemon next starts, and is THK_STORAGE. */
thk_status world_wake(Service *service, World *world, Workshop *workshop, thk_error *error);
/* Likewise, within memory_mebibytes. */
thk_status world_wake_for_client(Service *service, World *world, Workshop *workshop,
                                 thk_error *error);
void world_unload(World *world);
void world_set_aside(World *world, const thk_error *cause);

/* Destroys the old state, and keeps the seq and the stored replies. */
void world_replace_state(World *world, thk_world *state);

/* The step after the world's mark, which leaves it as `state`. */
Step world_next_step(const World *world, const thk_world *state, thk_value request);

/* THK_LIMIT if it holds so much memory that it may not take on more. */
thk_status world_check_size(Service *service, const World *world, thk_error *error);

/* ---- On the loop ---- */

/* No job of the world may be running. */
void world_publish(Service *service, World *world);
/* Notes that a client has used it. */
void world_touch(Service *service, World *world);

/* ---- Anywhere ---- */

/* THK_LIMIT, which calls the newcomer `what`, if the worlds hold more than memory_mebibytes. */
thk_status check_memory(Service *service, const char *what, thk_error *error);

#endif

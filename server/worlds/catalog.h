/* The daemon's brains and worlds, by name. */
#ifndef THICKETD_CATALOG_H
#define THICKETD_CATALOG_H

#include "base/config.h"
#include "worlds/world.h"

struct Brain {
    BrainVersion *version;
    size_t world_count;
    thk_value name; /* points at name_bytes */
    UT_hash_handle hh;
    char name_bytes[];
};

/* All zero is empty. The tables change only as a job of `mailbox` finishes, or while a job keeps
 * that mailbox. So its jobs may read the tables off the loop. */
typedef struct {
    Mailbox mailbox;
    Brain *brains;
    World *worlds;
    atomic_size_t world_count; /* any thread may read it */
} Catalog;

/* Each gives NULL if there is none, and then fills `error` unless that is NULL. */
Brain *catalog_find_brain(const Catalog *catalog, thk_value name, thk_error *error);
World *catalog_find_world(const Catalog *catalog, thk_value name, thk_error *error);
/* Also fails for a stored brain that doesn't compile. */
Brain *catalog_find_usable_brain(const Catalog *catalog, thk_value name, thk_error *error);

/* Adds a brain under the version's name, or gives this version to the brain that is there. */
Brain *catalog_put_brain(Catalog *catalog, BrainVersion *version);
void catalog_remove_brain(Catalog *catalog, Brain *brain);

/* Adds the world's brain too, if that is new. */
void catalog_add_world(Catalog *catalog, World *world);
/* Gives up the world's name and brain. The world lives on for the jobs that are already queued. */
void catalog_remove_world(Catalog *catalog, World *world);

/* Destroys every world and brain. No job may be left. */
void catalog_clear(Catalog *catalog);

#endif

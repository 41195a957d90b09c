/* What a thinking agent can reach of its world. Every other change goes through the outbox, and is
 * made when the tick is settled. */
#ifndef THICKET_STATE_WORLD_VIEW_H
#define THICKET_STATE_WORLD_VIEW_H

#include "program/brain.h"
#include "value/entities.h"

/* The world, read-only. It leads to no block or ticket. */
typedef struct {
    const thk_brain *brain;
    const Entities *entities;
    const Cell *globals;
    const thk_world_def *def;
    size_t agent_count;
    size_t planner_count;            /* the agents whose tree has a node that plans */
    const struct Searches *searches; /* NULL until an agent has searched for a plan */
    bool has_first_rules;            /* see thk_world_use_first_rules */
} WorldView;

typedef struct GroupCache GroupCache;

/* The only parts of a world, outside its own block, that a thinking agent changes. Neither part can
 * change a decision. While several workers think at once, each has its own: see engine/workers.h.
 */
typedef struct {
    /* For the strings and collections that the agent stores. Storing one allocates here, and
     * changes the reference count of an object that other agents may hold too. The counts cannot
     * wait for settling: a list is changed in place only if its count is 1. A worker has a branch
     * of the world's heap. */
    Heap *heap;
    /* The lists of tags and the spatial indexes. Each is built when it is first read, because many
     * ticks read none. The type is opaque, so only groups.h and the searches can use it. A worker
     * has a reader. */
    GroupCache *groups;
} MutableParts;

/* A variable that is not in a block, as the entity in `slot` sees it. */
static inline const Cell *view_value(const WorldView *world, const Variable *variable,
                                     uint32_t slot) {
    return variable->storage == STORAGE_COLUMN ? entity_field(world->entities, variable, slot)
                                               : &world->globals[variable->offset];
}

#endif

/* The state of a world, and the basic operations on its entities, tags and blocks. */
#ifndef THICKET_STATE_WORLD_H
#define THICKET_STATE_WORLD_H

#include "base/clock.h"
#include "state/claim_index.h"
#include "state/groups.h"
#include "state/pending_output.h"
#include "state/queue_index.h"
#include "state/tickets.h"
#include "state/world_view.h"
#include "value/entities.h"

/* The arrays of the world's Entities, for writing. */
typedef struct {
    uint64_t *ids;
    uint32_t *generations, *lane_addresses, *free_slots;
    Cell **columns;
    uint64_t **written;     /* per dense column of a declared variable: see written.h */
    struct SideTable *side; /* NULL until a value needs it */
} EntityArrays;

struct thk_world {
    thk_brain *brain;
    thk_world_def def;
    Heap heap;          /* owns all that the world holds */
    bool is_incomplete; /* a memory limit stopped a change half-way */
    Time now;
    Time last_think; /* the time of the last tick whose agents have thought */
    uint64_t ticks;
    uint64_t removal_ticks; /* how many ticks have removed an entity */
    struct Sleep *sleep;    /* NULL until a block has been recorded: see sleep.h */
    Entities entities;
    EntityArrays arrays;
    WorldView view;
    GroupCache *group_cache;
    Blocks blocks;
    Tickets tickets;
    Cell *globals;
    uint64_t *written_globals;
    Group *groups;
    QueueIndex queue_index;
    ClaimIndex claim_index;
    struct PlanQueue *plan_queue; /* NULL until an agent has searched for a plan */
    uint64_t planning_work;       /* for statistics; no decision reads it */
    PendingOutput pending_output;
    int64_t posts; /* the number of posts to all queues; the latest serial number */
};

/* ---- entities.c ---- */

void entities_init(thk_world *world);
/* Allocates the globals of `brain`, with their defaults. Does not free what the world had. */
void globals_create(thk_world *world, const thk_brain *brain);
size_t globals_bytes(const thk_brain *brain);
/* Reserves slots for `count` more entities at once, which wastes less memory than growing in
 * steps. */
void entities_reserve(thk_world *world, size_t count);
uint32_t entity_create(thk_world *world, uint64_t id);
/* The entity must not be in a block. */
void entity_destroy(thk_world *world, uint32_t slot);

/* ---- columns.c: columns.h has the rest ---- */

/* Returns the column, and makes it a dense one if necessary. The column may move when entities are
 * created. */
Cell *entities_column(thk_world *world, uint32_t column);

/* ---- tags.c ---- */

static inline size_t tags_word_count(const thk_brain *brain) {
    return (brain->tags.count + 63) / 64;
}

static inline bool tags_has(const WorldView *world, uint32_t slot, uint32_t tag) {
    const Cell *column = world->entities->columns[world->brain->first_tag_column + tag / 64];
    return column && column[slot].bits >> tag % 64 & 1;
}

/* The names of an entity's tags. */
thk_value tags_describe(const WorldView *world, Arena *arena, uint32_t slot);
/* Sets an entity's tags. `words` has one bit per tag. NULL means no tags. */
void tags_assign(thk_world *world, uint32_t slot, const uint64_t *words);

/* ---- blocks.c ---- */

/* Builds each tree's list of blocks that are not full, and counts the agents. */
void blocks_index(thk_world *world);
/* Gives the entity a lane in a block of `tree`. */
Block *block_add_agent(thk_world *world, uint32_t slot, const Tree *tree);
/* Frees a lane whose tree has been interrupted. */
void block_remove_agent(thk_world *world, LaneAddress address);
/* NULL if the entity has never had a tree or a var. */
Block *agent_block(const thk_world *world, uint32_t slot);
/* The entity must have a block. */
static inline unsigned agent_lane(const thk_world *world, uint32_t slot) {
    return address_lane(world->entities.lane_addresses[slot]);
}

static inline bool is_agent(const thk_world *world, uint32_t slot) {
    const Block *block = slot ? agent_block(world, slot) : NULL;
    return block && block->tree->root;
}

/* ---- vars.c: vars.h has the rest ---- */

/* The value of any variable, as the entity in `slot` sees it. */
const Cell *variable_value(const thk_world *world, const Variable *variable, uint32_t slot);

#endif

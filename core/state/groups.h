/* Groups are the sets of entities that queries go through. A world has one group per tag, and then
 * one more for all agents.
 *
 * A group has a list of its members and a spatial index. Each is built when it is first read. After
 * that, a change to the group is only noted, and the next read applies the noted changes. If very
 * many changes are noted, the list or the index is built again instead. */
#ifndef THICKET_STATE_GROUPS_H
#define THICKET_STATE_GROUPS_H

#include "base/id_sort.h"
#include "state/world_view.h"

typedef struct {
    size_t size;
    uint32_t followers; /* see group_follow */
    bool is_listed;
    Object *list;             /* sorted by id; it lacks the changes in `unlisted` */
    IdRecords unlisted;       /* the id and the handle of each entity that has come or gone */
    struct SpaceIndex *index; /* NULL until a query needs one */
} Group;

static inline uint32_t agents_group(const thk_brain *brain) { return (uint32_t)brain->tags.count; }

/* Creates the groups for the world's brain, with the members that the world has now. */
void groups_create(thk_world *world);
void groups_free(thk_world *world);

/* ---- Reading ---- */

size_t group_size(const GroupCache *cache, uint32_t number);
/* Returns the members, sorted by id. The list is valid until the group changes. */
Object *group_members(GroupCache *cache, uint32_t number, Arena *scratch);

/* ---- Reading on several threads ----
 *
 * Each thread has a reader, which is a GroupCache that writes nothing to the world. If a list or an
 * index of the world is not up to date, the reader builds its own. It also records what it has
 * read, so that groups_refresh can prepare exactly that for the next readers. */

/* A grid that must be built. Different threads may build different grids at once. */
typedef struct {
    struct Grid *grid;
    const Object *members;
} GridOrder;

typedef VECTOR(GridOrder) GridOrders;

/* Call this before readers are opened. It leaves the building of grids to the caller. The result is
 * in `scratch`. */
GridOrders groups_refresh(GroupCache *cache, Arena *scratch);
/* The reader's lists are in `objects`, which is the world's heap or a branch of it, because an
 * agent may store a list. The reader and its indexes are in `buffers`. No group may change while a
 * reader is open. */
GroupCache *groups_open_reader(const GroupCache *cache, Heap *objects, Heap *buffers);
/* Frees the reader, and adds its records to `cache`. No other reader may be in use. */
void groups_close_reader(GroupCache *cache, GroupCache *reader);

/* ---- Changing ---- */

/* Call this when an entity has joined or left a group. The entity must still exist. */
void group_note_membership(thk_world *world, uint32_t number, uint32_t slot, bool has_joined);

/* The moves of a group's members are noticed only while the group is followed. Calls that start and
 * stop following must come in pairs. */
void group_follow(thk_world *world, uint32_t number, bool starts);
/* Whether any of these entities is in a group that is followed. A slot may be 0. */
bool groups_follow_any(const thk_world *world, const uint32_t *slots, size_t count);

/* An entity's position and boundary before a write. */
typedef struct {
    uint32_t slot;
    Cell point[VEC_WIDTH];
    Object *polygon; /* holds a reference */
} Move;

/* Call these before and after writing the position or the boundary of an entity, if it is followed
 * or any agent sleeps. Writing the same value again is not a move. */
void move_begin(thk_world *world, uint32_t slot, Move *move);
void move_end(thk_world *world, const Move *move);
/* Like move_end, for a caller that has compared the shapes itself. */
void move_end_compared(thk_world *world, const Move *move, bool has_moved);

#endif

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

enum {
    REFRESH_LIST = 1,  /* for group_members */
    REFRESH_INDEX = 2, /* for the searches of spatial_index.h */
    /* As REFRESH_INDEX, and also for searches for the nearest members that start from a polygon.
     * This builds the index again after any change. */
    REFRESH_INDEX_FOR_POLYGONS = 4
};

/* Brings these parts of a group up to date. Until the group next changes, reading them writes
 * nothing to the world. A caller that is the only reader need not call this. */
void group_refresh(GroupCache *cache, uint32_t number, unsigned parts, Arena *scratch);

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

/* Call these before and after writing the position or the boundary of an entity that is followed.
 * Writing the same value again is not a move. */
void move_begin(thk_world *world, uint32_t slot, Move *move);
void move_end(thk_world *world, const Move *move);

#endif

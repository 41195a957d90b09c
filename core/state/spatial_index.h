/* Spatial searches in a group of entities. An index is built when a search needs it, and is then
 * edited for the members that move, join or leave. The results and the fuel of a search never
 * depend on which indexes exist, or on their edits. The results are always those of a linear
 * scan. */
#ifndef THICKET_STATE_SPATIAL_INDEX_H
#define THICKET_STATE_SPATIAL_INDEX_H

#include "geometry/query_results.h"
#include "geometry/sight.h"
#include "state/world.h"

typedef struct SpaceIndex SpaceIndex;

enum {
    NEAR_IN_ORDER = 1,     /* nearest first, and then by id */
    NEAR_FIXED_RADIUS = 2, /* the radius will be used again, so it is worth its own grid */
    NEAR_ONLY_COUNTED = 4  /* the caller reads only the length of the list */
};

/* Writes a temporary list of the members within the radius, for each of up to 64 probes. */
void space_near(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes, size_t count,
                unsigned options, Object **lists);
/* Returns a temporary list of up to `most` members, nearest first. */
Object *space_nearest(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probe,
                      size_t most);
/* Writes the nearest member, or 0, for each of up to 64 probes of infinite radius. */
void space_nearest_each(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes,
                        size_t count, Handle *nearest);

/* Tests the line against the boundaries of the members. */
void space_test_sight(GroupCache *cache, Arena *arena, uint32_t group, SightLine *line);

/* ---- For groups.c ---- */

/* `before` is NULL for a member that has come, and `after` is NULL for a member that has gone. */
void space_note_change(thk_world *world, uint32_t group, uint32_t slot, const Shape *before,
                       const Shape *after);
/* The part of groups_refresh that is about one group's index. */
void space_refresh(GroupCache *cache, Arena *arena, uint32_t group, GridOrders *orders);
void space_free(Heap *heap, SpaceIndex *index);

#endif

/* Spatial searches in a group of entities. An index is built when a search needs it, and is built
 * again after a member has moved, joined or left. The results and the fuel of a search never depend
 * on which indexes exist. The results are always those of a linear scan. */
#ifndef THICKET_STATE_SPATIAL_INDEX_H
#define THICKET_STATE_SPATIAL_INDEX_H

#include "geometry/query_results.h"
#include "state/world.h"

typedef struct SpaceIndex SpaceIndex;

enum {
    NEAR_IN_ORDER = 1,    /* nearest first, and then by id */
    NEAR_FIXED_RADIUS = 2 /* the radius will be used again, so it is worth its own grid */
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

void space_invalidate(SpaceIndex *index, Heap *heap);

#endif

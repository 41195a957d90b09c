/* Spatial searches in a group of entities. Indexes are built when a search needs them, and again
 * after a member has moved, come or gone. They change no result: it is always that of looking at
 * every member. Nor does the fuel that a search uses depend on which indexes there are by then. */
#ifndef THICKET_STATE_SPATIAL_INDEX_H
#define THICKET_STATE_SPATIAL_INDEX_H

#include "geometry/query_results.h"
#include "state/world.h"

typedef struct SpaceIndex SpaceIndex;

enum {
    NEAR_IN_ORDER = 1,    /* nearest first, and then by id */
    NEAR_FIXED_RADIUS = 2 /* it will be asked for again, so it is worth a grid of its own */
};

/* Gives a temporary list for each of up to 64 probes. */
void space_near(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes, size_t count,
                unsigned options, Object **lists);
/* A temporary list of up to `most`, in order. */
Object *space_nearest(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probe,
                      size_t most);
/* Gives the nearest, or 0, for each of up to 64 probes of infinite radius. */
void space_nearest_each(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes,
                        size_t count, Handle *nearest);

void space_invalidate(SpaceIndex *index, Heap *heap);

#endif

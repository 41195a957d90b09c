/* Finds the nearest member of a group for each of many agents. The first searches use a BoxTree,
 * and measure the typical distance to a neighbour. A Grid for that distance then answers most of
 * the other searches faster. */
#ifndef THICKET_GEOMETRY_NEAREST_H
#define THICKET_GEOMETRY_NEAREST_H

#include "geometry/box_tree.h"
#include "geometry/grid.h"

/* All zero is an index that has not been built. */
typedef struct {
    BoxTree boxes;
    Grid *grid;
    size_t sample_count;
    double sample_bits; /* the sum of the sampled distances' bits, which are nearly logarithms */
} NearestIndex;

/* Whether enough searches have been measured to build the grid, and it has not been built. */
bool nearest_wants_grid(const NearestIndex *index);
/* `index->boxes` must have the same members. */
void nearest_build_grid(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                        const Object *members);
/* Writes the nearest member, or 0, for each of up to 64 probes of infinite radius. `index->boxes`
 * must have been built. */
void nearest_each(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                  const Probe *probes, size_t count, Handle *nearest);

/* Call this when the index must be built again. The index keeps the memory that its last build
 * used. */
void nearest_invalidate(NearestIndex *index, Heap *heap);
void nearest_free(NearestIndex *index, Heap *heap);

#endif

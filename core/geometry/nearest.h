/* Finds the one nearest member for a crowd. The first answers come from a tree of boxes, and show
 * how far off a neighbour tends to be. A grid of that size then gives most of the rest sooner. */
#ifndef THICKET_GEOMETRY_NEAREST_H
#define THICKET_GEOMETRY_NEAREST_H

#include "geometry/box_tree.h"
#include "geometry/grid.h"

/* All zero is one that has not been built. */
typedef struct {
    BoxTree boxes;
    Grid *grid;
    size_t sample_count;
    double sample_bits; /* the sum of their distances' bits, which are nearly logarithms */
} NearestIndex;

/* Gives a member, or 0, for each of up to 64 probes of infinite radius. `boxes` has been built
 * from `members`. */
void nearest_each(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                  const Object *members, const Probe *probes, size_t count, Handle *nearest);

/* The members have changed. Keeps the memory that was used for the last ones. */
void nearest_invalidate(NearestIndex *index, Heap *heap);
void nearest_free(NearestIndex *index, Heap *heap);

#endif

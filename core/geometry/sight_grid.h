/* A uniform grid of boundaries, in which short lines of sight are tested faster than in a BoxTree.
 * It cannot be edited, so it is built only for a tick that tests many lines.
 *
 * A boundary is in the cell of its box's lowest corner. So a line finds each boundary once, and the
 * cells of one row are one run of items. A few large boundaries are kept apart from the cells. */
#ifndef THICKET_GEOMETRY_SIGHT_GRID_H
#define THICKET_GEOMETRY_SIGHT_GRID_H

#include "geometry/sight.h"

typedef struct SightGrid SightGrid;

/* Returns NULL if the boundaries are spread too unevenly for a grid. */
const SightGrid *sight_grid_build(Arena *arena, const Entities *entities, const Object *members);
/* Gives the line the result and the work that any other search would. Returns false, and tests
 * nothing, if the line is too long for the grid. */
bool sight_grid_test(const SightGrid *grid, SightLine *line);

#endif

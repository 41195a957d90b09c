/* A map of square cells, given as rows of text in which '#' is a wall. */
#ifndef THICKET_EXAMPLES_GRID_H
#define THICKET_EXAMPLES_GRID_H

#include <stdbool.h>

#include "game.h"

/* A cell is drawn two characters wide, which makes it about square. */
enum { GRID_MAX_WIDTH = CANVAS_WIDTH / 2, GRID_MAX_HEIGHT = GAME_ROWS };

typedef struct {
    int x, y;
} Cell;

typedef struct {
    int width, height;
    const char *const *rows;
} Grid;

/* The first cell that holds `mark`, which must be there. */
Cell grid_find(const Grid *grid, char mark);

/* True if no wall stands on the straight line between the two. */
bool grid_in_sight(const Grid *grid, Cell from, Cell to);

/* The next cell on a shortest way; `from` itself on arrival, or if there is no way. */
Cell grid_step(const Grid *grid, Cell from, Cell to);

double cell_distance(Cell a, Cell b);

#endif

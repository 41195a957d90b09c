/* A map of square cells, given as rows of text in which '#' is a wall and ',' is grass. */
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

bool grid_is_open(const Grid *grid, Cell cell);

/* The first cell that holds `mark`, which must be there. */
Cell grid_find(const Grid *grid, char mark);

/* True if no wall stands on the straight line between the two. */
bool grid_in_sight(const Grid *grid, Cell from, Cell to);

double cell_distance(Cell a, Cell b);
Cell cell_of(Argument vec);
thk_value cell_value(Snapshot *snapshot, Cell cell);

typedef struct {
    Cell cell;
    int ticks_per_step; /* ticks per step */
    uint64_t next_step; /* tick */
} Walker;

/* One tick of a walk along a shortest way. Fails if there is none. */
Progress grid_walk(const Grid *grid, Walker *walker, uint64_t tick, Cell goal, double close_enough);

/* Draws the walls and the grass, and the legend below them. */
void grid_draw(const Grid *grid, Canvas *canvas, const char *legend);
void cell_draw(Canvas *canvas, Cell cell, Style style, const char *glyphs);

#endif

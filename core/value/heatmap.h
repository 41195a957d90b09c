/* A heatmap is a grid of floats over the x and y axes. Its object is a list of floats: a head, and
 * then the values row by row. So it is copied, compared and saved as any list is.
 *
 * For example, {10, 20, 4, 2, 1, 0.5, 0.7} has its corner at (10, 20), and two cells that are 4
 * wide in one row. The value is 0.5 from x = 10 up to 14, and 0.7 from x = 14 up to 18. */
#ifndef THICKET_VALUE_HEATMAP_H
#define THICKET_VALUE_HEATMAP_H

#include "value/convert.h"
#include "value/value.h"

#include <thicket/data.h>

enum { HEATMAP_X, HEATMAP_Y, HEATMAP_CELL, HEATMAP_COLUMNS, HEATMAP_ROWS, HEATMAP_HEAD };

enum { MAX_HEATMAP_CELLS = 2048 * 2048, MAX_PREVIEW_SIDE = 64 };

/* The value of the cell that holds the point, or `outside`. `map` may be NULL. */
static inline double heatmap_sample(const Object *map, const Cell *point, double outside) {
    if (!map) return outside;
    const Cell *head = map->cells;
    double column = (point[0].f - head[HEATMAP_X].f) / head[HEATMAP_CELL].f,
           row = (point[1].f - head[HEATMAP_Y].f) / head[HEATMAP_CELL].f;
    if (!(column >= 0 && column < head[HEATMAP_COLUMNS].f && row >= 0 &&
          row < head[HEATMAP_ROWS].f))
        return outside;
    return head[HEATMAP_HEAD + (int64_t)row * (int64_t)head[HEATMAP_COLUMNS].f + (int64_t)column].f;
}

/* Whether the head of an object from an image fits its length. */
bool heatmap_is_sound(const Object *map);

/* Applies what the game has sent: nil, a whole heatmap, a patch, or an array of those. A patch
 * takes time in proportion to its own size, unless something else holds the stored object too.
 *
 * Returns NULL, or what is wrong, and then nothing has changed. Sets `*has_changed` if a value may
 * be different now. docs/positions.md gives the forms. */
const char *heatmap_receive(Heap *heap, Arena *arena, Cell *stored, thk_value given,
                            bool *has_changed);

/* The whole form, for a person to read. It leaves out the values of a large heatmap. */
thk_value heatmap_to_wire(Arena *arena, const Object *map);
/* The whole form with at most MAX_PREVIEW_SIDE columns and rows, for drawing. Its values are a
 * typed array. Each is sampled from the middle of a square of the heatmap's cells, so the last
 * column and row may reach past the heatmap. `end` is the heatmap's corner with the highest x and
 * y. */
WireMap heatmap_preview(Arena *arena, const Object *map);
/* The whole form with all values, as a typed array that points into `map`. */
thk_value heatmap_lend(Arena *arena, const Object *map);

#endif

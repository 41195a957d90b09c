/* Lines of sight. A line is tested in x and y, because a polygon has any height. */
#ifndef THICKET_GEOMETRY_SIGHT_H
#define THICKET_GEOMETRY_SIGHT_H

#include "geometry/box.h"

/* A line between two points, and what its tests have found so far. */
typedef struct {
    const Cell *from, *to;
    Handle ignored[2]; /* the entities at the ends, or 0 */
    double low[2], high[2], way[2];
    size_t left_corner[2]; /* by axis: 1 if the box's corner that is furthest to the left is high */
    bool is_blocked;
    size_t work; /* the points of all polygons whose boxes the line touches */
} SightLine;

/* Returns false if the line is too long to compute with. */
static inline bool sight_begin(SightLine *line, const Cell *from, const Cell *to) {
    *line = (SightLine){from, to};
    for (size_t axis = 0; axis < 2; axis++) {
        double a = from[axis].f, b = to[axis].f;
        line->low[axis] = a < b ? a : b;
        line->high[axis] = a > b ? a : b;
        line->way[axis] = b - a;
    }
    line->left_corner[0] = line->way[1] < 0;
    line->left_corner[1] = line->way[0] >= 0;
    return isfinite(line->way[0]) && isfinite(line->way[1]);
}

static inline bool sight_overlaps_box(const SightLine *line, const Box *box) {
    return (box->low[0] <= line->high[0]) & (box->high[0] >= line->low[0]) &
           (box->low[1] <= line->high[1]) & (box->high[1] >= line->low[1]);
}

/* Whether the line would pass through the box if the line had no ends. */
static inline bool sight_divides_box(const SightLine *line, const Box *box) {
    const double *corners[] = {box->low, box->high};
    size_t x = line->left_corner[0], y = line->left_corner[1];
    double from_x = line->from[0].f, from_y = line->from[1].f;
    bool is_right =
        line->way[0] * (corners[y][1] - from_y) < line->way[1] * (corners[x][0] - from_x);
    bool is_left =
        line->way[0] * (corners[!y][1] - from_y) > line->way[1] * (corners[!x][0] - from_x);
    return !(is_right | is_left);
}

/* Rounding keeps the order of numbers. So a line that touches a box also touches every box around
 * that one, and the boxes that a search finds do not depend on its index. */
static inline bool sight_touches_box(const SightLine *line, const Box *box) {
    return sight_overlaps_box(line, box) && sight_divides_box(line, box);
}

/* Tests the boundary of an entity whose box the line touches. Its work is counted even if the line
 * is blocked already, so that the total does not depend on the order of the entities. */
static inline void sight_test(SightLine *line, Handle entity, const Object *polygon) {
    if (entity == line->ignored[0] || entity == line->ignored[1]) return;
    assert(polygon);
    line->work += polygon->count;
    line->is_blocked = line->is_blocked || polygon_touches_line(polygon, line->from, line->to);
}

/* Tests the boundaries of a list's entities, without an index. The work includes each item, and
 * each point that it reads to find a box. */
void sight_scan(SightLine *line, const Entities *entities, const Object *list);

#endif

/* Bounding boxes, which are all that a spatial index stores of a shape. */
#ifndef THICKET_GEOMETRY_BOX_H
#define THICKET_GEOMETRY_BOX_H

#include "geometry/shape.h"

/* The box of a point has no size. The box of a polygon has an infinite height. */
typedef struct {
    double low[VEC_WIDTH], high[VEC_WIDTH];
} Box;

/* An entity, as an index stores it. */
typedef struct {
    Box box;
    Handle entity;
    uint64_t id;
} BoxItem;

#define EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_of_polygon(const Box *box) { return isinf(box->low[2]); }

static inline void box_widen(Box *box, const double *low, const double *high) {
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        box->low[axis] = low[axis] < box->low[axis] ? low[axis] : box->low[axis];
        box->high[axis] = high[axis] > box->high[axis] ? high[axis] : box->high[axis];
    }
}

static inline Box box_of(Shape shape) {
    Box box = EMPTY_BOX;
    const Cell *point = shape.polygon ? shape.polygon->cells : shape.point;
    for (size_t i = 0; i < (shape.polygon ? shape.polygon->count : 1); i++, point += VEC_WIDTH) {
        double at[VEC_WIDTH] = {point[0].f, point[1].f, point[2].f};
        box_widen(&box, at, at);
    }
    if (shape.polygon) {
        box.low[2] = -INFINITY;
        box.high[2] = INFINITY;
    }
    return box;
}

static inline bool box_contains(const Box *outer, const Box *inner) {
    bool contains = true;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++)
        contains &= outer->low[axis] <= inner->low[axis] && inner->high[axis] <= outer->high[axis];
    return contains;
}

/* A lower bound for the distance between anything in `a` and anything in `b`. */
static inline double box_distance(const Box *a, const Box *b) {
    double gaps[VEC_WIDTH];
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
        double before = b->low[axis] - a->high[axis], after = a->low[axis] - b->high[axis];
        double gap = before > after ? before : after;
        gaps[axis] = gap > 0 ? gap : 0;
    }
    return sqrt(squared_length(gaps[0], gaps[1], gaps[2]));
}

#endif

/* Points and polygons. Between points, distance is in three dimensions. A polygon is an area in x
 * and y, of any height, and may be concave. */
#ifndef THICKET_GEOMETRY_SHAPE_H
#define THICKET_GEOMETRY_SHAPE_H

#include "value/entities.h"

#include <math.h>

/* The polygon if there is one, and otherwise the point. */
typedef struct {
    const Cell *point;
    const Object *polygon;
} Shape;

static inline Shape entity_shape(const Entities *entities, uint32_t slot) {
    static const Cell origin[VEC_WIDTH];
    const Cell *points = entities->columns[COLUMN_POS],
               *boundaries = entities->columns[COLUMN_BOUNDARY];
    return (Shape){points ? &points[(size_t)slot * VEC_WIDTH] : origin,
                   boundaries ? boundaries[slot].object : NULL};
}

/* Every distance is the square root of this, so that an index and a scan agree to the last bit. */
static inline double squared_length(double x, double y, double z) { return x * x + y * y + z * z; }

/* Runs over a polygon's edges, from `a` to `b`. */
#define FOR_EACH_EDGE(a, b, polygon)                                                               \
    for (const Cell *(b) = (polygon)->cells,                                                       \
                    *b##_end = (b) + (size_t)(polygon)->count * VEC_WIDTH,                         \
                    *(a) = b##_end - VEC_WIDTH;                                                    \
         (b) < b##_end; (a) = (b), (b) += VEC_WIDTH)

/* Positive if `point` is to the left of the line from `a` to `b`. */
static inline double side_of(const Cell *a, const Cell *b, const Cell *point) {
    return (b[0].f - a[0].f) * (point[1].f - a[1].f) - (b[1].f - a[1].f) * (point[0].f - a[0].f);
}

/* How far the point is from the edge, if it is inside; otherwise 0. */
double polygon_depth(const Object *polygon, const Cell *point);
/* Returns a temporary copy. */
Object *polygon_copy(Arena *arena, const Object *polygon);

/* Whether the line from `from` to `to` has a point on the polygon's edge or inside it. */
bool polygon_touches_line(const Object *polygon, const Cell *from, const Cell *to);

double polygon_distance(Shape a, Shape b);

static inline double point_distance(const Cell *a, const Cell *b) {
    return sqrt(squared_length(a[0].f - b[0].f, a[1].f - b[1].f, a[2].f - b[2].f));
}

/* The distance between the edges of two shapes. It is 0 if the shapes touch or overlap. */
static inline double shape_distance(Shape a, Shape b) {
    return a.polygon || b.polygon ? polygon_distance(a, b) : point_distance(a.point, b.point);
}

/* The fuel for shape_distance. */
static inline size_t shape_work(Shape a, Shape b) {
    return (size_t)(object_count(a.polygon) + 1) * (object_count(b.polygon) + 1) /
           (a.polygon && b.polygon ? 32 : 1);
}

/* Writes the point of `shape` that is closest to `from`. If `from` is inside the shape, that is
 * `from` itself. */
void shape_closest_point(Shape shape, const Cell *from, Cell *out);

#endif

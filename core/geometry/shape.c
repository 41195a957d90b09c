/* Distances and closest points between points and polygons. */
#include "geometry/shape.h"

/* Counts the edges that a ray towards +x crosses. An odd number means inside. */
static bool is_inside(const Object *polygon, const Cell *point) {
    bool inside = false;
    FOR_EACH_EDGE (a, b, polygon) {
        bool rises = b[1].f > point[1].f;
        if ((a[1].f > point[1].f) == rises) continue;
        bool a_is_right = a[0].f > point[0].f, b_is_right = b[0].f > point[0].f;
        inside ^= a_is_right == b_is_right ? a_is_right : (side_of(a, b, point) > 0) == rises;
    }
    return inside;
}

/* Interpolates, and clamps the result to the two ends. Otherwise rounding could give a point
 * outside the bounding box, which an index would not find. */
static double between(double from, double to, double t) {
    double value = from + (to - from) * t, low = from < to ? from : to,
           high = from < to ? to : from;
    return value > high ? high : value >= low ? value : low;
}

/* Returns the squared distance to the nearest point of the edge, which goes into `out`. */
static double nearest_on_edge(const Object *polygon, const Cell *point, Cell *out) {
    double best = INFINITY;
    cells_copy(out, polygon->cells, VEC_WIDTH);
    FOR_EACH_EDGE (a, b, polygon) {
        double dx = b[0].f - a[0].f, dy = b[1].f - a[1].f;
        double t = ((point[0].f - a[0].f) * dx + (point[1].f - a[1].f) * dy) / (dx * dx + dy * dy);
        t = t > 1 ? 1 : t > 0 ? t : 0;
        double x = between(a[0].f, b[0].f, t), y = between(a[1].f, b[1].f, t);
        double squared = squared_length(x - point[0].f, y - point[1].f, 0);
        if (squared >= best) continue;
        best = squared;
        out[0].f = x;
        out[1].f = y;
        out[2].f = between(a[2].f, b[2].f, t);
    }
    return best;
}

static double squared_gap(const Object *polygon, const Cell *point) {
    Cell unused[VEC_WIDTH];
    return is_inside(polygon, point) ? 0 : nearest_on_edge(polygon, point, unused);
}

double polygon_depth(const Object *polygon, const Cell *point) {
    Cell unused[VEC_WIDTH];
    return is_inside(polygon, point) ? sqrt(nearest_on_edge(polygon, point, unused)) : 0;
}

Object *polygon_copy(Arena *arena, const Object *polygon) {
    Object *copy = list_temporary(arena, &vec_type, polygon->count);
    memcpy(copy->cells, polygon->cells, copy->room);
    return copy;
}

static bool spans_overlap(const Cell *a, const Cell *b, const Cell *c, const Cell *d, size_t axis) {
    return fmax(a[axis].f, b[axis].f) >= fmin(c[axis].f, d[axis].f) &&
           fmax(c[axis].f, d[axis].f) >= fmin(a[axis].f, b[axis].f);
}

static bool edges_cross(const Object *first, const Object *second) {
    FOR_EACH_EDGE (a, b, first) {
        FOR_EACH_EDGE (c, d, second) {
            if ((side_of(a, b, c) > 0) != (side_of(a, b, d) > 0) &&
                (side_of(c, d, a) > 0) != (side_of(c, d, b) > 0) && spans_overlap(a, b, c, d, 0) &&
                spans_overlap(a, b, c, d, 1))
                return true;
        }
    }
    return false;
}

/* Whether 0 is between the two, or is one of them. */
static bool straddles(double a, double b) { return !((a > 0) & (b > 0)) & !((a < 0) & (b < 0)); }

bool polygon_touches_line(const Object *polygon, const Cell *from, const Cell *to) {
    double a_side = side_of(from, to, &polygon->cells[(size_t)(polygon->count - 1) * VEC_WIDTH]);
    bool is_crossed = false; /* by the line, if that had no ends */
    FOR_EACH_EDGE (a, b, polygon) {
        double b_side = side_of(from, to, b);
        if (straddles(a_side, b_side)) {
            /* If all four points are on one line, only the spans tell whether they meet. */
            if (straddles(side_of(a, b, from), side_of(a, b, to)) &&
                (a_side != b_side ||
                 (spans_overlap(a, b, from, to, 0) && spans_overlap(a, b, from, to, 1))))
                return true;
            is_crossed = true;
        }
        a_side = b_side;
    }
    return is_crossed && is_inside(polygon, from);
}

static double nearest_corner(const Object *corners, const Object *polygon) {
    double best = INFINITY;
    for (size_t i = 0; i < corners->count; i++)
        best = fmin(best, squared_gap(polygon, &corners->cells[i * VEC_WIDTH]));
    return best;
}

double polygon_distance(Shape a, Shape b) {
    if (!a.polygon) return sqrt(squared_gap(b.polygon, a.point));
    if (!b.polygon) return sqrt(squared_gap(a.polygon, b.point));
    if (edges_cross(a.polygon, b.polygon)) return 0;
    return sqrt(fmin(nearest_corner(a.polygon, b.polygon), nearest_corner(b.polygon, a.polygon)));
}

void shape_closest_point(Shape shape, const Cell *from, Cell *out) {
    if (!shape.polygon) cells_copy(out, shape.point, VEC_WIDTH);
    else if (is_inside(shape.polygon, from)) cells_copy(out, from, VEC_WIDTH);
    else nearest_on_edge(shape.polygon, from, out);
}

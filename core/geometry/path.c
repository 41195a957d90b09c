/* A* search over the convex corners of the obstacles that are known to be in the way. If the path
 * that is found crosses another obstacle, that obstacle is added and the search runs again. So a
 * distant obstacle costs only a test of its bounding box. */
#include "geometry/path.h"

enum { OBSTACLE_UNSEEN, OBSTACLE_IN_THE_WAY, OBSTACLE_IGNORED };
enum { START, END };
enum { LEFT, RIGHT };
enum { HALF_TURN = 2, FULL_TURN = 4 }; /* in the units of `bearing` */

/* The directions from a point that lie anticlockwise of `first`. */
typedef struct Wedge {
    double first, width;
    Obstacle *obstacle;
} Wedge;

typedef struct Corner {
    const Cell *at;
    const Cell *before, *after; /* its neighbours; NULL at either end of the path */
    Wedge barred;               /* at an end: the directions that no leg may take */
    double travelled, estimate;
    size_t previous;
    bool is_done;
} Corner;

/* The part of a leg that an obstacle touches, as distances from the start of the leg. */
typedef struct Contact {
    double first, last;
    Obstacle *obstacle;
} Contact;

/* Copies the polygon without repeated points, because an edge of length 0 has no direction. */
static Object *copy_without_repeats(Arena *arena, const Object *polygon) {
    Object *copy = polygon_copy(arena, polygon);
    copy->count = 0;
    FOR_EACH_EDGE (a, b, polygon) {
        if (a[0].f != b[0].f || a[1].f != b[1].f)
            cells_copy(&copy->cells[(size_t)copy->count++ * VEC_WIDTH], b, VEC_WIDTH);
    }
    return copy;
}

void terrain_add(Terrain *terrain, const Object *polygon) {
    Obstacle obstacle = {copy_without_repeats(terrain->arena, polygon),
                         {INFINITY, INFINITY},
                         {-INFINITY, -INFINITY}};
    double area = 0;
    FOR_EACH_EDGE (a, b, polygon) {
        area += side_of(polygon->cells, a, b);
        for (size_t axis = 0; axis < 2; axis++) {
            obstacle.low[axis] = fmin(obstacle.low[axis], b[axis].f);
            obstacle.high[axis] = fmax(obstacle.high[axis], b[axis].f);
        }
    }
    /* Rounding can move a point of the edge a little, as a 32-bit position from the game does. */
    obstacle.tolerance = 0x1p-21 * fmax(fmax(fabs(obstacle.low[0]), fabs(obstacle.high[0])),
                                        fmax(fabs(obstacle.low[1]), fabs(obstacle.high[1])));
    obstacle.winding = area > 0 ? 1 : -1;
    terrain->work += 4 * (uint64_t)polygon->count;
    if (obstacle.polygon->count > 1) PUSH_IN(terrain->arena, terrain->obstacles, obstacle);
}

static bool is_deep_inside(Terrain *terrain, const Obstacle *obstacle, const Cell *point) {
    terrain->work += 2 * (uint64_t)obstacle->polygon->count;
    return polygon_depth(obstacle->polygon, point) > obstacle->tolerance;
}

/* Whether the obstacle's bounding box touches the box with the corners `a` and `b`. */
static bool is_near(const Obstacle *obstacle, const Cell *a, const Cell *b) {
    for (size_t axis = 0; axis < 2; axis++) {
        double low = obstacle->low[axis] - obstacle->tolerance,
               high = obstacle->high[axis] + obstacle->tolerance;
        if ((a[axis].f < low && b[axis].f < low) || (a[axis].f > high && b[axis].f > high))
            return false;
    }
    return true;
}

/* A point in the frame of a leg: how far it is along, and how far off to the left. */
typedef struct {
    double at, off;
} Offset;

static Offset offset_of(const Cell *from, const Cell *to, double length, const Cell *point) {
    double along = (to[0].f - from[0].f) * (point[0].f - from[0].f) +
                   (to[1].f - from[1].f) * (point[1].f - from[1].f);
    return (Offset){along / length, side_of(from, to, point) / length};
}

static double distance_2d(const Cell *a, const Cell *b) {
    return sqrt(squared_length(b[0].f - a[0].f, b[1].f - a[1].f, 0));
}

/* Returns the next fraction of the leg, after `done`, at which the leg crosses the obstacle's edge.
 * Returns 1 if there is none. Passing within the tolerance of a corner counts as a crossing,
 * because no point beside that corner is deep inside. */
static double next_crossing(const Obstacle *obstacle, const Cell *from, const Cell *to,
                            double done) {
    double next = 1, length = distance_2d(from, to),
           side_tolerance = 2 * obstacle->tolerance * length;
    FOR_EACH_EDGE (a, b, obstacle->polygon) {
        double a_side = side_of(from, to, a);
        if (fabs(a_side) <= side_tolerance) {
            double passing = offset_of(from, to, length, a).at / length;
            if (passing > done && passing < next) next = passing;
        }
        if (a_side * side_of(from, to, b) > 0) continue;
        double near = side_of(a, b, from), crossing = near / (near - side_of(a, b, to));
        if (crossing > done && crossing < next) next = crossing;
    }
    return next;
}

/* Whether the leg passes through the obstacle. Between two crossings, the leg is all inside or all
 * outside, so one point of each piece is tested. */
static bool blocks(Terrain *terrain, const Obstacle *obstacle, const Cell *from, const Cell *to) {
    terrain->work++;
    for (size_t axis = 0; axis < 2; axis++) {
        if (fmax(from[axis].f, to[axis].f) <= obstacle->low[axis] ||
            fmin(from[axis].f, to[axis].f) >= obstacle->high[axis])
            return false;
    }
    double done = 0;
    while (done < 1) {
        double next = next_crossing(obstacle, from, to, done);
        terrain->work += 2 * (uint64_t)obstacle->polygon->count;
        double t = (done + next) / 2;
        Cell middle[VEC_WIDTH] = {{.f = from[0].f + (to[0].f - from[0].f) * t},
                                  {.f = from[1].f + (to[1].f - from[1].f) * t}};
        if (is_deep_inside(terrain, obstacle, middle)) return true;
        done = next;
    }
    return false;
}

/* ---- Seams: a leg passes through a seam if obstacles touch both of its sides at one point ---- */

/* Whether the edge from `a` to `b` stays on the leg's line over the whole stretch. */
static bool runs_along(Offset a, Offset b, Contact stretch, double tolerance) {
    if (stretch.last - stretch.first <= 4 * tolerance) return false;
    double slope = (b.off - a.off) / (b.at - a.at);
    return fabs(a.off + (stretch.first - a.at) * slope) <= tolerance &&
           fabs(a.off + (stretch.last - a.at) * slope) <= tolerance;
}

static bool is_on_line(const Cell *a, const Cell *b, const Cell *point, double tolerance) {
    double side = side_of(a, b, point);
    return side * side <=
           tolerance * tolerance * squared_length(b[0].f - a[0].f, b[1].f - a[1].f, 0);
}

static void add_contacts(Terrain *terrain, Obstacle *obstacle, const Cell *from, const Cell *to) {
    double length = distance_2d(from, to), tolerance = obstacle->tolerance;
    if (length <= tolerance) return;
    terrain->work += obstacle->polygon->count;
    FOR_EACH_EDGE (tail, head, obstacle->polygon) {
        Offset a = offset_of(from, to, length, tail), b = offset_of(from, to, length, head);
        if ((a.off > tolerance && b.off > tolerance) || (a.off < -tolerance && b.off < -tolerance))
            continue;
        Contact contact = {fmax(fmin(a.at, b.at), 0), fmin(fmax(a.at, b.at), length), obstacle};
        if (runs_along(a, b, contact, tolerance)) {
            size_t side = (b.at - a.at) * obstacle->winding > 0 ? LEFT : RIGHT;
            PUSH_IN(terrain->arena, terrain->contacts[side], contact);
            continue;
        }
        bool meets_from = is_on_line(tail, head, from, tolerance),
             meets_to = is_on_line(tail, head, to, tolerance);
        /* A path may start or end in a corner between obstacles, but may not turn in one. */
        if ((meets_from && from == terrain->corners.items[START].at) ||
            (meets_to && to == terrain->corners.items[END].at))
            continue;
        double at = a.at + (b.at - a.at) * a.off / (a.off - b.off);
        if (fabs(a.off) <= tolerance) at = a.at;
        else if (fabs(b.off) <= tolerance) at = b.at;
        else if (meets_from || meets_to) at = meets_from ? 0 : length;
        if (at < -tolerance || at > length + tolerance) continue;
        contact = (Contact){at - tolerance, at + tolerance, obstacle};
        if (fmax(a.off, b.off) > tolerance)
            PUSH_IN(terrain->arena, terrain->contacts[LEFT], contact);
        if (fmin(a.off, b.off) < -tolerance)
            PUSH_IN(terrain->arena, terrain->contacts[RIGHT], contact);
    }
}

/* Looks for a seam on the leg, among the obstacles that are in the way. With `with_unseen`, the
 * unseen obstacles count too. */
static bool find_seam(Terrain *terrain, const Cell *from, const Cell *to, bool with_unseen,
                      Obstacle *pair[2]) {
    terrain->contacts[LEFT].count = terrain->contacts[RIGHT].count = 0;
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        Obstacle *obstacle = &terrain->obstacles.items[i];
        if ((obstacle->state == OBSTACLE_IN_THE_WAY ||
             (with_unseen && obstacle->state == OBSTACLE_UNSEEN)) &&
            is_near(obstacle, from, to))
            add_contacts(terrain, obstacle, from, to);
    }
    for (size_t i = 0; i < terrain->contacts[LEFT].count; i++) {
        terrain->work += terrain->contacts[RIGHT].count / 4;
        for (size_t k = 0; k < terrain->contacts[RIGHT].count; k++) {
            Contact left = terrain->contacts[LEFT].items[i],
                    right = terrain->contacts[RIGHT].items[k];
            if (left.first > right.last || right.first > left.last) continue;
            pair[LEFT] = left.obstacle;
            pair[RIGHT] = right.obstacle;
            return true;
        }
    }
    return false;
}

/* ---- Ends: a path may start or stop where obstacles meet ---- */

/* A substitute for an angle, which grows by 1 per quarter turn. Unlike atan2, it gives the same
 * bits on every machine. */
static double bearing(const Cell *from, const Cell *to) {
    double x = to[0].f - from[0].f, y = to[1].f - from[1].f, rise = y / (fabs(x) + fabs(y));
    return x < 0 ? HALF_TURN - rise : rise;
}

/* The anticlockwise angle from one bearing to another. */
static double angle_between(double from, double to) {
    return to - from - FULL_TURN * floor((to - from) / FULL_TURN);
}

static bool is_at(const Cell *a, const Cell *b, double tolerance) {
    return squared_length(a[0].f - b[0].f, a[1].f - b[1].f, 0) <= tolerance * tolerance;
}

/* Adds the directions that the obstacle covers, as seen from a point on its edge. Returns the
 * largest error that rounding may have caused in their angles. */
static double add_wedges(Terrain *terrain, Obstacle *obstacle, const Cell *point) {
    const Object *polygon = obstacle->polygon;
    const Cell *before = &polygon->cells[(size_t)(polygon->count - 2) * VEC_WIDTH];
    double tolerance = obstacle->tolerance, angle_error = 0;
    terrain->work += polygon->count;
    FOR_EACH_EDGE (at, after, polygon) {
        const Cell *back = is_at(point, at, tolerance) ? before : at;
        before = at;
        if (!is_on_line(at, after, point, tolerance) || is_at(point, after, tolerance)) continue;
        double length = distance_2d(at, after), along = offset_of(at, after, length, point).at;
        if (back == at && (along < 0 || along > length)) continue;
        double sides[2] = {bearing(at, after), bearing(back == at ? after : at, back)};
        size_t first = obstacle->winding < 0;
        PUSH_IN(terrain->arena, terrain->wedges,
                (Wedge){sides[first], angle_between(sides[first], sides[!first]), obstacle});
        angle_error = fmax(angle_error,
                           tolerance / (back == at ? length : fmin(length, distance_2d(at, back))));
    }
    return angle_error;
}

/* Lists the wedges that obstacles cover around the point. Returns the largest error in their
 * angles. */
static double find_wedges(Terrain *terrain, const Cell *point, bool with_ignored) {
    double angle_error = 0;
    terrain->wedges.count = 0;
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        Obstacle *obstacle = &terrain->obstacles.items[i];
        if (is_near(obstacle, point, point) &&
            (with_ignored || obstacle->state != OBSTACLE_IGNORED))
            angle_error = fmax(angle_error, add_wedges(terrain, obstacle, point));
    }
    return angle_error;
}

/* Returns the widest gap between the wedges. Its width is 0 if there is no gap. */
static Wedge widest_gap(Terrain *terrain, double angle_error) {
    const Wedge *wedges = terrain->wedges.items;
    size_t count = terrain->wedges.count;
    Wedge widest = {0};
    for (size_t i = 0; i < count; i++) {
        Wedge gap = {wedges[i].first + wedges[i].width, FULL_TURN};
        for (size_t k = 0; k < count && gap.width > widest.width; k++) {
            bool is_filled =
                angle_between(wedges[k].first, gap.first + angle_error) <= wedges[k].width;
            double room = angle_between(gap.first, wedges[k].first);
            gap.width = is_filled || room <= angle_error ? 0 : fmin(gap.width, room);
            terrain->work += 8;
        }
        if (gap.width > widest.width) widest = gap;
    }
    return widest;
}

/* If an end of the path is inside a seam, the obstacles that form the seam are ignored. Returns
 * whether the end touches more than one piece of edge. */
static bool ignore_enclosing_obstacles(Terrain *terrain, const Cell *end) {
    double angle_error = find_wedges(terrain, end, true);
    if (terrain->wedges.count < 2) return false;
    if (widest_gap(terrain, angle_error).width > 0) return true;
    for (size_t i = 0; i < terrain->wedges.count; i++)
        terrain->wedges.items[i].obstacle->state = OBSTACLE_IGNORED;
    return true;
}

/* ---- The search ---- */

static bool is_clear(Terrain *terrain, const Cell *from, const Cell *to) {
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        const Obstacle *obstacle = &terrain->obstacles.items[i];
        if (obstacle->state == OBSTACLE_IN_THE_WAY && blocks(terrain, obstacle, from, to))
            return false;
    }
    terrain->work += terrain->obstacles.count / 4;
    Obstacle *pair[2];
    return !find_seam(terrain, from, to, false, pair);
}

static void add_corners(Terrain *terrain, const Obstacle *obstacle) {
    const Object *polygon = obstacle->polygon;
    const Cell *before = &polygon->cells[(size_t)(polygon->count - 2) * VEC_WIDTH];
    FOR_EACH_EDGE (at, after, polygon) {
        if (side_of(before, at, after) * obstacle->winding >= 0)
            PUSH_IN(terrain->arena, terrain->corners, (Corner){at, before, after});
        before = at;
    }
}

/* Adds an unseen obstacle to the search. Returns whether the obstacle is new and in the way. */
static bool discover_obstacle(Terrain *terrain, Obstacle *obstacle) {
    if (obstacle->state != OBSTACLE_UNSEEN) return false;
    bool holds_an_end = is_deep_inside(terrain, obstacle, terrain->corners.items[START].at) ||
                        is_deep_inside(terrain, obstacle, terrain->corners.items[END].at);
    obstacle->state = holds_an_end ? OBSTACLE_IGNORED : OBSTACLE_IN_THE_WAY;
    if (!holds_an_end) add_corners(terrain, obstacle);
    return !holds_an_end;
}

/* Returns whether the leg ran into an obstacle that was unseen. */
static bool discover_obstacles(Terrain *terrain, const Cell *from, const Cell *to) {
    bool discovered = false;
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        Obstacle *obstacle = &terrain->obstacles.items[i];
        if (obstacle->state == OBSTACLE_UNSEEN && blocks(terrain, obstacle, from, to))
            discovered |= discover_obstacle(terrain, obstacle);
    }
    Obstacle *pair[2];
    while (!discovered && find_seam(terrain, from, to, true, pair) &&
           (pair[LEFT]->state == OBSTACLE_UNSEEN || pair[RIGHT]->state == OBSTACLE_UNSEEN)) {
        discovered |= discover_obstacle(terrain, pair[LEFT]);
        discovered |= discover_obstacle(terrain, pair[RIGHT]);
    }
    return discovered;
}

/* Several obstacles can meet in a tip that a path can go around. An end on that tip counts as being
 * on the outside. Otherwise an agent that stopped there could continue between the obstacles. */
static void keep_outside_tip(Terrain *terrain, size_t end) {
    const Cell *point = terrain->corners.items[end].at;
    find_wedges(terrain, point, false);
    for (size_t i = 0; i < terrain->wedges.count; i++)
        discover_obstacle(terrain, terrain->wedges.items[i].obstacle);
    double angle_error = find_wedges(terrain, point, false), narrowest = HALF_TURN;
    Wedge gap = widest_gap(terrain, angle_error);
    if (gap.width < HALF_TURN - angle_error) return;
    /* The limits of the barred directions are moved inside the obstacles, so that rounding does not
     * bar a leg along an edge. */
    for (size_t i = 0; i < terrain->wedges.count; i++)
        narrowest = fmin(narrowest, terrain->wedges.items[i].width);
    terrain->corners.items[end].barred =
        (Wedge){gap.first + gap.width + narrowest / 2, FULL_TURN - gap.width - narrowest};
}

/* A shortest path is tangent to each corner that it uses: both edges of the corner are on one side
 * of the leg. At an end of the path, any direction that is not barred is allowed. */
static bool is_tangent(const Corner *corner, const Cell *other) {
    if (!corner->before)
        return corner->barred.width <= 0 || is_at(corner->at, other, 0) ||
               angle_between(corner->barred.first, bearing(corner->at, other)) >=
                   corner->barred.width;
    double before = side_of(other, corner->at, corner->before),
           after = side_of(other, corner->at, corner->after);
    return before * after >= 0 ||
           fmin(fabs(before), fabs(after)) < fmax(fabs(before), fabs(after)) * 0x1p-12;
}

static bool search_corners(Terrain *terrain, uint64_t most_work) {
    Corner *corners = terrain->corners.items;
    size_t count = terrain->corners.count;
    for (size_t i = 0; i < count; i++) {
        corners[i].travelled = i == START ? 0 : INFINITY;
        corners[i].estimate = point_distance(corners[i].at, corners[END].at);
        corners[i].is_done = false;
    }
    for (size_t best = START; best != END;) {
        const Corner *here = &corners[best];
        corners[best].is_done = true;
        size_t next = END;
        for (size_t i = END; i < count; i++) {
            Corner *there = &corners[i];
            if (there->is_done) continue;
            double travelled = here->travelled + point_distance(here->at, there->at);
            if (travelled < there->travelled && is_tangent(there, here->at) &&
                is_tangent(here, there->at) && is_clear(terrain, here->at, there->at)) {
                there->travelled = travelled;
                there->previous = best;
            }
            if (there->travelled + there->estimate <
                corners[next].travelled + corners[next].estimate)
                next = i;
        }
        terrain->work += 4 * count;
        if (isinf(corners[next].travelled) || terrain->work > most_work) return false;
        best = next;
    }
    return true;
}

double path_find(Terrain *terrain, const Cell *from, const Cell *to, uint64_t most_work,
                 Cell *first_turn) {
    cells_copy(first_turn, to, VEC_WIDTH);
    terrain->corners.count = 0;
    PUSH_IN(terrain->arena, terrain->corners, (Corner){from});
    PUSH_IN(terrain->arena, terrain->corners, (Corner){to, .travelled = point_distance(from, to)});
    for (size_t i = 0; i < terrain->obstacles.count; i++)
        terrain->obstacles.items[i].state = OBSTACLE_UNSEEN;
    bool is_joint[] = {ignore_enclosing_obstacles(terrain, from),
                       ignore_enclosing_obstacles(terrain, to)};
    for (size_t end = START; end <= END; end++) {
        if (is_joint[end]) keep_outside_tip(terrain, end);
    }
    if ((is_joint[START] || is_joint[END]) && !search_corners(terrain, most_work)) return INFINITY;
    for (;;) {
        bool discovered = false;
        for (size_t at = END; at != START; at = terrain->corners.items[at].previous) {
            Corner corner = terrain->corners.items[at];
            discovered |=
                discover_obstacles(terrain, terrain->corners.items[corner.previous].at, corner.at);
            if (point_distance(from, corner.at) > 0) cells_copy(first_turn, corner.at, VEC_WIDTH);
        }
        if (!discovered) return terrain->corners.items[END].travelled;
        if (!search_corners(terrain, most_work)) return INFINITY;
    }
}

/* A* over the convex corners of the obstacles that are known to be in the way. Whenever the path
 * runs into another, that one joins them, so far-off obstacles cost only a look at their bounds. */
#include "space/path.h"

enum { PART_UNSEEN, PART_IN_THE_WAY, PART_IGNORED };
enum { START, END };

typedef struct Corner {
    const Cell *at;
    const Cell *before, *after; /* its neighbours; NULL at either end of the path */
    double travelled, estimate;
    size_t previous;
    bool is_done;
} Corner;

static double span(const Cell *a, const Cell *b) {
    return shape_distance((Shape){a, NULL}, (Shape){b, NULL});
}

void terrain_add(Terrain *terrain, const Object *polygon) {
    Obstacle obstacle = {
        polygon_copy(terrain->arena, polygon), {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    double area = 0;
    FOR_EACH_EDGE (a, b, polygon) {
        area += side_of(polygon->cells, a, b);
        for (size_t axis = 0; axis < 2; axis++) {
            obstacle.low[axis] = fmin(obstacle.low[axis], b[axis].f);
            obstacle.high[axis] = fmax(obstacle.high[axis], b[axis].f);
        }
    }
    obstacle.winding = area > 0 ? 1 : -1;
    terrain->work += 4 * (uint64_t)polygon->count;
    PUSH_IN(terrain->arena, terrain->obstacles, obstacle);
}

/* Rounding can put a point of the edge a little inside, as a 32-bit position from the game does. */
static bool is_deep_inside(Terrain *terrain, const Obstacle *obstacle, const Cell *point) {
    double scale = fmax(fmax(fabs(obstacle->low[0]), fabs(obstacle->high[0])),
                        fmax(fabs(obstacle->low[1]), fabs(obstacle->high[1])));
    terrain->work += 2 * (uint64_t)obstacle->polygon->count;
    return polygon_depth(obstacle->polygon, point) > scale * 0x1p-21;
}

/* Between two points at which it meets the edge, a line is all inside or all outside. */
static bool blocks(Terrain *terrain, const Obstacle *obstacle, const Cell *from, const Cell *to) {
    terrain->work++;
    for (size_t axis = 0; axis < 2; axis++) {
        if (fmax(from[axis].f, to[axis].f) <= obstacle->low[axis] ||
            fmin(from[axis].f, to[axis].f) >= obstacle->high[axis])
            return false;
    }
    double done = 0;
    while (done < 1) {
        double next = 1;
        FOR_EACH_EDGE (a, b, obstacle->polygon) {
            if (side_of(from, to, a) * side_of(from, to, b) > 0) continue;
            double near = side_of(a, b, from), meeting = near / (near - side_of(a, b, to));
            if (meeting > done && meeting < next) next = meeting;
        }
        terrain->work += 2 * (uint64_t)obstacle->polygon->count;
        double t = (done + next) / 2;
        Cell middle[VEC_WIDTH] = {{.f = from[0].f + (to[0].f - from[0].f) * t},
                                  {.f = from[1].f + (to[1].f - from[1].f) * t}};
        if (is_deep_inside(terrain, obstacle, middle)) return true;
        done = next;
    }
    return false;
}

static bool is_clear(Terrain *terrain, const Cell *from, const Cell *to) {
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        const Obstacle *obstacle = &terrain->obstacles.items[i];
        if (obstacle->part == PART_IN_THE_WAY && blocks(terrain, obstacle, from, to)) return false;
    }
    terrain->work += terrain->obstacles.count / 4;
    return true;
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

/* Returns whether the leg ran into an obstacle that was unseen. */
static bool meet_obstacles(Terrain *terrain, const Cell *from, const Cell *to) {
    bool met = false;
    for (size_t i = 0; i < terrain->obstacles.count; i++) {
        Obstacle *obstacle = &terrain->obstacles.items[i];
        if (obstacle->part != PART_UNSEEN || !blocks(terrain, obstacle, from, to)) continue;
        bool holds_an_end = is_deep_inside(terrain, obstacle, terrain->corners.items[START].at) ||
                            is_deep_inside(terrain, obstacle, terrain->corners.items[END].at);
        obstacle->part = holds_an_end ? PART_IGNORED : PART_IN_THE_WAY;
        if (!holds_an_end) add_corners(terrain, obstacle);
        met |= !holds_an_end;
    }
    return met;
}

/* A shortest path only grazes a corner: both of its edges lie on one side. */
static bool grazes(const Corner *corner, const Cell *other) {
    if (!corner->before) return true;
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
        corners[i].estimate = span(corners[i].at, corners[END].at);
        corners[i].is_done = false;
    }
    for (size_t best = START; best != END;) {
        const Corner *here = &corners[best];
        corners[best].is_done = true;
        size_t next = END;
        for (size_t i = END; i < count; i++) {
            Corner *there = &corners[i];
            if (there->is_done) continue;
            double travelled = here->travelled + span(here->at, there->at);
            if (travelled < there->travelled && grazes(there, here->at) &&
                grazes(here, there->at) && is_clear(terrain, here->at, there->at)) {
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
    PUSH_IN(terrain->arena, terrain->corners, (Corner){to, .travelled = span(from, to)});
    for (size_t i = 0; i < terrain->obstacles.count; i++)
        terrain->obstacles.items[i].part = PART_UNSEEN;
    for (;;) {
        bool met = false;
        for (size_t at = END; at != START; at = terrain->corners.items[at].previous) {
            Corner corner = terrain->corners.items[at];
            met |= meet_obstacles(terrain, terrain->corners.items[corner.previous].at, corner.at);
            if (span(from, corner.at) > 0) cells_copy(first_turn, corner.at, VEC_WIDTH);
        }
        if (!met) return terrain->corners.items[END].travelled;
        if (!search_corners(terrain, most_work)) return INFINITY;
    }
}

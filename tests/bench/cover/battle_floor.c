/* The decisions of cover.brain in plain C. The walls are in a uniform grid that is built once. A
 * line looks at the cells of its bounding box, and stops at the first wall that it touches. */
#include <math.h>
#include <stdlib.h>

#include "cover/battle.h"
#include "support/system.h"

/* Cells of 16 and of 32 are slower. */
enum { GRID_CELL = 8 };

typedef struct {
    double low_x, low_y, high_x, high_y;
} Bounds;

typedef struct {
    Bounds bounds;
    const Spot *corners;
} Wall;

/* A wall is in the cell of its lowest corner, so the cells of a row are one run of walls. */
typedef struct {
    uint32_t columns;
    double widest;   /* of any wall's bounds, along either axis */
    uint32_t *start; /* of each cell in `walls`, and then their end */
    Wall *walls;
} WallGrid;

static inline Bounds widen(Bounds bounds, Spot p) {
    return (Bounds){
        p.x < bounds.low_x ? p.x : bounds.low_x, p.y < bounds.low_y ? p.y : bounds.low_y,
        p.x > bounds.high_x ? p.x : bounds.high_x, p.y > bounds.high_y ? p.y : bounds.high_y};
}

static Wall wall_of(const Spot *corners) {
    Wall wall = {{INFINITY, INFINITY, -INFINITY, -INFINITY}, corners};
    for (int i = 0; i < WALL_CORNERS; i++) wall.bounds = widen(wall.bounds, corners[i]);
    return wall;
}

static inline uint32_t cell_of(double coordinate) { return (uint32_t)(coordinate / GRID_CELL); }

static uint32_t *start_of(const WallGrid *grid, Bounds bounds) {
    return &grid->start[cell_of(bounds.low_y) * grid->columns + cell_of(bounds.low_x)];
}

static WallGrid build_grid(const Battle *battle) {
    WallGrid grid = {.columns = battle->side / GRID_CELL + 1};
    uint32_t cells = grid.columns * grid.columns;
    grid.start = thk_wire_allocate_array(cells + 1, sizeof *grid.start);
    grid.walls = thk_wire_allocate_array(battle->wall_count, sizeof *grid.walls);
    for (uint32_t i = 0; i < battle->wall_count; i++) {
        Bounds bounds = wall_of(battle->walls[i]).bounds;
        grid.widest =
            fmax(grid.widest, fmax(bounds.high_x - bounds.low_x, bounds.high_y - bounds.low_y));
        ++*start_of(&grid, bounds);
    }
    for (uint32_t cell = 0; cell < cells; cell++) grid.start[cell + 1] += grid.start[cell];
    for (uint32_t i = 0; i < battle->wall_count; i++) {
        Wall wall = wall_of(battle->walls[i]);
        grid.walls[--*start_of(&grid, wall.bounds)] = wall;
    }
    return grid;
}

static inline double side_of(Spot a, Spot b, Spot p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

/* A wall is convex, and its corners run anticlockwise. So the line misses the wall if all corners
 * are on one side of the line, or if both ends are outside one edge. */
static inline bool touches(const Spot *corners, Spot from, Spot to) {
    int left = 0, right = 0, outside = 0;
    for (int i = 0; i < WALL_CORNERS; i++) {
        double side = side_of(from, to, corners[i]);
        left += side > 0;
        right += side < 0;
    }
    if (left == WALL_CORNERS || right == WALL_CORNERS) return false;
    for (int i = 0; i < WALL_CORNERS; i++) {
        Spot a = corners[i], b = corners[(i + 1) % WALL_CORNERS];
        outside |= (side_of(a, b, from) < 0) & (side_of(a, b, to) < 0);
    }
    return !outside;
}

static inline bool can_see(const WallGrid *grid, Spot from, Spot to) {
    Bounds line = widen((Bounds){from.x, from.y, from.x, from.y}, to);
    uint32_t first = cell_of(line.low_x - grid->widest), last = cell_of(line.high_x);
    for (uint32_t row = cell_of(line.low_y - grid->widest); row <= cell_of(line.high_y); row++) {
        const uint32_t *start = &grid->start[row * grid->columns];
        for (const Wall *wall = &grid->walls[start[first]]; wall < &grid->walls[start[last + 1]];
             wall++) {
            bool is_apart = (wall->bounds.low_x > line.high_x) |
                            (wall->bounds.high_x < line.low_x) |
                            (wall->bounds.low_y > line.high_y) | (wall->bounds.high_y < line.low_y);
            if (!is_apart && touches(wall->corners, from, to)) return false;
        }
    }
    return true;
}

/* Leaves `spot` as it is if the foe sees every point. */
static void choose_spot(const Battle *battle, const WallGrid *grid, const Spot *ring, uint32_t i,
                        Spot *spot) {
    float least = INFINITY;
    for (int k = 0; k < RING_POINTS; k++) {
        Spot p = {battle->pos[i].x + ring[k].x, battle->pos[i].y + ring[k].y, 0};
        if (can_see(grid, p, battle->pos[i ^ 1])) continue;
        float danger = battle->danger[(uint32_t)(p.y / DANGER_CELL) * battle->danger_side +
                                      (uint32_t)(p.x / DANGER_CELL)];
        if (danger >= least) continue;
        least = danger;
        *spot = p;
    }
}

double battle_floor(Simulation *simulation) {
    Battle *battle = battle_create(simulation->agents);
    Spot ring[RING_POINTS], *spots = thk_wire_allocate_array(battle->soldiers, sizeof *spots);
    for (int k = 0; k < RING_POINTS; k++) {
        double angle = 2 * acos(-1) * k / RING_POINTS;
        ring[k] = (Spot){RING_RADIUS * cos(angle), RING_RADIUS * sin(angle), 0};
    }
    WallGrid grid = build_grid(battle);
    int64_t deciding_ns = 0;
    for (; battle->tick < simulation->ticks; battle->tick++) {
        battle_move(battle);
        int64_t began = thread_time_ns();
        for (uint32_t i = 0; i < battle->soldiers; i++) {
            Spot last = spots[i];
            choose_spot(battle, &grid, ring, i, &spots[i]);
            if (spots[i].x != last.x || spots[i].y != last.y)
                battle_note_spot(battle, i + 1, spots[i]);
        }
        deciding_ns += thread_time_ns() - began;
    }
    simulation->expected = battle->totals;
    free(grid.start);
    free(grid.walls);
    free(spots);
    battle_destroy(battle);
    return (double)deciding_ns;
}

/* The decisions of crowd.brain in plain C, over a uniform grid per team that is built anew on each
 * tick. Cells are RADIUS wide and numbered row by row. Numbers past the last bucket wrap around,
 * which happens only on the sparse map, whose cells would not fit in memory. */
#include <stdlib.h>
#include <string.h>

#include "space/crowd.h"
#include "support/system.h"

typedef struct {
    float x, y;
    int32_t hp;
    uint32_t id;
} Member;

typedef struct {
    uint32_t columns, buckets; /* `buckets` is a power of two */
    uint32_t *start;           /* of each bucket in `members`, and then their end */
    Member *members;
} Grid;

typedef struct {
    float squared_distance;
    uint32_t member;
} Neighbour;

typedef struct {
    Grid grids[TEAMS];
    Neighbour *neighbours;
    uint32_t *cell, *last_answer; /* by agent */
    uint64_t *event_agent;
    thk_value *event_answer;
} CrowdFloor;

static bool is_sought(const Crowd *crowd, uint32_t i) {
    return crowd->rules.question != NEAREST_WOUNDED || crowd->hp[i] < WOUNDED_BELOW;
}

/* A counting sort by bucket. */
static void build_grid(Grid *grid, const Crowd *crowd, uint32_t team, uint32_t *cell) {
    memset(grid->start, 0, (grid->buckets + 1) * sizeof *grid->start);
    for (uint32_t i = team; i < crowd->agents; i += TEAMS) {
        uint32_t x = (uint32_t)crowd->pos[i].x / RADIUS, y = (uint32_t)crowd->pos[i].y / RADIUS;
        cell[i] = ((y + 1) * grid->columns + x + 1) & (grid->buckets - 1);
        grid->start[cell[i]] += is_sought(crowd, i);
    }
    for (uint32_t k = 0; k < grid->buckets; k++) grid->start[k + 1] += grid->start[k];
    for (uint32_t i = team; i < crowd->agents; i += TEAMS) {
        if (!is_sought(crowd, i)) continue;
        grid->members[--grid->start[cell[i]]] =
            (Member){crowd->pos[i].x, crowd->pos[i].y, crowd->hp[i], crowd->id[i]};
    }
}

/* Has no branch on the distance, which a CPU could not predict. Returns the new end of
 * `neighbours`. */
static inline Neighbour *scan(const Grid *grid, uint32_t from_bucket, uint32_t to_bucket, Point at,
                              float squared_radius, Neighbour *neighbours) {
    for (uint32_t k = grid->start[from_bucket], end = grid->start[to_bucket]; k < end; k++) {
        float dx = grid->members[k].x - at.x, dy = grid->members[k].y - at.y;
        float squared_distance = dx * dx + dy * dy;
        *neighbours = (Neighbour){squared_distance, k};
        neighbours += squared_distance <= squared_radius;
    }
    return neighbours;
}

/* Lists those within `reach` times RADIUS. The cells of one row lie side by side. */
static inline size_t gather(const Grid *grid, uint32_t cell, Point at, uint32_t reach,
                            Neighbour *neighbours) {
    const uint32_t width = 2 * reach + 1, corner = cell - reach * grid->columns - reach;
    const float radius = (float)(reach * RADIUS);
    Neighbour *end = neighbours;
    for (uint32_t row = 0; row < width; row++) {
        uint32_t from = (corner + row * grid->columns) & (grid->buckets - 1), to = from + width;
        if (to > grid->buckets) {
            end = scan(grid, 0, to - grid->buckets, at, radius * radius, end);
            to = grid->buckets;
        }
        end = scan(grid, from, to, at, radius * radius, end);
    }
    return (size_t)(end - neighbours);
}

/* The id of the weakest if `by_hp`, then the nearest, then the lowest id; 0 for none. */
static inline uint32_t choose(const Grid *grid, const Neighbour *neighbours, size_t count,
                              bool by_hp) {
    uint64_t best_rank = UINT64_MAX;
    uint32_t best = 0;
    for (size_t i = 0; i < count; i++) {
        const Member *member = &grid->members[neighbours[i].member];
        uint32_t distance_bits; /* floats that aren't negative order as their bits do */
        memcpy(&distance_bits, &neighbours[i].squared_distance, sizeof distance_bits);
        uint64_t rank = (by_hp ? (uint64_t)member->hp << 32 : 0) | distance_bits;
        bool better = (rank < best_rank) | ((rank == best_rank) & (member->id < best));
        best = better ? member->id : best;
        best_rank = rank < best_rank ? rank : best_rank;
    }
    return best;
}

static uint32_t answer(const CrowdFloor *floor, const Crowd *crowd, uint32_t i) {
    const Grid *enemies = &floor->grids[(i + 1) % TEAMS];
    size_t count = gather(enemies, floor->cell[i], crowd->pos[i], 1, floor->neighbours);
    if (crowd->rules.question == COUNT_NEAR) return (uint32_t)count;
    if (crowd->rules.question == WEAKEST) return choose(enemies, floor->neighbours, count, true);
    for (uint32_t reach = 2; count == 0 && 2 * reach < enemies->columns; reach++)
        count = gather(enemies, floor->cell[i], crowd->pos[i], reach, floor->neighbours);
    return choose(enemies, floor->neighbours, count, false);
}

static thk_starts decide(CrowdFloor *floor, const Crowd *crowd) {
    for (uint32_t team = 0; team < TEAMS; team++)
        build_grid(&floor->grids[team], crowd, team, floor->cell);
    size_t events = 0;
    for (uint32_t i = 0; i < crowd->agents; i++) {
        uint32_t now = answer(floor, crowd, i);
        if (now == floor->last_answer[i]) continue;
        floor->last_answer[i] = now;
        floor->event_agent[events] = crowd->id[i];
        floor->event_answer[events++] = thk_uint(now);
    }
    return (thk_starts){events, floor->event_agent, .arguments = floor->event_answer,
                        .argument_count = events};
}

static Grid create_grid(uint32_t agents) {
    /* With a margin of one cell on each side. */
    Grid grid = {.columns = (uint32_t)(crowd_side(agents) / RADIUS) + 3, .buckets = 1};
    while (grid.buckets < grid.columns * grid.columns) grid.buckets *= 2;
    grid.start = thk_wire_allocate_array(grid.buckets + 1, sizeof *grid.start);
    grid.members = thk_wire_allocate_array(agents, sizeof *grid.members);
    return grid;
}

double crowd_floor(Simulation *simulation) {
    const uint32_t agents = simulation->agents;
    Crowd *crowd = crowd_create(*(const CrowdRules *)simulation->rules, agents);
    CrowdFloor floor = {
        .grids = {create_grid(agents), create_grid(agents)},
        .neighbours = thk_wire_allocate_array(agents, sizeof *floor.neighbours),
        .cell = thk_wire_allocate_array(agents, sizeof *floor.cell),
        .last_answer = thk_wire_allocate_array(agents, sizeof *floor.last_answer),
        .event_agent = thk_wire_allocate_array(agents, sizeof *floor.event_agent),
        .event_answer = thk_wire_allocate_array(agents, sizeof *floor.event_answer),
    };
    int64_t deciding_ns = 0;
    while (crowd->tick < simulation->ticks) {
        crowd_move(crowd);
        int64_t began = now_ns();
        thk_starts events = decide(&floor, crowd);
        deciding_ns += now_ns() - began;
        crowd_end_tick(crowd, &events);
    }
    simulation->expected = crowd->totals;
    for (uint32_t team = 0; team < TEAMS; team++) {
        free(floor.grids[team].start);
        free(floor.grids[team].members);
    }
    free(floor.neighbours);
    free(floor.cell);
    free(floor.last_answer);
    free(floor.event_agent);
    free(floor.event_answer);
    crowd_destroy(crowd);
    return (double)deciding_ns;
}

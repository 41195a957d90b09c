/* The game of cover.brain: soldiers that drift between walls, each with a foe 10 to 30 units away.
 * The game changes a patch of the heatmap in each tick. */
#ifndef THICKET_BENCH_BATTLE_H
#define THICKET_BENCH_BATTLE_H

#include "common/simulation.h"

enum { RING_POINTS = 16, RING_RADIUS = 8, WALL_CORNERS = 4, DANGER_CELL = 2, PATCH_SIDE = 32 };

typedef struct {
    double x, y, z;
} Spot;

/* Soldier i has the id i + 1, and its foe is soldier i ^ 1. The walls' ids come after those. */
typedef struct {
    uint32_t soldiers, wall_count, tick;
    uint32_t side;        /* of the square that holds everything, with its corner at the origin */
    uint32_t danger_side; /* in cells */
    Spot *pos;            /* by soldier */
    Spot (*walls)[WALL_CORNERS];
    float *danger; /* row by row */
    uint32_t patch_at[2];
    float patch[PATCH_SIDE * PATCH_SIDE];
    Totals totals;
} Battle;

/* `soldiers` is even. */
Battle *battle_create(uint32_t soldiers);
void battle_destroy(Battle *battle);

/* Brings `pos`, `danger` and the patch up to this tick. */
void battle_move(Battle *battle);
/* Adds a soldier's new spot to the totals. */
void battle_note_spot(Battle *battle, uint64_t id, Spot spot);

/* A Simulation's floor. It gives processor time. */
double battle_floor(Simulation *simulation);

#endif

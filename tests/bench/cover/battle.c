#include "cover/battle.h"

#include <math.h>
#include <stdlib.h>

#include "load/workload.h"
#include "support/system.h"

enum { AREA_PER_SOLDIER = 25, AREA_PER_WALL = 250, MARGIN = 48 };

/* From 0 up to 1. */
static double fraction(uint32_t seed) { return mix(mix(seed) + 1) / 4294967296.0; }

/* A rectangle that is 1 thick and 3 to 9 long, at any angle. */
static void place_wall(const Battle *battle, uint32_t seed, Spot *corners) {
    double inner = battle->side - 2 * MARGIN, angle = fraction(seed) * acos(-1);
    double x = MARGIN + fraction(seed + 1) * inner, y = MARGIN + fraction(seed + 2) * inner;
    double length = 3 + fraction(seed + 3) * 6;
    for (int i = 0; i < WALL_CORNERS; i++) {
        double along = i == 1 || i == 2 ? length : 0, across = i >= 2;
        corners[i] = (Spot){x + along * cos(angle) - across * sin(angle),
                            y + along * sin(angle) + across * cos(angle), 0};
    }
}

Battle *battle_create(uint32_t soldiers) {
    Battle *battle = thk_wire_allocate(sizeof *battle);
    *battle = (Battle){soldiers, soldiers * AREA_PER_SOLDIER / AREA_PER_WALL,
                       .side = (uint32_t)sqrt(soldiers * AREA_PER_SOLDIER) + 2 * MARGIN};
    battle->danger_side = battle->side / DANGER_CELL + 1;
    uint32_t cells = battle->danger_side * battle->danger_side;
    battle->pos = thk_wire_allocate_array(soldiers, sizeof *battle->pos);
    battle->walls = thk_wire_allocate_array(battle->wall_count, sizeof *battle->walls);
    battle->danger = thk_wire_allocate_array(cells, sizeof *battle->danger);
    for (uint32_t i = 0; i < battle->wall_count; i++)
        place_wall(battle, ~(4 * i + 4), battle->walls[i]);
    for (uint32_t i = 0; i < cells; i++) battle->danger[i] = (float)fraction(i);
    return battle;
}

void battle_destroy(Battle *battle) {
    free(battle->pos);
    free(battle->walls);
    free(battle->danger);
    free(battle);
}

static void change_danger(Battle *battle) {
    for (uint32_t axis = 0; axis < 2; axis++)
        battle->patch_at[axis] = mix(2 * battle->tick + axis) % (battle->danger_side - PATCH_SIDE);
    for (uint32_t i = 0; i < PATCH_SIDE * PATCH_SIDE; i++) {
        uint32_t column = battle->patch_at[0] + i % PATCH_SIDE,
                 row = battle->patch_at[1] + i / PATCH_SIDE;
        battle->danger[row * battle->danger_side + column] = battle->patch[i] =
            (float)fraction(mix(battle->tick) + i);
    }
}

/* The two soldiers of a pair circle around a fixed point. */
void battle_move(Battle *battle) {
    double inner = battle->side - 2 * MARGIN;
    for (uint32_t i = 0; i < battle->soldiers; i++) {
        uint32_t seed = i / 2 * 4;
        double radius = (i % 2 ? -1 : 1) * (5 + 10 * fraction(seed));
        double angle = 7 * fraction(seed + 1) + 0.02 * battle->tick;
        battle->pos[i] = (Spot){MARGIN + fraction(seed + 2) * inner + radius * cos(angle),
                                MARGIN + fraction(seed + 3) * inner + radius * sin(angle), 0};
    }
    change_danger(battle);
}

/* The spot is rounded, because the floor takes its sines from the C library. */
void battle_note_spot(Battle *battle, uint64_t id, Spot spot) {
    uint32_t hash = mix((uint32_t)id * 31 + battle->tick * 7919);
    battle->totals.checksum += mix(mix(hash + (uint32_t)(spot.x * 16)) + (uint32_t)(spot.y * 16));
    battle->totals.starts++;
}

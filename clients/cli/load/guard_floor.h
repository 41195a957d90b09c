/* The floor: guard.brain as a plain loop in C. It says which commands are right, and speed targets
 * are multiples of its time. */
#ifndef THICKET_LOAD_GUARD_FLOOR_H
#define THICKET_LOAD_GUARD_FLOOR_H

#include "load/guard_game.h"

typedef struct GuardFloor GuardFloor;

GuardFloor *guard_floor_create(uint32_t agents);
void guard_floor_destroy(GuardFloor *floor);

/* Plays on until `ticks` have been played in all. */
GuardTotals guard_floor_play(GuardFloor *floor, uint32_t ticks);

/* The time spent on decisions so far, without the game's. */
int64_t guard_floor_ns(const GuardFloor *floor);

#endif

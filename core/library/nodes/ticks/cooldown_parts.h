/* The arguments and cells of `cooldown`, and the parts of its tick that are about its `key`. */
#ifndef THICKET_LIBRARY_NODES_TICKS_COOLDOWN_PARTS_H
#define THICKET_LIBRARY_NODES_TICKS_COOLDOWN_PARTS_H

#include "eval/life_cycle.h"

enum { COOLDOWN_ON_INTERRUPT = 1, COOLDOWN_KEY };
/* With a key, COOLDOWN_UNTIL is the end of the last timer that this node has started. */
enum { COOLDOWN_UNTIL, COOLDOWN_LENGTH, COOLDOWN_KEY_CELL };

/* Reads and stores the key. Returns the lanes whose timer for that key has ended. */
BlockFunction keyed_cooldown_enter;
/* Makes the timer for the stored key last at least until COOLDOWN_UNTIL. */
BlockFunction keyed_cooldown_start;

#endif

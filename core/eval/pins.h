/* The part of the life cycle that implements `atomic`. pins.c explains what a pinned agent is. */
#ifndef THICKET_EVAL_PINS_H
#define THICKET_EVAL_PINS_H

#include "eval/life_cycle.h"

/* Sets PIN_HELD in each `atomic` that has an open action, and in the nodes above it. Returns the
 * lanes that are pinned. */
Lanes pins_set(Tick *tick, const Tree *tree, Lanes lanes);
/* Ticks each `atomic` whose action has just got its result, before a node above can interrupt the
 * `atomic`. */
void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes);
void pins_clear(Tick *tick, const Tree *tree);
/* Whether the node's pin words, as read from an image, are a state that can exist between two
 * ticks. */
bool pins_are_sound(const Tick *tick, const Node *node);
/* Replaces the tick of a node that has a `pin_word`. */
Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes);

#endif

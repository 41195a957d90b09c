/* Nodes, and the life cycle that the engine keeps for all of them.
 *
 * A node's tick takes the lanes that reached it and says which succeeded and which are running.
 * The rest failed, unless they are in the tick's `error`. The engine keeps the running bits,
 * passes errors up, interrupts the children of a node that ends, and clears declared memory. */
#ifndef THICKET_EVAL_LIFE_CYCLE_H
#define THICKET_EVAL_LIFE_CYCLE_H

#include "program/node.h"
#include "state/tick.h"
#include "value/convert.h"

static inline Lanes running(const Tick *tick, const Node *node) {
    return tick->cursor.words[node->word];
}

static inline Lanes *node_flag(const Tick *tick, const Node *node, size_t flag) {
    return &tick->cursor.words[node->word + 1 + flag];
}

/* The lanes' values of the node's nth cell. No cell before it may be a vec. */
static inline Cell *node_cells(const Tick *tick, const Node *node, uint32_t nth) {
    return tick_cells(tick, node->cell + nth);
}

/* The same for any cell, with the variable that describes it. */
static inline Cell *node_value(const Tick *tick, const Node *node, size_t nth, unsigned lane) {
    return block_value(tick->cursor.block, node->cells.items[nth], lane);
}

static inline Lanes entering(const Tick *tick, const Node *node, Lanes lanes) {
    return lanes & ~running(tick, node);
}

/* The lanes for which a bool argument is true. */
static inline Lanes argument_holds(Tick *tick, const Node *node, size_t parameter, Lanes lanes) {
    return expr_test(tick, node->arguments[parameter], lanes).yes;
}

static inline Cell constant_argument(const Node *node, size_t parameter) {
    return node->arguments[parameter]->constant[0];
}

static inline Lanes failures(const Tick *tick, Lanes lanes, Outcome outcome) {
    return lanes & ~(outcome.success | outcome.running | tick->errors.lanes);
}

static inline void outcome_add(Outcome *outcome, Outcome more) {
    outcome->success |= more.success;
    outcome->running |= more.running;
}

/* Interrupts the children and clears running memory. */
void node_clean_up(Tick *tick, const Node *node, Lanes lanes);
void node_interrupt_running(Tick *tick, const Node *node, Lanes lanes);

/* Does nothing for the lanes in which the node isn't running. */
static inline void node_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= running(tick, node);
    if (lanes) node_interrupt_running(tick, node, lanes);
}

ALWAYS_INLINE Outcome node_tick(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= ~tick->errors.lanes;
    if (!lanes) return (Outcome){0, 0};
    Outcome outcome = node->tick(tick, node, lanes);
    outcome.success &= ~tick->errors.lanes;
    outcome.running &= ~tick->errors.lanes;
    Lanes *bits = &tick->cursor.words[node->word];
    *bits = (*bits & ~lanes) | outcome.running;
    Lanes to_clean_up = lanes & (node->needs_tidying ? ~outcome.running : tick->errors.lanes);
    if (to_clean_up) node_clean_up(tick, node, to_clean_up);
    return outcome;
}

/* For a child that is ticked again and again. `saved_arena` is the temporaries as they were before
 * the first time. */
static inline Outcome node_tick_in_loop(Tick *tick, const Node *child, Lanes lanes,
                                        Arena *saved_arena) {
    Lanes error = tick->errors.lanes;
    Outcome outcome = node_tick(tick, child, lanes);
    /* An error's message is a temporary too. */
    if (UNLIKELY(tick->errors.lanes != error)) *saved_arena = *tick->temporaries;
    if (UNLIKELY(tick->temporaries->chunk != saved_arena->chunk))
        scratch_rewind(tick->temporaries, *saved_arena);
    return outcome;
}

/* Ticks the only child for `allowed`, and fails the rest of `lanes`, which interrupts it. */
static inline Outcome node_tick_guarded(Tick *tick, const Node *node, Lanes lanes, Lanes allowed) {
    node_interrupt(tick, node->first, lanes & ~allowed);
    return node_tick(tick, node->first, allowed);
}

/* Has the node's `settle` hook run for these lanes. */
void node_request_settle(Tick *tick, const Node *node, Lanes lanes);

/* The tick of a part that only holds its body. */
Outcome node_tick_body(Tick *tick, const Node *node, Lanes lanes);

/* Its `id`, `node`, `name` and `line`, as `agent.inspect` gives them. */
WireMap node_describe(Arena *arena, const Node *node);

/* One think of these agents. */
void tree_tick(Tick *tick, const Tree *tree, Lanes lanes);

/* The tick of a node with RoR memory, a label or pins, which does their bookkeeping first. */
Outcome node_tick_with_bookkeeping(Tick *tick, const Node *node, Lanes lanes);

/* What ticks a node that has been laid out. */
static inline NodeTick node_code(const Node *node) {
    return node->pin_word || node->visit_word || node->reset_word ? node_tick_with_bookkeeping
                                                                  : node->type->tick;
}

/* ---- pins.c ---- */

/* Marks the nodes above each `atomic` that has an open action, and returns those lanes. */
Lanes pins_set(Tick *tick, const Tree *tree, Lanes lanes);
/* Before anything above can interrupt it, each `atomic` acts on the result that it awaited. */
void atomics_take_results(Tick *tick, const Tree *tree, Lanes lanes);
void pins_clear(Tick *tick, const Tree *tree);
/* Whether the engine could have left the node's pin words so, between two ticks. */
bool pins_are_sound(const Tick *tick, const Node *node);
/* Takes the place of the tick of a node that has a `pin_word`. */
Outcome pins_tick(Tick *tick, const Node *node, Lanes lanes);

#endif

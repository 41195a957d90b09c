/* The ticks of the nodes in ../state_machine.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_STATE_MACHINE_H
#define THICKET_LIBRARY_NODES_TICKS_STATE_MACHINE_H

#include "eval/life_cycle.h"

enum { GOTO_STATE, GOTO_WHEN, GOTO_AFTER };
enum { AFTER_END = WORD(0), AFTER_SUCCESS = WORD(1), AFTER_FAILURE = WORD(2) };

/* The `data` of a machine, a state and a goto. */
typedef struct {
    const char *name; /* of the state, or of the goto's target */
    Site name_site;
    int64_t number;          /* the index of that state */
    const Node *transitions; /* the first transition of the machine or the state */
} MachinePart;

static const MachinePart *part_of(const Node *node) { return node->data; }

/* Of `lanes`, those to which the transition applies if its condition holds. `ended` is NULL before
 * the state is ticked. */
static Lanes eligible(const Node *transition, Lanes lanes, const Outcome *ended) {
    const Expr *after = transition->arguments[GOTO_AFTER];
    bool is_on_condition = transition->arguments[GOTO_WHEN] && !after;
    if (is_on_condition || !ended) return is_on_condition && !ended ? lanes : NO_LANES;
    int64_t kind = after ? after->constant->i : AFTER_SUCCESS;
    return kind == AFTER_END ? lanes
                             : lanes & (kind == AFTER_SUCCESS ? ended->success : ~ended->success);
}

static Lanes in_state(const Tick *tick, const Node *machine, int64_t number, Lanes lanes) {
    Cells current = node_cells(tick, machine, 0);
    Lanes here = NO_LANES;
    FOR_EACH_LANE (lane, lanes) add_lane_if(&here, lane, CELL_AT(current, lane).i == number);
    return here;
}

/* Takes the first of `owner`'s transitions that applies. Returns the lanes that took one. */
static Lanes take_transition(Tick *tick, const Node *machine, const Node *owner, Lanes lanes,
                             const Outcome *ended) {
    Cells current = node_cells(tick, machine, 0);
    Lanes moved = NO_LANES;
    for (const Node *next = part_of(owner)->transitions; next; next = next->next) {
        int64_t target = part_of(next)->number;
        Lanes moving = eligible(next, lanes & ~(moved | tick->errors.lanes), ended);
        /* A condition that stays true must not keep restarting its state. */
        if (owner == machine && !ended) moving &= ~in_state(tick, machine, target, moving);
        if (next->arguments[GOTO_WHEN]) moving = argument_holds(tick, next, GOTO_WHEN, moving);
        FOR_EACH_LANE (lane, moving) CELL_AT(current, lane).i = target;
        moved |= moving;
    }
    return moved;
}

static Lanes take_conditional_transitions(Tick *tick, const Node *machine, Lanes lanes) {
    Lanes moved = take_transition(tick, machine, machine, lanes, NULL), open = lanes & ~moved;
    FOR_EACH_CHILD (state, machine) {
        Lanes here = in_state(tick, machine, part_of(state)->number, open);
        open &= ~here;
        if (has_any(here)) moved |= take_transition(tick, machine, state, here, NULL);
        node_interrupt(tick, state, moved);
    }
    return moved;
}

/* Each state has a flag that says that the state has been ticked in this tick. If transitions lead
 * back to such a state, the state waits for the next tick. One more flag says that the machine has
 * been entered, so that a reload can tell the first state from none. */
static Outcome machine_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *ticked = node_flag(tick, node, 0);
    for (uint32_t i = 0; i < node->child_count; i++) ticked[i] &= ~lanes;
    ticked[node->child_count] |= lanes;
    Lanes has_moved = take_conditional_transitions(tick, node, lanes);
    Outcome outcome = {NO_LANES, NO_LANES};
    for (Lanes due = lanes & ~tick->errors.lanes; has_any(due);) {
        for (const Node *state = node->first; state && has_any(due); state = state->next) {
            Lanes here = in_state(tick, node, part_of(state)->number, due),
                  *again = &ticked[part_of(state)->number];
            due &= ~here;
            outcome.running |= here & *again;
            here &= ~*again;
            *again |= here;
            Outcome result = node_tick(tick, state, here);
            Lanes ended = here & ~(result.running | tick->errors.lanes), moved = NO_LANES;
            if (has_any(ended)) moved = take_transition(tick, node, state, ended, &result);
            if (has_any(ended)) moved |= take_transition(tick, node, node, ended & ~moved, &result);
            outcome_add(&outcome, (Outcome){result.success & ~moved, result.running});
            /* The transitions of a state that has just been entered are tested too. Otherwise they
             * would miss the signals of this think. */
            if (has_any(moved & ~has_moved))
                has_moved |= take_conditional_transitions(tick, node, moved & ~has_moved);
            due |= tick_spend_each(tick, moved, node->child_count, &node->site);
        }
    }
    return outcome;
}

static Outcome state_tick(Tick *tick, const Node *node, Lanes lanes) {
    return node->first ? node_tick(tick, node->first, lanes) : (Outcome){.running = lanes};
}

WIDE_TOO(machine_tick);
WIDE_TOO(state_tick);

#endif

/* The ticks of the nodes in ../sequences.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_SEQUENCES_H
#define THICKET_LIBRARY_NODES_TICKS_SEQUENCES_H

#include "library/nodes/ticks/bound_values.h"

/* How a running node finds the child at which to go on. */
typedef enum { FROM_FIRST_CHILD, FROM_RUNNING_CHILD, FROM_RELOAD_NOTE } Resumption;

static Outcome resume_after_reload(Tick *tick, const Node *node, Lanes lanes, bool is_sequence);

/* An agent moves on to the next child after a success in a sequence, and after a failure in a
 * selector. Any other status is the node's. */
ALWAYS_INLINE Outcome ordered_tick(Tick *tick, const Node *node, Lanes lanes, bool is_sequence,
                                   Resumption resumption) {
    Outcome outcome = {NO_LANES, NO_LANES};
    bool is_reactive = resumption == FROM_FIRST_CHILD;
    /* The lanes whose running child has not been reached yet. */
    Lanes resuming = lanes & running(tick, node);
    Lanes advancing = is_reactive ? lanes : lanes & ~resuming;
    for (const Node *child = node->first; child && has_any(advancing | resuming);
         child = child->next) {
        Lanes here = resumption == FROM_RELOAD_NOTE ? take_start_notes(tick, child, resuming)
                                                    : resuming & running(tick, child);
        resuming &= ~here;
        if (!is_reactive) advancing |= here;
        else if (has_any(here & ~advancing)) node_interrupt_running(tick, child, here & ~advancing);
        Outcome result = node_tick(tick, child, advancing);
        outcome.running |= result.running;
        if (!is_sequence) outcome.success |= result.success;
        advancing = is_sequence ? result.success : failures(tick, advancing, result);
    }
    /* Without a note, the reload has removed the last child, so the node has reached its end. */
    if (is_sequence)
        outcome.success = advancing | (resumption == FROM_RELOAD_NOTE ? resuming : NO_LANES);
    if (resumption == FROM_RUNNING_CHILD && UNLIKELY(has_any(resuming)))
        outcome_add(&outcome, resume_after_reload(tick, node, resuming, is_sequence));
    return outcome;
}

/* For the lanes whose running child a reload has interrupted. */
static __attribute__((noinline)) Outcome resume_after_reload(Tick *tick, const Node *node,
                                                             Lanes lanes, bool is_sequence) {
    return ordered_tick(tick, node, lanes, is_sequence, FROM_RELOAD_NOTE);
}

static Outcome sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, true, FROM_RUNNING_CHILD);
}

static Outcome selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, false, FROM_RUNNING_CHILD);
}

static Outcome reactive_sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, true, FROM_FIRST_CHILD);
}

static Outcome reactive_selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, false, FROM_FIRST_CHILD);
}

/* A `let` reads its value, and then runs the nodes after it as their parent would. */
ALWAYS_INLINE Outcome let_tick(Tick *tick, const Node *node, Lanes lanes, bool is_sequence,
                               Resumption resumption) {
    Lanes reading = resumption == FROM_FIRST_CHILD ? lanes : entering(tick, node, lanes);
    Lanes without_value =
        has_any(reading) ? reading & ~by_block(bound_values_read, tick, node, reading) : NO_LANES;
    if (resumption == FROM_FIRST_CHILD && UNLIKELY(has_any(without_value))) {
        FOR_EACH_CHILD (child, node) node_interrupt(tick, child, without_value);
    }
    return ordered_tick(tick, node, lanes & ~without_value, is_sequence, resumption);
}

static Outcome sequence_let_tick(Tick *tick, const Node *node, Lanes lanes) {
    return let_tick(tick, node, lanes, true, FROM_RUNNING_CHILD);
}

static Outcome selector_let_tick(Tick *tick, const Node *node, Lanes lanes) {
    return let_tick(tick, node, lanes, false, FROM_RUNNING_CHILD);
}

static Outcome reactive_sequence_let_tick(Tick *tick, const Node *node, Lanes lanes) {
    return let_tick(tick, node, lanes, true, FROM_FIRST_CHILD);
}

static Outcome reactive_selector_let_tick(Tick *tick, const Node *node, Lanes lanes) {
    return let_tick(tick, node, lanes, false, FROM_FIRST_CHILD);
}

WIDE_TOO(sequence_tick);
WIDE_TOO(selector_tick);
WIDE_TOO(reactive_sequence_tick);
WIDE_TOO(reactive_selector_tick);
WIDE_TOO(sequence_let_tick);
WIDE_TOO(selector_let_tick);
WIDE_TOO(reactive_sequence_let_tick);
WIDE_TOO(reactive_selector_let_tick);

#endif

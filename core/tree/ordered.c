/* Sequences and selectors. */
#include "tree/library.h"

/* An agent moves on to the next child after a success in a sequence, and after a failure in a
 * selector. Any other status is the node's. */
ALWAYS_INLINE Outcome ordered_tick(Tick *tick, const Node *node, Lanes lanes, bool is_sequence,
                                   bool is_reactive) {
    Outcome outcome = {0, 0};
    Lanes resuming = lanes & running(tick, node); /* those whose running child is still to come */
    Lanes advancing = is_reactive ? lanes : lanes & ~resuming;
    for (const Node *child = node->first; child && (advancing | resuming); child = child->next) {
        Lanes here = resuming & running(tick, child);
        resuming &= ~here;
        if (!is_reactive) advancing |= here;
        else if (here & ~advancing) node_interrupt_running(tick, child, here & ~advancing);
        Outcome result = node_tick(tick, child, advancing);
        outcome.running |= result.running;
        if (!is_sequence) outcome.success |= result.success;
        advancing = is_sequence ? result.success : failures(tick, advancing, result);
    }
    if (is_sequence) outcome.success = advancing;
    return outcome;
}

static Outcome sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, true, false);
}

static Outcome selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, false, false);
}

static Outcome reactive_sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, true, true);
}

static Outcome reactive_selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return ordered_tick(tick, node, lanes, false, true);
}

const NodeType ordered_nodes[] = {
    {"sequence",
     "Ticks its children in order, within one tick, until one doesn't succeed. Resumes at the "
     "running child.",
     "sequence { aim  shoot }", sequence_tick, CHILDREN_LIST, .is_tidy = true},
    {"selector",
     "Ticks its children in order, within one tick, until one doesn't fail. Resumes at the running "
     "child.",
     "selector { shoot  flee }", selector_tick, CHILDREN_LIST, .is_tidy = true},
    {"reactive_sequence", "A sequence that starts from its first child on every tick.",
     "reactive_sequence { check(hp > 25)  patrol }", reactive_sequence_tick, CHILDREN_LIST,
     .is_tidy = true},
    {"reactive_selector", "A selector that starts from its first child on every tick.",
     "reactive_selector { when(hp < 25) { flee }  patrol }", reactive_selector_tick, CHILDREN_LIST,
     .is_tidy = true},
    {0}};

const NodeType *const sequence_node = &ordered_nodes[0];

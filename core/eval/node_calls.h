/* How a node ticks and interrupts its children. life_cycle.h includes this file for single blocks,
 * and wide_names.h includes it again for wide blocks. So it has no include guard. */

/* The lanes in which the node starts now, because it was not running. */
static inline Lanes entering(const Tick *tick, const Node *node, Lanes lanes) {
    return lanes & ~running(tick, node);
}

/* The lanes in which a child of the node is running. After a reload, a node may be running though
 * its running child is gone. */
static inline Lanes children_running(const Tick *tick, const Node *node) {
    Lanes lanes = NO_LANES;
    FOR_EACH_CHILD (child, node) lanes |= running(tick, child);
    return lanes;
}

/* The lanes for which a bool argument is true. */
static inline Lanes argument_holds(Tick *tick, const Node *node, size_t parameter, Lanes lanes) {
    return expr_test(tick, node->arguments[parameter], lanes).yes;
}

static inline Lanes failures(const Tick *tick, Lanes lanes, Outcome outcome) {
    return lanes & ~(outcome.success | outcome.running | tick->errors.lanes);
}

static inline void outcome_add(Outcome *outcome, Outcome more) {
    outcome->success |= more.success;
    outcome->running |= more.running;
}

/* Does nothing for the lanes in which the node isn't running. */
static inline void node_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= running(tick, node);
    if (has_any(lanes)) node_interrupt_running(tick, node, lanes);
}

ALWAYS_INLINE Outcome node_tick(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= ~tick->errors.lanes;
    if (!has_any(lanes)) return (Outcome){NO_LANES, NO_LANES};
    Lanes before = node_begin(tick, node);
    Outcome outcome = node_call(tick, node, lanes);
    outcome.success &= ~tick->errors.lanes;
    outcome.running &= ~tick->errors.lanes;
    node_end(tick, node, before, (before & ~lanes) | outcome.running);
    Lanes to_clean_up = lanes & (node->needs_tidying ? ~outcome.running : tick->errors.lanes);
    if (has_any(to_clean_up)) node_clean_up(tick, node, to_clean_up);
    return outcome;
}

/* Ticks the only child for `allowed`. The other lanes fail, and the child is interrupted for
 * them. */
static inline Outcome node_tick_guarded(Tick *tick, const Node *node, Lanes lanes, Lanes allowed) {
    node_interrupt(tick, node->first, lanes & ~allowed);
    return node_tick(tick, node->first, allowed);
}

/* The tick of a node that only runs its body. Without a body, the node succeeds. */
static inline Outcome node_tick_body(Tick *tick, const Node *node, Lanes lanes) {
    return node->first ? node_tick(tick, node->first, lanes) : (Outcome){.success = lanes};
}

/* Follows a pending end up through the nodes that would only pass it on: see pending_ends.h. */
#include "eval/pending_ends.h"

Ending end_as_child(const Tick *tick, const Node *node, Ending child) {
    (void)tick;
    (void)node;
    return child;
}

/* The part of the child's end that ends a parent without a `pending_end` hook. */
static Ending passed_up(const Node *child, Ending end) {
    const NodeType *type = child->parent->type;
    bool is_last = child->parent->child_count == 1 || (type->let_type && !child->next);
    if (!type->passes_success && !(type->is_sequential && is_last)) end.success = 0;
    if (!type->is_sequential && !(type->passes_success && is_last)) end.failure = 0;
    return end;
}

Ending node_pending_end(const Tick *tick, const Node *node, Lanes lanes, PendingKinds kinds) {
    lanes &= running(tick, node);
    Ending end = {0};
    if (!lanes) return end;
    FOR_EACH_CHILD (child, node) {
        Ending part = node_pending_end(tick, child, lanes, kinds);
        if (!node->type->pending_end) part = passed_up(child, part);
        end = (Ending){end.success | part.success, end.failure | part.failure,
                       end.error | part.error};
    }
    if (node->type->pending_end) end = node->type->pending_end(tick, node, end);
    if (node->pin_word && kinds == WITH_PINS) {
        const Lanes *pins = &tick->cursor.words[node->pin_word];
        Lanes failed = pins[PIN_ENDED] & ~pins[PIN_SUCCEEDED];
        end.success |= pins[PIN_ENDED] & pins[PIN_SUCCEEDED];
        end.failure |= failed & ~tick->errors.lanes;
        end.error |= failed & tick->errors.lanes;
    }
    return (Ending){end.success & lanes, end.failure & lanes, end.error & lanes};
}

Lanes lanes_without_catch(const Tick *tick, const Node *node, Lanes lanes) {
    for (const Node *above = node->parent; above && lanes; above = above->parent) {
        if (above->type->pending_end)
            lanes &= above->type->pending_end(tick, above, (Ending){.error = lanes}).error;
    }
    return lanes;
}

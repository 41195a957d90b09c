/* `defer`. Reaching it only sets a flag. Its body runs when the sequence around it ends. */
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

static Outcome defer_tick(Tick *tick, const Node *node, Lanes lanes) {
    *node_flag(tick, node, 0) |= lanes;
    return (Outcome){.success = lanes};
}

/* The body must run even after the think has used up its fuel. So each agent has at least enough
 * for a body without loops. */
static void lend_fuel(Fuel *fuel, const Node *node, Lanes lanes, size_t *lent) {
    size_t least = (size_t)node->cost * FUEL_PER_MESSAGE;
    FOR_EACH_LANE (lane, lanes) {
        size_t left = fuel_left(fuel, lane);
        lent[lane] = left < least ? least - left : 0;
        fuel->left[lane] = left + lent[lane];
    }
    fuel->has_spent |= lanes;
}

static void return_fuel(Fuel *fuel, Lanes lanes, const size_t *lent) {
    FOR_EACH_LANE (lane, lanes)
        fuel->left[lane] -= lent[lane] < fuel->left[lane] ? lent[lane] : fuel->left[lane];
}

/* An error that is passing up is set aside meanwhile. An error in the body is only reported, so the
 * other bodies run too. */
static void run_body(Tick *tick, const Node *node, Lanes lanes) {
    lanes &= *node_flag(tick, node, 0);
    if (!lanes) return;
    *node_flag(tick, node, 0) &= ~lanes;
    Errors *errors = &tick->errors;
    Lanes failing = lanes & errors->lanes;
    Fault faults[LANE_COUNT];
    size_t lent[LANE_COUNT];
    FOR_EACH_LANE (lane, failing) faults[lane] = errors->faults[lane];
    errors->lanes &= ~lanes;
    lend_fuel(&tick->fuel, node, lanes, lent);

    node_interrupt(tick, node->first, node_tick(tick, node->first, lanes).running);
    tick_report_errors(tick, lanes & errors->lanes);
    if (!tick->is_thinking) node_finish_between_thinks(tick, node);

    return_fuel(&tick->fuel, lanes, lent);
    errors->lanes = (errors->lanes & ~lanes) | failing;
    FOR_EACH_LANE (lane, failing) errors->faults[lane] = faults[lane];
}

static const Node *enclosing_body(const Node *node) { return node->parent; }

static bool defer_link(NodeBuilder *builder) {
    const Node *cause = builder->node->first;
    builder->node->gives = MAY_SUCCEED;
    if (!(cause->gives & MAY_RUN)) return true;
    for (const Node *child = cause->first; child && !cause->type->opens_scope;) {
        if (child->gives & MAY_RUN) cause = child;
        child = cause == child ? child->first : child->next;
    }
    return builder_error(builder, cause->site,
                         "a 'defer' holds only nodes that end at once, such as events and 'set', "
                         "but '%s' can be running",
                         cause->title);
}

static void defer_lint(Report *report, const Node *node) {
    if (!node->parent->type->is_sequential)
        report_error(report, node->site,
                     "a 'defer' belongs in a body or a sequence, before the nodes that it cleans "
                     "up after%s",
                     node->parent->type->children < CHILDREN_LIST
                         ? "; this one is alone in its body, so move those nodes into that body"
                         : "");
}

const NodeType defer_nodes[] = {
    {"defer",
     "Success. Once it is reached, its body runs when the body or sequence around it ends or is "
     "interrupted, the last `defer` first. Its body must end at once.",
     "sequence { set(stance, wary)  defer { set(stance, calm) }  patrol }", defer_tick,
     CHILDREN_BODY, .is_tidy = true, .ticks_children_late = true,
     .flags = {{"reached", LIFE_RUNNING, .lasts_with_parent = true}}, .link = defer_link,
     .lint = defer_lint, .watches = enclosing_body, .watched_ended = run_body},
    {0}};

/* Sequences and selectors. */
#include "library/nodes/ticks/sequences.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

/* ---- What the compiler can tell ---- */

static uint8_t moves_on_after(const Node *node) {
    bool is_sequence =
        node->type->tick == sequence_tick || node->type->tick == reactive_sequence_tick;
    return is_sequence ? MAY_SUCCEED : MAY_FAIL;
}

static bool ordered_link(NodeBuilder *builder) {
    Node *node = builder->node;
    uint8_t onward = moves_on_after(node);
    node->gives = onward;
    FOR_EACH_CHILD (child, node) {
        node->gives |= child->gives & ~onward;
        if (child->gives & onward) continue;
        node->gives &= ~onward;
        break;
    }
    return true;
}

static void lint_unreachable(Report *report, const Node *node) {
    uint8_t onward = moves_on_after(node);
    for (const Node *child = node->first; child->next; child = child->next) {
        if (child->gives & onward) continue;
        report_warning(report, child->next->site,
                       "this is never reached, since '%s' on line %u never %s", child->title,
                       child->site.line, onward == MAY_SUCCEED ? "succeeds" : "fails");
        return;
    }
}

/* The action or event that `node` always starts with, or NULL. */
static const Node *first_command(const Node *node) {
    while (node->first && (node->type->opens_scope || node->type->construct == CONSTRUCT_BODY ||
                           node->type->maps_status))
        node = node->first;
    return node->type->sends_command ? node : NULL;
}

/* Warns of a command that a reactive node would send again on every tick. In a selector, trying
 * again after a failure is intended, unless the child can only fail. */
static void lint_reactive(Report *report, const Node *node) {
    lint_unreachable(report, node);
    const Node *last_to_run = node->first;
    FOR_EACH_CHILD (child, node) last_to_run = child->gives & MAY_RUN ? child : last_to_run;
    bool is_sequence = moves_on_after(node) == MAY_SUCCEED;
    for (const Node *child = node->first; child != last_to_run; child = child->next) {
        const Node *command = first_command(child);
        if (command && is_sequence == !!(child->gives & MAY_SUCCEED))
            report_warning(report, command->site,
                           "'%s' would restart '%s' on every tick while a later child runs; put it "
                           "in 'once', or use a plain '%s'",
                           node->title, command->title, is_sequence ? "sequence" : "selector");
    }
}

#define PLAIN                                                                                      \
    CHILDREN_LIST, .is_tidy = true, .has_exclusive_children = true, .link = ordered_link,          \
                   .lint = lint_unreachable
#define REACTIVE CHILDREN_LIST, .is_tidy = true, .link = ordered_link, .lint = lint_reactive

const NodeType sequence_nodes[] = {
    {"sequence",
     "Ticks its children in order, within one tick, until one doesn't succeed. Resumes at the "
     "running child.",
     "sequence { aim  shoot }", sequence_tick, PLAIN, .construct = CONSTRUCT_BODY,
     .is_sequential = true, .resumes = true, .wide = &sequence_tick_wide},
    {"selector",
     "Ticks its children in order, within one tick, until one doesn't fail. Resumes at the running "
     "child.",
     "selector { shoot  flee }", selector_tick, PLAIN, .passes_success = true, .resumes = true,
     .wide = &selector_tick_wide},
    {"reactive_sequence", "A sequence that starts from its first child on every tick.",
     "reactive_sequence { check(hp > 25)  patrol }", reactive_sequence_tick, REACTIVE,
     .is_sequential = true, .wide = &reactive_sequence_tick_wide},
    {"reactive_selector", "A selector that starts from its first child on every tick.",
     "reactive_selector { when(hp < 25) { flee }  patrol }", reactive_selector_tick, REACTIVE,
     .passes_success = true, .wide = &reactive_selector_tick_wide},
    {0}};

/* Sequences and selectors, and a `let` in each of them. */
#include "library/nodes/ticks/sequences.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

/* ---- What the compiler can tell ---- */

static uint8_t moves_on_after(const Node *node) {
    return node->type->is_sequential ? MAY_SUCCEED : MAY_FAIL;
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

/* A `let` fails if its expression has no value. */
static bool let_link(NodeBuilder *builder) {
    ordered_link(builder);
    if (builder->node->arguments[0]->kind != EXPR_CONSTANT) builder->node->gives |= MAY_FAIL;
    return true;
}

static void lint_unreachable(Report *report, const Node *node) {
    uint8_t onward = moves_on_after(node);
    for (const Node *child = node->first; child && child->next; child = child->next) {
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
                           node->type->construct == CONSTRUCT_LET || node->type->maps_status))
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
    const Node *written = node;
    while (written->type->construct == CONSTRUCT_LET) written = written->parent;
    for (const Node *child = node->first; child != last_to_run; child = child->next) {
        const Node *command = first_command(child);
        if (command && is_sequence == !!(child->gives & MAY_SUCCEED))
            report_warning(report, command->site,
                           "'%s' would restart '%s' on every tick while a later child runs; put it "
                           "in 'once', or use a plain '%s'",
                           written->title, command->title, is_sequence ? "sequence" : "selector");
    }
}

#define PLAIN                                                                                      \
    .is_tidy = true, .has_exclusive_children = true, .resumes = true, .lint = lint_unreachable
#define REACTIVE .is_tidy = true, .lint = lint_reactive

/* A node and the `let` in it have the same traits. */
#define SEQUENCE                                                                                   \
    PLAIN, .is_sequential = true, .simulated_as = SIMULATED_SEQUENCE, .let_type = &let_nodes[0]
#define SELECTOR                                                                                   \
    PLAIN, .passes_success = true, .simulated_as = SIMULATED_SELECTOR, .let_type = &let_nodes[1]
#define REACTIVE_SEQUENCE                                                                          \
    REACTIVE, .is_sequential = true, .simulated_as = SIMULATED_SEQUENCE, .let_type = &let_nodes[2]
#define REACTIVE_SELECTOR                                                                          \
    REACTIVE, .passes_success = true, .simulated_as = SIMULATED_SELECTOR, .let_type = &let_nodes[3]

#define ORDERED CHILDREN_LIST, .link = ordered_link
#define LET                                                                                        \
    .children = CHILDREN_OPTIONAL_LIST, .construct = CONSTRUCT_LET, .family = "let",               \
    .binds_names = true, .is_named_by_subject = true, .link = let_link,                            \
    .reload.adopt = bound_values_adopt

static const NodeType let_nodes[4] = {
    {.tick = sequence_let_tick, LET, SEQUENCE, .wide = &sequence_let_tick_wide},
    {.tick = selector_let_tick, LET, SELECTOR, .wide = &selector_let_tick_wide},
    {.tick = reactive_sequence_let_tick,
     LET,
     REACTIVE_SEQUENCE,
     .wide = &reactive_sequence_let_tick_wide},
    {.tick = reactive_selector_let_tick,
     LET,
     REACTIVE_SELECTOR,
     .wide = &reactive_selector_let_tick_wide}};

const NodeType sequence_nodes[] = {
    {"sequence",
     "Ticks its children in order, within one tick, until one doesn't succeed. Resumes at the "
     "running child.",
     "sequence { aim  shoot }", sequence_tick, ORDERED, SEQUENCE, .construct = CONSTRUCT_BODY,
     .wide = &sequence_tick_wide},
    {"selector",
     "Ticks its children in order, within one tick, until one doesn't fail. Resumes at the running "
     "child.",
     "selector { shoot  flee }", selector_tick, ORDERED, SELECTOR, .wide = &selector_tick_wide},
    {"reactive_sequence", "A sequence that starts from its first child on every tick.",
     "reactive_sequence { check(hp > 25)  patrol }", reactive_sequence_tick, ORDERED,
     REACTIVE_SEQUENCE, .wide = &reactive_sequence_tick_wide},
    {"reactive_selector", "A selector that starts from its first child on every tick.",
     "reactive_selector { when(hp < 25) { flee }  patrol }", reactive_selector_tick, ORDERED,
     REACTIVE_SELECTOR, .wide = &reactive_selector_tick_wide},
    {0}};

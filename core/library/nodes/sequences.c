/* Sequences and selectors. */
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

/* How a running node finds the child at which to go on. */
typedef enum { FROM_FIRST_CHILD, FROM_RUNNING_CHILD, FROM_RELOAD_NOTE } Resumption;

static Outcome resume_after_reload(Tick *tick, const Node *node, Lanes lanes, bool is_sequence);

/* An agent moves on to the next child after a success in a sequence, and after a failure in a
 * selector. Any other status is the node's. */
ALWAYS_INLINE Outcome ordered_tick(Tick *tick, const Node *node, Lanes lanes, bool is_sequence,
                                   Resumption resumption) {
    Outcome outcome = {0, 0};
    bool is_reactive = resumption == FROM_FIRST_CHILD;
    /* The lanes whose running child has not been reached yet. */
    Lanes resuming = lanes & running(tick, node);
    Lanes advancing = is_reactive ? lanes : lanes & ~resuming;
    for (const Node *child = node->first; child && (advancing | resuming); child = child->next) {
        Lanes here = resumption == FROM_RELOAD_NOTE ? take_start_notes(tick, child, resuming)
                                                    : resuming & running(tick, child);
        resuming &= ~here;
        if (!is_reactive) advancing |= here;
        else if (here & ~advancing) node_interrupt_running(tick, child, here & ~advancing);
        Outcome result = node_tick(tick, child, advancing);
        outcome.running |= result.running;
        if (!is_sequence) outcome.success |= result.success;
        advancing = is_sequence ? result.success : failures(tick, advancing, result);
    }
    /* Without a note, the reload has removed the last child, so the node has reached its end. */
    if (is_sequence) outcome.success = advancing | (resumption == FROM_RELOAD_NOTE ? resuming : 0);
    if (resumption == FROM_RUNNING_CHILD && UNLIKELY(resuming))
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
     .is_sequential = true, .resumes = true},
    {"selector",
     "Ticks its children in order, within one tick, until one doesn't fail. Resumes at the running "
     "child.",
     "selector { shoot  flee }", selector_tick, PLAIN, .passes_success = true, .resumes = true},
    {"reactive_sequence", "A sequence that starts from its first child on every tick.",
     "reactive_sequence { check(hp > 25)  patrol }", reactive_sequence_tick, REACTIVE,
     .is_sequential = true},
    {"reactive_selector", "A selector that starts from its first child on every tick.",
     "reactive_selector { when(hp < 25) { flee }  patrol }", reactive_selector_tick, REACTIVE,
     .passes_success = true},
    {0}};

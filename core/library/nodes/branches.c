/* `if` and `switch`. */
#include "library/nodes/ticks/branches.h"
#include "compiler/node_builder.h"
#include "eval/pending_ends.h"
#include "library/nodes/tables.h"

/* A switch's `data` is a local that holds the switch's value. Each case's argument is a test of
 * that local. */
static Outcome switch_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register buffer;
    Lanes decided = deciding(tick, node, lanes), open = decided;
    tick->locals[((const Expr *)node->data)->index] =
        expr_eval(tick, node->arguments[BRANCH_VALUE], decided, buffer);
    Outcome outcome = {0, 0};
    FOR_EACH_CHILD (child, node) {
        open &= ~tick->errors.lanes;
        Lanes chosen = child->data ? expr_test(tick, child->data, open).yes : open;
        open &= ~chosen;
        outcome_add(&outcome, follow(tick, child, lanes, decided, chosen));
    }
    outcome.success |= open;
    return outcome;
}

static bool switch_prepare(NodeBuilder *builder) {
    const Expr *value = builder->node->arguments[BRANCH_VALUE];
    builder->node->data = expr_new_local(builder->compiler, value->type, value->site);
    return true;
}

static bool case_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    if (!builder->parent) return true;
    const Expr *value = builder->parent->data;
    const Term *term = builder->terms[0];
    bool is_several = term->kind == TERM_LIST && value->type->kind != TYPE_LIST;
    const Expr *wanted = check_as(
        compiler, builder->scope, term,
        is_several ? type_list_of(compiler->arena, value->type) : value->type, "this case");
    if (!wanted) return false;
    builder->node->arguments[0] = wanted;
    builder->node->cost += wanted->cost;
    builder->node->data =
        check_operation(compiler, is_several ? "in" : "==", value, wanted, term->site);
    return builder->node->data != NULL;
}

static bool is_same_case(const Node *a, const Node *b) {
    const Expr *left = a->arguments[0], *right = b->arguments[0];
    return left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT && left->type->width == 1 &&
           !left->type->is_object && !right->type->is_object &&
           left->constant->bits == right->constant->bits;
}

static void switch_lint(Report *report, const Node *node) {
    enum { MOST_COMPARED = 256 };
    FOR_EACH_CHILD (child, node) {
        const Node *earlier = node->first;
        for (int i = 0; i < MOST_COMPARED && earlier != child; i++, earlier = earlier->next) {
            if (earlier->data && !(child->data && is_same_case(earlier, child))) continue;
            report_warning(report, child->site,
                           "this is never reached, since the '%s' on line %u takes its value",
                           earlier->title, earlier->site.line);
            break;
        }
    }
}

const NodeType branch_nodes[] = {
    {"if(condition: bool, const reactive: bool = false)",
     "Runs its children if the condition holds on entry, and otherwise those of its `else`. "
     "Without an `else` that is success. With `reactive` it decides again on every tick.",
     "if(hp < 25) { flee } else if(night) { idle } else { patrol }", if_tick, CHILDREN_BODY,
     .passes_success = true, .is_tidy = true, .takes_else = true, .pending_end = end_as_child,
     .has_exclusive_children = true, .wide = &if_tick_wide, .simulated_as = SIMULATED_IF},
    {"switch(value: T, const reactive: bool = false)",
     "Runs the first case that the value equals on entry; success if there is none. With "
     "`reactive` it decides again on every tick.",
     "switch(stance) {\n  case(calm) { patrol }\n  default { shoot }\n}", switch_tick,
     CHILDREN_PARTS, .passes_success = true, .is_tidy = true, .parts = "case default",
     .pending_end = end_as_child, .has_exclusive_children = true, .prepare = switch_prepare,
     .lint = switch_lint, .simulated_as = SIMULATED_SWITCH},
    {"case(value: code)", "The branch of a `switch` for one value, or for any in a list.",
     "switch(stance) { case([wary, angry]) { aim } }", node_tick_body, CHILDREN_OPTIONAL_BODY,
     .passes_success = true, .is_tidy = true, .whole = "'switch'", .prepare = case_prepare,
     .simulated_as = SIMULATED_BODY},
    {"default", "The branch of a `switch` for every other value, and for no value.",
     "switch(hp) { case(0) { idle }  default { patrol } }", node_tick_body, CHILDREN_OPTIONAL_BODY,
     .passes_success = true, .is_tidy = true, .whole = "'switch'", .simulated_as = SIMULATED_BODY},
    {0}};

/* An `on` misses the signals that arrive while a guard above it is false, and forgets its line when
 * it is interrupted. There is no warning if another `on` of the tree handles every signal of that
 * kind, because `keep` would then change nothing. */
#include "library/nodes/lost_signals.h"

static bool reads_signal(const Expr *expr, const Signal *signal) {
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr->operands[i] && reads_signal(expr->operands[i], signal)) return true;
    }
    bool is_list = false;
    for (size_t i = 0; expr->kind == EXPR_VARIABLE && i < signal->parameter_count; i++)
        is_list |= expr->variable == signal->lists[i];
    return is_list || (expr->kind == EXPR_VARIABLE && expr->variable == signal->count);
}

/* A guard that tests the signal itself is meant to choose among the signals. */
static bool may_hide(const Node *node, const Signal *signal) {
    return node->type->is_guard && node->arguments[0]->kind != EXPR_CONSTANT &&
           !reads_signal(node->arguments[0], signal);
}

static bool may_interrupt(const Node *parent, const Node *child) {
    const NodeType *type = parent->type;
    bool is_reactive = type->let_type && !type->is_concurrent && !node_resumes(parent);
    return type->interrupts_child || (is_reactive && child != parent->first) ||
           (type->is_guard && parent->arguments[0]->kind != EXPR_CONSTANT);
}

/* The nearest node above that can make `on` lose a signal, or NULL. */
static const Node *find_cause(const Node *on) {
    for (const Node *node = on; node->parent; node = node->parent) {
        if (may_hide(node->parent, on->data) ||
            ((on->first->gives & MAY_RUN) && may_interrupt(node->parent, node)))
            return node->parent;
    }
    return NULL;
}

void lint_lost_signals(Compiler *compiler, const Node *root, const NodeType *on) {
    Names handled = {0};
    VECTOR(const Node *) at_risk = {0};
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = compiler->brain->nodes.items[id];
        if (node->type != on || ((const Signal *)node->data)->declares_keep) continue;
        if (find_cause(node)) PUSH_IN(compiler->scratch, at_risk, node);
        else if (!names_find(&handled, node->subject))
            names_add(&handled, compiler->scratch, node->subject, (void *)node);
    }
    for (size_t i = 0; i < at_risk.count; i++) {
        const Node *node = at_risk.items[i], *cause = find_cause(node);
        if (names_find(&handled, node->subject)) continue;
        report_warning(compiler->report, node->site,
                       "this 'on' loses '%s' signals %s the '%s' on line %u %s; declare the signal "
                       "with 'keep 5s' to let them wait, or with 'keep 0s' if that is intended",
                       node->subject, may_hide(cause, node->data) ? "while" : "when", cause->title,
                       cause->site.line,
                       may_hide(cause, node->data) ? "is false" : "interrupts it");
    }
}

/* Lets the nodes of branches that cannot run together store their running memory in the same cells.
 * For example, both deadlines of `sequence { wait(1s)  wait(2s) }` are in one cell.
 *
 * Two branches may share a cell if entering one means that the other has ended, or will be
 * interrupted before it is ticked again. That is not true of most children of a reactive node: an
 * earlier child may be entered and fail at once, and the later child then goes on. */
#include "compiler/compiler.h"
#include "program/expr_form.h"
#include "program/function.h"

/* A test such as `role == 3`, of a value that no think can change. */
typedef struct {
    const Expr *subject; /* NULL if there is no such test */
    int64_t value;
} Case;

static bool has_overlaid_cell(const Node *node) {
    for (size_t i = 0; i < node->cells.count; i++) {
        if (node->cells.items[i]->is_overlaid) return true;
    }
    return false;
}

/* The test that the agent must pass in every tick, before the branch uses an overlaid cell. */
static Case case_of(const Node *branch) {
    while (branch->type->opens_scope && !has_overlaid_cell(branch)) branch = branch->first;
    const Expr *test = branch->type->is_guard ? branch->arguments[0] : NULL;
    if (!test || !expr_calls(test, OP_EQUAL)) return (Case){0};
    const Expr *subject = test->operands[0], *value = test->operands[1];
    bool is_fixed = subject->kind == EXPR_VARIABLE && !subject->operand_count &&
                    subject->variable->storage != STORAGE_BLOCK;
    bool is_exact = subject->type == &int_type || subject->type->kind == TYPE_ENUM;
    return is_fixed && is_exact && value->kind == EXPR_CONSTANT
               ? (Case){subject, value->constant->i}
               : (Case){0};
}

/* Whether `child` cannot run together with any of its siblings from `first` up to it. */
static bool excludes_earlier(const Node *parent, const Node *first, const Node *child) {
    enum { MOST_COMPARED = 256 };
    /* A pin keeps a branch running although its parent has left it. */
    if (parent->pin_word || parent->type->is_concurrent) return false;
    if (parent->type->has_exclusive_children) return true;
    Case own = case_of(child);
    for (int i = 0; own.subject && i < MOST_COMPARED && first != child; i++, first = first->next) {
        Case other = case_of(first);
        if (!other.subject || other.value == own.value || !expr_is_same(other.subject, own.subject))
            return false;
    }
    return first == child;
}

static void overlay_nothing(Node *node) {
    for (size_t i = 0; i < node->cells.count; i++) node->cells.items[i]->is_overlaid = false;
    FOR_EACH_CHILD (child, node) overlay_nothing((Node *)child);
}

bool overlay_choose_cells(Node *node) {
    /* Its children may run after another branch has started. */
    if (node->type->ticks_children_late) {
        overlay_nothing(node);
        return true;
    }
    /* A plugin or a plan may read an argument of a tree around it while it is being interrupted.
     * A node that takes a pending end reads its own cells then. */
    bool reads_late = node->type->is_opaque || node->type->plans || node->type->after_root;
    FOR_EACH_CHILD (child, node) reads_late |= overlay_choose_cells((Node *)child);
    for (size_t i = 0; i < node->cells.count; i++) {
        Variable *cell = node->cells.items[i];
        /* An object must be released, and the lanes of a vec do not line up with other lanes. */
        cell->is_overlaid &= !reads_late && !cell->type->is_object && cell->type->width == 1;
    }
    return reads_late;
}

uint32_t overlay_place_cells(Node *node, uint32_t first) {
    for (size_t i = 0; i < node->cells.count; i++) {
        Variable *cell = node->cells.items[i];
        if (cell->is_overlaid) cell->offset = first++;
    }
    if (node->cells.count) node->cell = node->cells.items[0]->offset;
    uint32_t end = first;
    const Node *first_sharer = node->first;
    FOR_EACH_CHILD (child, node) {
        if (!excludes_earlier(node, first_sharer, child)) {
            first_sharer = child;
            first = end;
        }
        uint32_t child_end = overlay_place_cells((Node *)child, first);
        if (child_end > end) end = child_end;
    }
    return end;
}

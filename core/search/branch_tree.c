/* See branch_tree.h. */
#include "search/branch_tree.h"

#include "search/frontier.h"
#include "search/open_list.h"

#include <math.h>

typedef struct {
    double least, bound;
    size_t trail_mark; /* from before it was entered; valid while it is current or above the current
                          one */
    uint32_t parent, depth, variable;
    uint32_t next; /* on the way down to the branch that is being entered */
    bool is_at_least;
} Branch;

static Branch *branch_at(const BranchTree *tree, uint32_t index) {
    return store_at(tree->branches, index);
}

static uint32_t add_branch(BranchTree *tree, Branch branch) {
    uint32_t index = store_take(tree->branches, sizeof branch);
    *branch_at(tree, index) = branch;
    return index;
}

bool branches_start(BranchTree *tree) {
    if (!store_reserve(tree->branches, sizeof(Branch))) return false;
    tree->current = add_branch(tree, (Branch){.parent = NOT_STORED});
    return true;
}

/* The branch is a child of the current one. */
static void enter(BranchTree *tree, uint32_t index) {
    CountBounds *bounds = tree->bounds;
    Branch *branch = branch_at(tree, index);
    uint32_t op_count = bounds->rows.program.column_count;
    branch->trail_mark = bounds->trail->used;
    tree->current = index;
    tree->bound = branch->bound;
    if (branch->variable >= op_count)
        (branch->is_at_least ? bounds_require : bounds_forbid)(bounds, branch->variable - op_count);
    else if (branch->is_at_least) bounds_raise(bounds, branch->variable, branch->least);
    else bounds_limit(bounds, branch->variable, branch->least - 1);
}

/* Among equal bounds the deepest goes first, since it is nearest to a plan. */
static void open_branch(BranchTree *tree, uint32_t index) {
    const Branch *branch = branch_at(tree, index);
    open_push(tree->open, cost_rank(branch->bound), ~branch->depth, index);
}

bool branches_split(BranchTree *tree, uint32_t variable, double least) {
    if (!store_reserve(tree->branches, 2 * sizeof(Branch)) ||
        !store_reserve(tree->open, 2 * sizeof(OpenEntry)))
        return false;
    Branch half = {
        least, tree->bound, 0, tree->current, branch_at(tree, tree->current)->depth + 1, variable};
    open_branch(tree, add_branch(tree, half));
    half.is_at_least = true;
    bounds_propagate(tree->bounds);
    enter(tree, add_branch(tree, half));
    tree->bounds->view->result.work += 40;
    return true;
}

void branches_postpone(BranchTree *tree) {
    branch_at(tree, tree->current)->bound = tree->bound;
    open_branch(tree, tree->current);
}

bool branches_enter_best(BranchTree *tree) {
    uint32_t target = open_pop(tree->open);
    if (target == NOT_STORED) return false;
    /* Go up from both to the branch that holds them. The target itself is always entered anew. */
    uint32_t from = tree->current, to = branch_at(tree, target)->parent;
    branch_at(tree, to)->next = target;
    size_t mark = tree->bounds->trail->used;
    while (from != to) {
        const Branch *old = branch_at(tree, from), *new = branch_at(tree, to);
        if (old->depth >= new->depth) {
            mark = old->trail_mark;
            from = old->parent;
        } else {
            branch_at(tree, new->parent)->next = to;
            to = new->parent;
        }
        tree->bounds->view->result.work += 4;
    }
    bounds_undo(tree->bounds, mark);
    /* If a branch on the way has become impossible, the bounds stay contradictory down to the
     * target. */
    for (tree->current = to; tree->current != target;) {
        bounds_propagate(tree->bounds);
        enter(tree, branch_at(tree, tree->current)->next);
    }
    return true;
}

double branches_least_bound(const BranchTree *tree) {
    return tree->open->used ? branch_at(tree, open_first_item(tree->open))->bound : INFINITY;
}

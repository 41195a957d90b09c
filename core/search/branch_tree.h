/* The branches of the counting method. Splitting a branch gives two that together hold all its
 * plans. The tree keeps the bounds (count_bounds.h) in step with the current branch. */
#ifndef THICKET_SEARCH_BRANCH_TREE_H
#define THICKET_SEARCH_BRANCH_TREE_H

#include "search/count_bounds.h"

typedef struct {
    CountBounds *bounds;
    BoundedStore *branches;
    BoundedStore *open; /* the branches that are still to be searched, the lowest bound first */
    uint32_t current;
    double bound; /* no plan in the current branch costs less */
} BranchTree;

/* The members down to `open` are set already. Returns false if there is too little memory. */
bool branches_start(BranchTree *tree);
/* Splits the current branch. In one half `variable` is at least `least`, and that half becomes the
 * current branch. In the other it is less. A variable beyond the operators is a condition: either
 * the plan makes it true, or no step needs it. Returns false if there is too little memory. */
bool branches_split(BranchTree *tree, uint32_t variable, double least);
/* Puts the current branch among the open ones. This is possible once after each split. */
void branches_postpone(BranchTree *tree);
/* Makes the open branch with the lowest bound the current one. Returns false if none is open. */
bool branches_enter_best(BranchTree *tree);
/* The lowest bound of an open branch, or INFINITY. */
double branches_least_bound(const BranchTree *tree);

#endif

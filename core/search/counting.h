/* The counting method. It first decides how often to use each operator, and only then finds an
 * order. So it sees that things are used up, and never tries two orders of the same steps.
 *
 * The counts are the solution of an integer program (count_rows.h), which is solved by branch and
 * bound. If the cheapest counts can be put in an order (sequencing.h), that is a cheapest plan. If
 * they cannot, the method branches further, to counts with more of a step that was lacking. */
#ifndef THICKET_SEARCH_COUNTING_H
#define THICKET_SEARCH_COUNTING_H

#include "search/branch_tree.h"
#include "search/sequencing.h"

/* More uses of an operator, which may help a draft that is stuck. */
typedef struct {
    uint32_t op;
    double count, score;
} Remedy;

/* The way of ordering that is under way. See sequencing.h. */
typedef enum { DRAFT_NONE, DRAFT_IN_ROUNDS, DRAFT_EVENLY } DraftKind;

typedef struct {
    StateView *view;
    BestPlan *best;
    BoundedStore *tableau, *trail, *branches, *open;
    bool is_fast; /* a plan that is nearly the cheapest will do */

    CountBounds bounds;
    BranchTree tree;
    Simplex simplex;
    Reach reach;
    uint32_t *order, op_count;  /* the operators in reach, those nearest to the start first */
    uint32_t *used, used_count; /* those of a solution */
    DraftKind drafting;
    Remedy remedy;        /* for the draft in rounds */
    double *left;         /* by operator: its uses that have no place in the order yet */
    bool is_solving;      /* the simplex has begun on the current branch */
    double skipped_bound; /* no plan in the branches that were given up costs less */
    double *prices;       /* by operator, and then by row: a rough cost, with all that it takes */
    uint64_t first_work,
        plan_work; /* the search's work at the start, and at the last better plan */
} Counting;

/* About the most that counting_start takes from its arena. */
size_t counting_bytes(const SearchSpace *space);
/* The members down to `is_fast` are set already. These return false once the method has ended. */
bool counting_start(Counting *counting, Arena *arena);
bool counting_visit_next(Counting *counting);

#endif

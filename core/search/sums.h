/* A linear test, such as `gold + 3 * gems >= 10`, becomes a simple test of a new variable that
 * holds the sum. Each action that changes a part of the sum also changes that variable. So the
 * estimates see how far the test is from being true, and which steps bring it nearer. */
#ifndef THICKET_SEARCH_SUMS_H
#define THICKET_SEARCH_SUMS_H

#include "search/space.h"

/* For each sum, one of the terms that test it. */
typedef VECTOR(const EvaluatedTerm *) Sums;

/* Rewrites `space->task`, and adds the sums as its last variables. The task stays as it is if the
 * new effects would be too many. */
Sums sums_replace_tests(SearchSpace *space, Arena *arena, uint64_t budget);
/* The caller's test that a test of the space stands for. */
GroundTest given_test(const SearchSpace *space, GroundTest test);

/* `cells` is indexed by variable. Returns false if the sum overflows. */
static inline bool sum_of_cells(const EvaluatedTerm *sum, const Cell *cells, int64_t *total) {
    bool overflows = false;
    *total = 0;
    for (uint32_t i = 0; i < sum->read_count; i++) {
        int64_t part = 0;
        overflows |= __builtin_mul_overflow(cells[sum->reads[i]].i, sum->linear->factors[i], &part);
        overflows |= __builtin_add_overflow(*total, part, total);
    }
    return !overflows;
}

#endif

/* The vectorised loop of an operator. It also computes the inactive lanes, which hold arbitrary
 * values. So no operator may trap. */
#ifndef THICKET_LIBRARY_FUNCTIONS_OPERATOR_LOOPS_H
#define THICKET_LIBRARY_FUNCTIONS_OPERATOR_LOOPS_H

#include "program/expr.h"

/* A table of each lane's bit. Masking with the table vectorises on every instruction set, and
 * shifting by the lane does not. */
#define BITS_4(n) 1ULL << (n), 2ULL << (n), 4ULL << (n), 8ULL << (n)
#define BITS_16(n) BITS_4(n), BITS_4((n) + 4), BITS_4((n) + 8), BITS_4((n) + 12)
static const Lanes lane_bits[LANE_COUNT] = {BITS_16(0), BITS_16(16), BITS_16(32), BITS_16(48)};

/* One lane of an operator. It returns whether a comparison holds, or whether arithmetic failed. */
typedef bool (*Step)(const Cell *left, const Cell *right, Cell *out);

/* Runs the step for all 64 lanes of a block, and returns those for which it gave true. `right_step`
 * is 1, or 0 where one right operand serves all lanes. */
ALWAYS_INLINE Lanes run_all_lanes(Step step, const Cell *restrict left, const Cell *restrict right,
                                  size_t right_step, Cell *restrict out) {
    Lanes marked = 0;
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        marked |=
            lane_bits[lane] & -(Lanes)step(&left[lane], &right[lane * right_step], &out[lane]);
    return marked;
}

#endif

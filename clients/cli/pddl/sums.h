/* Ground arithmetic, with its constants folded. Every expression is a sum, such as
 * 2 * x - y + 0.5. A product or a quotient of two sums that both vary is one term of a sum. */
#ifndef THICKET_CLI_PDDL_SUMS_H
#define THICKET_CLI_PDDL_SUMS_H

#include "pddl/number.h"
#include <containers/arena.h>

enum { MOST_SCALE = 1000000 };

/* A function's value for some objects, which an action changes. */
typedef struct {
    const char *name;
    Number initially;
    Number weight; /* in the metric */
    /* The variable times its scale is always whole, and is what the brain's int holds. With a scale
     * of 0 the brain has a float. */
    int64_t scale;
    bool is_read;
    bool has_min, has_max;
    int64_t min, max; /* of the int */
} Fluent;

typedef struct Sum Sum;

typedef struct {
    Number factor;
    Fluent *fluent; /* NULL for left * right, or left / right */
    const Sum *left, *right;
    bool divides;
} SumTerm;

struct Sum {
    Number constant;
    const SumTerm *terms; /* no factor is 0, and no fluent has two terms */
    uint32_t count;
    uint32_t size; /* all terms, with those inside products and quotients */
};

static inline Sum sum_of_number(Number number) { return (Sum){number}; }
Sum sum_of_fluent(Arena *arena, Fluent *fluent);
/* a + factor * b */
Sum sum_add(Arena *arena, Sum a, Number factor, Sum b);
Sum sum_multiply(Arena *arena, Sum a, Sum b);
/* `b` must not be the constant 0. */
Sum sum_divide(Arena *arena, Sum a, Sum b);
bool sum_is_finite(Sum sum);

/* The least number that makes the sum whole when it is multiplied by it, whatever the fluents'
 * values. It is 0 if there is none up to MOST_SCALE, or if the sum's numbers are too large. */
int64_t sum_scale(Sum sum);
/* The least scale that suits both. 0 has the same meaning as above. */
int64_t common_scale(int64_t a, int64_t b);
/* The term's factor once its fluents are replaced by their ints. The sum must have a scale. */
Number scaled_factor(const SumTerm *term);

#endif

/* PDDL's numbers. A number is an exact fraction as long as that fits in 64 bits, so 0.1 + 0.2 is
 * 0.3. After that it is a float. */
#ifndef THICKET_CLI_PDDL_NUMBER_H
#define THICKET_CLI_PDDL_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double value;
    int64_t numerator, denominator; /* in lowest terms; the denominator is 0 if it is not exact */
} Number;

static inline Number number_of(int64_t whole) { return (Number){(double)whole, whole, 1}; }

static inline Number number_negate(Number a) {
    return (Number){0 - a.value, -a.numerator, a.denominator};
}

/* Returns false unless all of `text` is a finite number. */
bool number_parse(const char *text, Number *number);
Number number_add(Number a, Number b);
Number number_multiply(Number a, Number b);
/* `b` must not be 0. */
Number number_divide(Number a, Number b);

/* The result is never negative. */
int64_t greatest_common_divisor(int64_t a, int64_t b);
/* Rounds down. `b` must be positive. */
static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

#endif

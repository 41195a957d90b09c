/* Numbers with about 106 bits, each held as the sum of two doubles. The algorithms are those of
 * Dekker and Knuth. They need rounding to nearest, and a compiler that fuses no operations. */
#ifndef THICKET_LIBRARY_FUNCTIONS_DOUBLE_DOUBLE_H
#define THICKET_LIBRARY_FUNCTIONS_DOUBLE_DOUBLE_H

#include <float.h>

_Static_assert(FLT_EVAL_METHOD == 0, "every operation must round to a double");

/* `high` is the nearest double to the sum. */
typedef struct {
    double high, low;
} Pair;

static inline Pair pair_of(double x) { return (Pair){x, 0}; }
static inline Pair pair_negate(Pair a) { return (Pair){-a.high, -a.low}; }

static inline Pair exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (Pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* The first 26 bits of `x`, which must be below 2^996. */
static inline double upper_half(double x) {
    double scaled = x * (0x1p27 + 1);
    return scaled - (scaled - x);
}

static inline Pair exact_product(double a, double b) {
    double a1 = upper_half(a), a2 = a - a1, b1 = upper_half(b), b2 = b - b1, product = a * b;
    return (Pair){product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2};
}

static inline Pair pair_add(Pair a, Pair b) {
    Pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static inline Pair pair_subtract(Pair a, Pair b) { return pair_add(a, pair_negate(b)); }

static inline Pair pair_multiply(Pair a, Pair b) {
    Pair product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline Pair pair_divide(Pair a, Pair b) {
    double quotient = a.high / b.high;
    Pair rest = pair_subtract(a, pair_multiply(b, pair_of(quotient)));
    return exact_sum(quotient, rest.high / b.high);
}

#endif

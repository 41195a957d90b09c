/* Each function reduces its argument to a small range, and then sums a Taylor series. The reduction
 * and the first terms use pairs of doubles, so that only the last rounding matters. */
#include "library/functions/elementary.h"

#include "base/memory.h"
#include "library/functions/double_double.h"

#include <math.h>
#include <stdbool.h>

static const Pair quarter_turn = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
static const double quarter_turn_rest = -0x1.f1976b7ed8fbcp-110;
static const Pair log_of_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
/* The arc tangents of 0, 1/4, 2/4, 3/4 and 1. */
static const Pair arc_tangents[] = {{0, 0},
                                    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};

/* terms[0] + terms[1] x + terms[2] x^2 + ... */
static double polynomial(double x, const double *terms, size_t count) {
    double sum = 0;
    while (count) sum = sum * x + terms[--count];
    return sum;
}

#define POLYNOMIAL(x, terms) polynomial(x, terms, COUNT_OF(terms))

/* x 2^exponent, with one rounding. Some C libraries round wrongly when ldexp gives a subnormal
 * number, so that step is a multiplication. */
static double times_power_of_two(double x, int exponent) {
    return x * ldexp(1, exponent / 2) * ldexp(1, exponent - exponent / 2);
}

/* ---- Sine and cosine ---- */

/* `x` is within about an eighth of a turn of 0, here and in small_cosine. */
static double small_sine(Pair x) {
    static const double terms[] = {1 / 120.0,          -1 / 5040.0,           1 / 362880.0,
                                   -1 / 39916800.0,    1 / 6227020800.0,      -1 / 1307674368000.0,
                                   1 / 355687428096e3, -1 / 121645100408832e3};
    Pair square = pair_multiply(x, x), cube = pair_multiply(square, x);
    double rest = cube.high * square.high * POLYNOMIAL(square.high, terms);
    Pair head = pair_subtract(x, pair_divide(cube, pair_of(6)));
    return head.high + (head.low + rest);
}

static double small_cosine(Pair x) {
    static const double terms[] = {1 / 24.0,          -1 / 720.0,          1 / 40320.0,
                                   -1 / 3628800.0,    1 / 479001600.0,     -1 / 87178291200.0,
                                   1 / 20922789888e3, -1 / 6402373705728e3};
    Pair square = pair_multiply(x, x);
    double rest = square.high * (square.high + 2 * square.low) * POLYNOMIAL(square.high, terms);
    Pair head = exact_sum(1, -square.high / 2);
    return head.high + (head.low - square.low / 2 + rest);
}

/* An angle as a whole number of quarter turns, and the rest. */
typedef struct {
    uint64_t quarters;
    Pair rest;
} ReducedAngle;

static ReducedAngle reduce_angle(double angle) {
    double quarters = round(angle / quarter_turn.high);
    Pair first = exact_product(quarters, quarter_turn.high),
         second = exact_product(quarters, quarter_turn.low);
    /* The parts are subtracted one at a time, so that none is rounded before they cancel. */
    Pair rest = exact_sum(angle - first.high, -first.low);
    rest = pair_subtract(rest, pair_of(second.high));
    rest = pair_subtract(rest, exact_sum(second.low, quarters * quarter_turn_rest));
    return (ReducedAngle){(uint64_t)(int64_t)quarters, rest};
}

static double sine_of(ReducedAngle angle) {
    double size = angle.quarters & 1 ? small_cosine(angle.rest) : small_sine(angle.rest);
    return angle.quarters & 2 ? 0 - size : size;
}

static double cosine_of(ReducedAngle angle) {
    return sine_of((ReducedAngle){angle.quarters + 1, angle.rest});
}

double portable_sin(double angle) { return sine_of(reduce_angle(angle)); }
double portable_cos(double angle) { return cosine_of(reduce_angle(angle)); }

static Direction direction_of(ReducedAngle angle) {
    return (Direction){cosine_of(angle), sine_of(angle)};
}

Direction direction_of_angle(double angle) { return direction_of(reduce_angle(angle)); }

Direction direction_of_fraction(uint32_t part, uint32_t whole) {
    double quarters = round(4.0 * part / whole);
    Pair rest = pair_divide(pair_of(4.0 * part - quarters * whole), pair_of(whole));
    return direction_of((ReducedAngle){(uint64_t)quarters, pair_multiply(rest, quarter_turn)});
}

/* ---- Arc tangent ---- */

/* The arc tangent of `low / high`, where 0 <= low <= high and high > 0. With c the nearest quarter
 * to the ratio t, it uses atan t = atan c + atan((t - c) / (1 + t c)). */
static Pair arc_tangent(double low, double high) {
    static const double terms[] = {-1 / 3.0, 1 / 5.0,   -1 / 7.0, 1 / 9.0,  -1 / 11.0,
                                   1 / 13.0, -1 / 15.0, 1 / 17.0, -1 / 19.0};
    if (low / high < 0x1p-60) return pair_of(low / high);
    int exponent = 0;
    high = frexp(high, &exponent);
    Pair ratio = pair_divide(pair_of(times_power_of_two(low, -exponent)), pair_of(high));
    double quarters = round(4 * ratio.high);
    Pair near = pair_of(quarters / 4);
    Pair rest =
        pair_divide(pair_subtract(ratio, near), pair_add(pair_of(1), pair_multiply(ratio, near)));
    double square = rest.high * rest.high;
    return pair_add(pair_add(arc_tangents[(size_t)quarters], rest),
                    pair_of(rest.high * square * POLYNOMIAL(square, terms)));
}

double portable_atan2(double y, double x) {
    if (x == 0 && y == 0) return 0;
    Pair angle = fabs(y) <= fabs(x) ? arc_tangent(fabs(y), fabs(x))
                                    : pair_subtract(quarter_turn, arc_tangent(fabs(x), fabs(y)));
    if (x < 0) angle = pair_subtract(pair_add(quarter_turn, quarter_turn), angle);
    return y < 0 ? -angle.high : angle.high;
}

/* ---- Powers and logarithms ---- */

/* Beyond this, e^x is infinite or 0. */
enum { LARGEST_EXPONENT = 750 };

static double exponential(Pair x) {
    static const double terms[] = {1 / 6.0,         1 / 24.0,         1 / 120.0,
                                   1 / 720.0,       1 / 5040.0,       1 / 40320.0,
                                   1 / 362880.0,    1 / 3628800.0,    1 / 39916800.0,
                                   1 / 479001600.0, 1 / 6227020800.0, 1 / 87178291200.0};
    if (fabs(x.high) > LARGEST_EXPONENT) return x.high > 0 ? INFINITY : 0;
    double twos = round(x.high / log_of_two.high);
    Pair rest = pair_subtract(x, pair_multiply(pair_of(twos), log_of_two));
    Pair square = pair_multiply(rest, rest);
    Pair head = pair_add(pair_add(pair_of(1), rest), (Pair){square.high / 2, square.low / 2});
    double tail = square.high * rest.high * POLYNOMIAL(rest.high, terms);
    return times_power_of_two(head.high + (head.low + tail), (int)twos);
}

/* With m near 1 and s = (m - 1) / (m + 1), it uses ln m = 2 s (15 + 5 s^2 + 3 s^4 + ...) / 15. A
 * power multiplies the error by up to 750, so three terms are summed as pairs. */
static Pair logarithm(double x) {
    static const double terms[] = {15 / 7.0,  15 / 9.0,  15 / 11.0, 15 / 13.0, 15 / 15.0, 15 / 17.0,
                                   15 / 19.0, 15 / 21.0, 15 / 23.0, 15 / 25.0, 15 / 27.0};
    int twos = 0;
    double mantissa = frexp(x, &twos);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        twos--;
    }
    Pair ratio = pair_divide(pair_of(mantissa - 1), exact_sum(mantissa, 1));
    Pair square = pair_multiply(ratio, ratio);
    Pair sum = exact_sum(3, square.high * POLYNOMIAL(square.high, terms));
    sum = pair_add(pair_of(5), pair_multiply(square, sum));
    sum = pair_add(pair_of(15), pair_multiply(square, sum));
    return pair_add(pair_divide(pair_multiply(ratio, sum), pair_of(7.5)),
                    pair_multiply(pair_of(twos), log_of_two));
}

double portable_exp(double x) { return exponential(pair_of(x)); }
double portable_log(double x) { return logarithm(x).high; }

double portable_pow(double x, double y) {
    Pair log_x = logarithm(x);
    /* The product of pairs would overflow for a huge `y`. */
    bool is_extreme = x == 1 || fabs(log_x.high * y) > LARGEST_EXPONENT;
    return exponential(is_extreme ? pair_of(log_x.high * y) : pair_multiply(log_x, pair_of(y)));
}

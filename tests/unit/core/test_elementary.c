/* The accuracy and the exact bits of the functions that replace the C library's. */
#include "fixture.h"

#include "library/functions/elementary.h"
#include "library/functions/float_text.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SAMPLES = 100000 };

/* In units in the last place. */
static const double largest_error = 0.6;

static double between(uint64_t *random, double low, double high) {
    return low + (high - low) * random_fraction(random);
}

/* A positive number whose binary exponent is in this range. */
static double of_any_size(uint64_t *random, int low, int high) {
    double mantissa = between(random, 1, 2);
    return ldexp(mantissa, low + (int)random_below(random, (unsigned)(high - low + 1)));
}

static double with_any_sign(uint64_t *random, double x) { return random_below(random, 2) ? x : -x; }

typedef struct {
    const char *name;
    double worst;
    uint64_t hash;
} Tally;

static void check(Tally *tally, double x, double y, double result, long double truth) {
    uint64_t bits = 0;
    memcpy(&bits, &result, sizeof bits);
    tally->hash = (tally->hash ^ bits) * 0x9E3779B97F4A7C15 + (tally->hash >> 31);
    if (LDBL_MANT_DIG <= DBL_MANT_DIG || (isinf(result) && isinf((double)truth))) return;
    bool is_subnormal = fabsl(truth) < DBL_MIN;
    long double unit = is_subnormal ? 0x1p-1074L : ldexpl(1, ilogbl(truth) - 52);
    double error = (double)(fabsl(result - truth) / unit);
    if (!(error < (is_subnormal ? 1 : largest_error)))
        fail_msg("%s(%a, %a) is %a, which is %g units from the truth", tally->name, x, y, result,
                 error);
    if (!is_subnormal && error > tally->worst) tally->worst = error;
}

/* The hash must be the same on every machine. A new hash means that brains decide differently. */
static void finish(const Tally *tally, uint64_t hash) {
    print_message("%s: at most %.3f units wrong\n", tally->name, tally->worst);
    assert_int_equal(tally->hash, hash);
}

static void sines_and_cosines_are_accurate(void **state) {
    (void)state;
    Tally tally = {"sin and cos"};
    uint64_t random = 1;
    for (int i = 0; i < SAMPLES; i++) {
        /* The third kind is next to a multiple of a quarter turn, where most bits cancel. */
        double x = i % 3 == 0   ? between(&random, 0, 7)
                   : i % 3 == 1 ? of_any_size(&random, -40, 45)
                                : floor(of_any_size(&random, 0, 44)) * 1.5707963267948966;
        x = with_any_sign(&random, x);
        check(&tally, x, 0, portable_sin(x), sinl(x));
        check(&tally, x, 1, portable_cos(x), cosl(x));
    }
    finish(&tally, 0x2f37158f50e5c80e);
}

static void arc_tangents_are_accurate(void **state) {
    (void)state;
    Tally tally = {"atan2"};
    uint64_t random = 2;
    for (int i = 0; i < SAMPLES; i++) {
        int low = i % 4 == 0 ? -1070 : i % 4 == 1 ? 1010 : -3, high = i % 4 < 2 ? 1023 : 3;
        if (i % 16 == 0) high = -1010;
        double y = with_any_sign(&random, of_any_size(&random, low, high));
        double x = with_any_sign(&random, of_any_size(&random, low, high));
        check(&tally, y, x, portable_atan2(y, x), atan2l(y, x));
    }
    finish(&tally, 0xa6860201b1c20be);
}

static void exponentials_and_logarithms_are_accurate(void **state) {
    (void)state;
    Tally tally = {"exp and log"};
    uint64_t random = 3;
    for (int i = 0; i < SAMPLES; i++) {
        double x = i % 2 ? between(&random, -760, 760)
                         : with_any_sign(&random, of_any_size(&random, -60, 2));
        check(&tally, x, 0, portable_exp(x), expl(x));
        x = i % 2 ? of_any_size(&random, -1070, 1023)
                  : 1 + with_any_sign(&random, of_any_size(&random, -50, -2));
        check(&tally, x, 1, portable_log(x), logl(x));
    }
    finish(&tally, 0x67c88727f684bd15);
}

static void powers_are_accurate(void **state) {
    (void)state;
    Tally tally = {"pow"};
    uint64_t random = 4;
    for (int i = 0; i < SAMPLES; i++) {
        double x = i % 2 ? of_any_size(&random, -30, 30) : between(&random, 0.7, 1.42);
        double y = between(&random, -760, 760) / portable_log(x);
        check(&tally, x, y, portable_pow(x, y), powl(x, y));
    }
    finish(&tally, 0xfdff6844f9621ce4);
}

static void exact_results_are_exact(void **state) {
    (void)state;
    for (int base = 1; base < 100; base++) {
        uint64_t power = 1;
        for (int exponent = 0; exponent < 60 && power < (uint64_t)1 << 53;
             exponent++, power *= base)
            assert_true(portable_pow(base, exponent) == (double)power);
        assert_true(portable_pow(base * base, 0.5) == base);
    }
    assert_true(portable_pow(1, DBL_MAX) == 1 && portable_pow(0.5, DBL_MAX) == 0);
    assert_true(portable_exp(0) == 1 && portable_log(1) == 0 && portable_exp(-DBL_MAX) == 0);
    assert_true(portable_sin(0) == 0 && portable_cos(0) == 1);
    Direction left = direction_of_fraction(6, 12), down = direction_of_fraction(9, 12);
    assert_true(left.cosine == -1 && left.sine == 0 && down.cosine == 0 && down.sine == -1);
    assert_true(direction_of_fraction(1, 12).sine == 0.5);
}

/* printf rounds a tie to even, and write_decimal rounds it away from 0. */
static void floats_are_written_as_printf_does(void **state) {
    (void)state;
    uint64_t random = 5;
    for (int i = 0; i < SAMPLES; i++) {
        double x = i % 8 == 0 ? of_any_size(&random, -1070, 1023)
                   : i % 2    ? of_any_size(&random, -20, 90)
                              : random_below(&random, 100000) / (i % 4 ? 1000.0 : 64.0);
        unsigned decimals = random_below(&random, MOST_DECIMALS + 1);
        char text[FLOAT_TEXT_BYTES + 1], expected[1500];
        text[write_decimal(x, decimals, text)] = 0;
        (void)snprintf(expected, sizeof expected, "%.*f", (int)decimals, x);
        double scaled = ldexp(x, (int)decimals);
        bool is_tie = scaled - floor(scaled) == 0.5;
        if (!is_tie) assert_string_equal(text, expected);
        else assert_true(strtold(text, NULL) >= x);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sines_and_cosines_are_accurate),
                                       cmocka_unit_test(arc_tangents_are_accurate),
                                       cmocka_unit_test(exponentials_and_logarithms_are_accurate),
                                       cmocka_unit_test(powers_are_accurate),
                                       cmocka_unit_test(exact_results_are_exact),
                                       cmocka_unit_test(floats_are_written_as_printf_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "pddl/number.h"

#include <math.h>
#include <stdlib.h>

int64_t greatest_common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}

/* `denominator` is positive. INT64_MIN cannot be negated, so it is not kept as exact. */
static Number fraction(int64_t numerator, int64_t denominator) {
    double value = (double)numerator / (double)denominator;
    if (numerator == INT64_MIN) return (Number){value};
    int64_t common = greatest_common_divisor(numerator, denominator);
    return (Number){value, numerator / common, denominator / common};
}

bool number_parse(const char *text, Number *number) {
    char *end = NULL;
    *number = (Number){strtod(text, &end)};
    if (end == text || *end || !isfinite(number->value)) return false;
    int64_t digits = 0, denominator = 1;
    bool is_past_point = false;
    for (const char *at = text + (*text == '-' || *text == '+'); *at; at++) {
        if (*at == '.') {
            is_past_point = true;
        } else if (*at == 'e' && labs(strtol(at + 1, NULL, 10) / 20) == 0) {
            long exponent = strtol(at + 1, NULL, 10);
            int64_t *scaled = exponent < 0 ? &denominator : &digits;
            for (long i = 0; i < labs(exponent); i++) {
                if (__builtin_mul_overflow(*scaled, 10, scaled)) return true;
            }
            break;
        } else if (*at < '0' || *at > '9' || __builtin_mul_overflow(digits, 10, &digits) ||
                   __builtin_add_overflow(digits, *at - '0', &digits) ||
                   __builtin_mul_overflow(denominator, is_past_point ? 10 : 1, &denominator)) {
            return true;
        }
    }
    *number = fraction(*text == '-' ? -digits : digits, denominator);
    return true;
}

Number number_add(Number a, Number b) {
    Number rounded = {a.value + b.value};
    if (!a.denominator || !b.denominator) return rounded;
    int64_t common = greatest_common_divisor(a.denominator, b.denominator), left = 0, right = 0;
    if (__builtin_mul_overflow(a.numerator, b.denominator / common, &left) ||
        __builtin_mul_overflow(b.numerator, a.denominator / common, &right) ||
        __builtin_add_overflow(left, right, &left) ||
        __builtin_mul_overflow(a.denominator / common, b.denominator, &right))
        return rounded;
    return fraction(left, right);
}

Number number_multiply(Number a, Number b) {
    Number rounded = {a.value * b.value};
    if (!a.denominator || !b.denominator) return rounded;
    Number left = fraction(a.numerator, b.denominator),
           right = fraction(b.numerator, a.denominator);
    int64_t numerator = 0, denominator = 0;
    if (__builtin_mul_overflow(left.numerator, right.numerator, &numerator) ||
        __builtin_mul_overflow(left.denominator, right.denominator, &denominator))
        return rounded;
    return fraction(numerator, denominator);
}

Number number_divide(Number a, Number b) {
    if (!a.denominator || !b.denominator) return (Number){a.value / b.value};
    return number_multiply(a, b.numerator < 0 ? fraction(-b.denominator, -b.numerator)
                                              : fraction(b.denominator, b.numerator));
}

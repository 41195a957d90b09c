#include "pddl/sums.h"

#include <math.h>
#include <string.h>

/* This times MOST_SCALE fits in an int. */
#define MOST_SCALED_NUMBER 1e12

static uint32_t size_of(const SumTerm *term) {
    return term->left ? term->left->size + term->right->size : 1;
}

static Sum sum_of_term(Arena *arena, SumTerm term) {
    return (Sum){number_of(0), memcpy(NEW(arena, SumTerm), &term, sizeof term), 1, size_of(&term)};
}

Sum sum_of_fluent(Arena *arena, Fluent *fluent) {
    return sum_of_term(arena, (SumTerm){number_of(1), fluent});
}

Sum sum_add(Arena *arena, Sum a, Number factor, Sum b) {
    a.constant = number_add(a.constant, number_multiply(factor, b.constant));
    if (!b.count) return a;
    SumTerm *terms = NEW_ARRAY(arena, SumTerm, a.count + b.count);
    if (a.count) memcpy(terms, a.terms, a.count * sizeof *terms);
    uint32_t count = a.count;
    for (uint32_t i = 0; i < b.count; i++) {
        SumTerm term = b.terms[i];
        term.factor = number_multiply(factor, term.factor);
        uint32_t same = 0;
        while (same < a.count && !(term.fluent && terms[same].fluent == term.fluent)) same++;
        if (same < a.count) terms[same].factor = number_add(terms[same].factor, term.factor);
        else terms[count++] = term;
    }
    Sum result = {a.constant, terms};
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].factor.value == 0) continue;
        result.size += size_of(&terms[i]);
        terms[result.count++] = terms[i];
    }
    return result;
}

static Sum join(Arena *arena, Sum a, Sum b, bool divides) {
    Sum *both = NEW_ARRAY(arena, Sum, 2);
    both[0] = a;
    both[1] = b;
    return sum_of_term(arena, (SumTerm){number_of(1), NULL, &both[0], &both[1], divides});
}

Sum sum_multiply(Arena *arena, Sum a, Sum b) {
    if (a.count && b.count) return join(arena, a, b, false);
    return sum_add(arena, sum_of_number(number_of(0)), (a.count ? b : a).constant, a.count ? a : b);
}

Sum sum_divide(Arena *arena, Sum a, Sum b) {
    if (b.count) return join(arena, a, b, true);
    return sum_multiply(arena, a, sum_of_number(number_divide(number_of(1), b.constant)));
}

bool sum_is_finite(Sum sum) {
    bool is_finite = isfinite(sum.constant.value);
    for (uint32_t i = 0; i < sum.count; i++) is_finite &= isfinite(sum.terms[i].factor.value) != 0;
    return is_finite;
}

int64_t common_scale(int64_t a, int64_t b) {
    if (!a || !b || a > MOST_SCALE || b > MOST_SCALE) return 0;
    int64_t scale = a / greatest_common_divisor(a, b) * b;
    return scale > MOST_SCALE ? 0 : scale;
}

static int64_t scale_of_number(Number number) {
    return fabs(number.value) <= MOST_SCALED_NUMBER ? number.denominator : 0;
}

/* The result is not exact if the term has no scale. */
Number scaled_factor(const SumTerm *term) {
    int64_t scale = term->fluent    ? term->fluent->scale
                    : term->divides ? 0
                                    : sum_scale(*term->left) * sum_scale(*term->right);
    return scale ? number_divide(term->factor, number_of(scale)) : (Number){0};
}

int64_t sum_scale(Sum sum) {
    int64_t scale = common_scale(1, scale_of_number(sum.constant));
    for (uint32_t i = 0; i < sum.count; i++)
        scale = common_scale(scale, scale_of_number(scaled_factor(&sum.terms[i])));
    return scale;
}

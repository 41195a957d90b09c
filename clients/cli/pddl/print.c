/* Prints a ground task as brain source. */
#include "pddl/strips.h"

#include <inttypes.h>
#include <stdio.h>

#include <thicket/syntax.h>

#include "support/system.h"

enum { LONGEST_CHAIN = 32 };

/* ---- Numbers ---- */

/* A whole number prints as an int. */
static void print_number(FILE *out, Number number) {
    if (number.denominator == 1) {
        fprintf(out, "%" PRId64, number.numerator);
        return;
    }
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", number.value);
    fprintf(out, "%.*g", strtod(text, NULL) == number.value ? 15 : 17, number.value);
}

/* Prints what comes before an operand of a sum, and returns the operand without its sign. */
static Number print_sign(FILE *out, Number number, bool is_first) {
    bool is_negative = number.value < 0;
    fputs(is_first ? (is_negative ? "-" : "") : (is_negative ? " - " : " + "), out);
    return is_negative ? number_negate(number) : number;
}

static void print_sum(FILE *out, Sum sum, Number multiplier, bool as_ints);
static void print_value(FILE *out, Sum sum);

static void print_operand(FILE *out, Sum sum, bool as_ints) {
    fputc('(', out);
    if (as_ints) print_sum(out, sum, number_of(sum_scale(sum)), true);
    else print_value(out, sum);
    fputc(')', out);
}

/* Prints the sum times `multiplier`. With `as_ints`, that must make every factor whole. */
static void print_sum(FILE *out, Sum sum, Number multiplier, bool as_ints) {
    for (uint32_t i = 0; i < sum.count; i++) {
        const SumTerm *term = &sum.terms[i];
        Number factor = number_multiply(as_ints ? scaled_factor(term) : term->factor, multiplier);
        factor = print_sign(out, factor, i == 0);
        if (factor.value != 1) {
            print_number(out, factor);
            fputs(" * ", out);
        }
        if (term->fluent) {
            fprintf(out, "`%s`", term->fluent->name);
            if (!as_ints && term->fluent->scale > 1)
                fprintf(out, " / %d", (int)term->fluent->scale);
            continue;
        }
        print_operand(out, *term->left, as_ints);
        fputs(term->divides ? " / " : " * ", out);
        print_operand(out, *term->right, as_ints);
    }
    if (sum.constant.value != 0 || !sum.count)
        print_number(out, print_sign(out, number_multiply(sum.constant, multiplier), !sum.count));
}

/* Prints the sum itself. If it can be computed with ints, it is rounded only once. */
static void print_value(FILE *out, Sum sum) {
    int64_t scale = sum.count ? sum_scale(sum) : 0;
    if (scale > 1) {
        print_operand(out, sum, true);
        fprintf(out, " / %d", (int)scale);
    } else {
        print_sum(out, sum, number_of(1), scale == 1);
    }
}

/* ---- Conditions ---- */

/* Prints the terms on the left, with the first one positive, and the constant on the right. With
 * ints the factors have no common divisor, and the comparison is not strict: 2 * x - 5 > 0 becomes
 * x >= 3. */
static void print_comparison(FILE *out, ConditionKind kind, Sum sum) {
    int64_t scale = sum_scale(sum), divisor = 0;
    Number bound = number_negate(sum.constant), multiplier = number_of(1);
    sum.constant = number_of(0);
    if (scale) {
        for (uint32_t i = 0; i < sum.count; i++)
            divisor = greatest_common_divisor(
                divisor, number_multiply(scaled_factor(&sum.terms[i]), number_of(scale)).numerator);
        multiplier = number_divide(number_of(scale), number_of(divisor));
        bound = number_multiply(bound, multiplier);
        bool is_whole = bound.denominator == 1;
        if (!is_whole && (kind == CONDITION_ZERO || kind == CONDITION_NOT_ZERO)) {
            fputs(kind == CONDITION_ZERO ? "false" : "true", out);
            return;
        }
        bound = number_of(floor_divide(bound.numerator, bound.denominator) +
                          (kind == CONDITION_POSITIVE || !is_whole));
        if (kind == CONDITION_POSITIVE) kind = CONDITION_NOT_NEGATIVE;
    }
    static const char *const signs[][2] = {[CONDITION_ZERO] = {"==", "=="},
                                           [CONDITION_NOT_ZERO] = {"!=", "!="},
                                           [CONDITION_POSITIVE] = {">", "<"},
                                           [CONDITION_NOT_NEGATIVE] = {">=", "<="}};
    bool turns = sum.terms[0].factor.value < 0;
    print_sum(out, sum, turns ? number_negate(multiplier) : multiplier, scale != 0);
    fprintf(out, " %s ", signs[kind][turns]);
    print_number(out, turns ? number_negate(bound) : bound);
}

static void print_chain(FILE *out, const StripsTask *task, const StripsCondition *parts,
                        size_t count, const char *joint);

static void print_part(FILE *out, const StripsTask *task, const StripsCondition *part) {
    if (part->kind == CONDITION_LITERAL) {
        fputs(part->literal.value ? "`" : "not `", out);
        fputs(task->facts[part->literal.fact].name, out);
        fputc('`', out);
    } else if (part->kind != CONDITION_ALL && part->kind != CONDITION_ANY) {
        print_comparison(out, part->kind, part->sum);
    } else if (!part->parts.count) {
        fputs(part->kind == CONDITION_ALL ? "true" : "false", out);
    } else {
        fputc('(', out);
        print_chain(out, task, part->parts.items, part->parts.count,
                    part->kind == CONDITION_ALL ? " and " : " or ");
        fputc(')', out);
    }
}

/* A long chain is halved in parentheses, because an expression may nest only so deep. */
static void print_chain(FILE *out, const StripsTask *task, const StripsCondition *parts,
                        size_t count, const char *joint) {
    if (count > LONGEST_CHAIN) {
        fputs("(", out);
        print_chain(out, task, parts, count / 2, joint);
        fprintf(out, ")%s(", joint);
        print_chain(out, task, parts + count / 2, count - count / 2, joint);
        fputs(")", out);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (i) fputs(joint, out);
        print_part(out, task, &parts[i]);
    }
}

/* The disjunctions go last, in a group of their own. If they are too many to multiply out, the
 * compiler then still sees each of the other parts. */
static void print_conjunction(FILE *out, const StripsTask *task, StripsLiterals literals,
                              StripsConditions others) {
    StripsConditions all = {0}, choices = {0};
    for (uint32_t i = 0; i < literals.count; i++)
        PUSH(all, (StripsCondition){CONDITION_LITERAL, .literal = literals.items[i]});
    for (size_t i = 0; i < others.count; i++) {
        if (others.items[i].kind == CONDITION_ANY) PUSH(choices, others.items[i]);
        else PUSH(all, others.items[i]);
    }
    if (choices.count == 1) PUSH(all, choices.items[0]);
    else if (choices.count || !all.count) PUSH(all, (StripsCondition){CONDITION_ALL, choices});
    print_chain(out, task, all.items, all.count, " and ");
    free(all.items);
    free(choices.items);
}

/* ---- Declarations ---- */

static void print_change(FILE *out, const StripsChange *change) {
    Sum value = change->value;
    int64_t scale = change->fluent->scale;
    bool subtracts =
        change->adds && (value.count ? value.terms[0].factor : value.constant).value < 0;
    fprintf(out, "`%s` %s ", change->fluent->name, subtracts ? "-=" : change->adds ? "+=" : "=");
    Number multiplier = number_of(scale ? scale : 1);
    print_sum(out, value, subtracts ? number_negate(multiplier) : multiplier, scale != 0);
}

static void print_action(FILE *out, const StripsTask *task, const StripsAction *action) {
    fprintf(out, "action `%s` {", action->name);
    if (action->needs.count || action->conditions.count) {
        fputs("\n  needs ", out);
        print_conjunction(out, task, action->needs, action->conditions);
    }
    for (size_t i = 0; i < action->effects.count + action->changes.count; i++) {
        fputs(i ? ", " : "\n  effect ", out);
        if (i >= action->effects.count)
            print_change(out, &action->changes.items[i - action->effects.count]);
        else
            fprintf(out, "`%s` = %s", task->facts[action->effects.items[i].fact].name,
                    action->effects.items[i].value ? "true" : "false");
    }
    if (action->varying_cost || action->cost != 1) {
        fputs("\n  cost ", out);
        print_value(out, action->varying_cost ? *action->varying_cost
                                              : sum_of_number((Number){action->cost}));
    }
    fputs("\n}\n", out);
}

static void print_fluent(FILE *out, const Fluent *fluent) {
    fprintf(out, "var `%s`: %s", fluent->name, fluent->scale ? "int" : "float");
    if (fluent->has_min || fluent->has_max) {
        fputs(" in ", out);
        if (fluent->has_min) print_number(out, number_of(fluent->min));
        fputs("..", out);
        if (fluent->has_max) print_number(out, number_of(fluent->max));
    }
    fputs(" = ", out);
    print_number(out,
                 number_multiply(fluent->initially, number_of(fluent->scale ? fluent->scale : 1)));
    fputc('\n', out);
}

static void print_source(FILE *out, const StripsTask *task) {
    for (uint32_t i = 0; i < task->fact_count; i++)
        fprintf(out, "var `%s`: bool%s\n", task->facts[i].name,
                task->facts[i].initially ? " = true" : "");
    for (size_t i = 0; i < task->fluents.count; i++) print_fluent(out, task->fluents.items[i]);
    for (uint32_t i = 0; i < task->action_count && ftell(out) <= THK_MAX_LARGE_SOURCE_BYTES; i++)
        print_action(out, task, &task->actions[i]);
}

static void print_goal(FILE *out, const StripsTask *task) {
    print_conjunction(out, task, task->goal, task->goal_conditions);
}

static char *text_of(const StripsTask *task, void (*print)(FILE *, const StripsTask *)) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) print(out, task);
    if (out && !ferror(out) && fclose(out) == 0) return text;
    complain("out of memory");
    abort();
}

char *strips_source(const StripsTask *task) { return text_of(task, print_source); }

char *strips_goal(const StripsTask *task) { return text_of(task, print_goal); }

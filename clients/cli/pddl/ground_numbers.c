/* Grounds expressions, comparisons, effects on functions and the metric.
 *
 * A value that no action changes is a constant. In PDDL a function may have no value, and then an
 * action that reads it is not possible and a comparison is false. So is one that divides by 0. */
#include "pddl/grounder.h"

/* Most files count costs even where the problem has no metric. */
static bool is_unused_cost(const PddlChange *change) {
    const PddlWord *head = change->function->head;
    return !head->is_read && strcmp(head->text, "total-cost") == 0;
}

static void add_fluent(Grounder *grounder, PddlAtom *atom, const PddlForm *where) {
    if (atom->fluent) return;
    pddl_count_declaration(grounder, where);
    atom->fluent = NEW(grounder->arena, Fluent);
    *atom->fluent =
        (Fluent){pddl_name(grounder->reader, atom, NULL, where), atom->number, number_of(0)};
    PUSH_IN(grounder->arena, grounder->reader->task->fluents, atom->fluent);
}

void pddl_add_fluents(Grounder *grounder) {
    for (size_t i = 0; i < grounder->schema->changes.count; i++) {
        const PddlChange *change = &grounder->schema->changes.items[i];
        PddlAtom *atom = pddl_atom(grounder, change->function, !change->adds);
        if (atom) add_fluent(grounder, atom, change->function->form);
    }
}

/* Returns NULL if the function never has a value. */
static const PddlAtom *need_value(Grounder *grounder, const PddlLiteral *function,
                                  StripsConditions *all) {
    PddlAtom *atom = pddl_atom(grounder, function, false);
    if (!atom || atom->initially) return atom;
    StripsLiteral has_value = pddl_literal(grounder, atom, true, function->form);
    PUSH_IN(grounder->arena, *all, (StripsCondition){CONDITION_LITERAL, .literal = has_value});
    return atom;
}

static Sum checked(Grounder *grounder, Sum sum, const PddlForm *where) {
    pddl_count_parts(grounder, 1 + sum.count, where);
    if (sum.size > PDDL_MAX_TERMS)
        pddl_fail(grounder->reader, where, "an expression has over %d terms", PDDL_MAX_TERMS);
    if (!sum_is_finite(sum)) pddl_fail(grounder->reader, where, "a number is too large");
    return sum;
}

static Sum combine(Arena *arena, PddlOperator kind, Sum left, Sum right) {
    if (kind == PDDL_MULTIPLY) return sum_multiply(arena, left, right);
    if (kind == PDDL_DIVIDE) return sum_divide(arena, left, right);
    return sum_add(arena, left, number_of(kind == PDDL_ADD ? 1 : -1), right);
}

/* Returns false if the expression never has a value. Adds the conditions for it to have one to
 * `all`. */
static bool fold(Grounder *grounder, const PddlExpression *expression, StripsConditions *all,
                 Sum *sum) {
    if (expression->kind == PDDL_NUMBER) {
        *sum = sum_of_number(expression->number);
        return true;
    }
    if (expression->kind == PDDL_FUNCTION) {
        const PddlAtom *atom = need_value(grounder, expression->function, all);
        if (!atom) return false;
        *sum = atom->fluent ? sum_of_fluent(grounder->arena, atom->fluent)
                            : sum_of_number(atom->number);
        return true;
    }
    if (!fold(grounder, expression->first, all, sum)) return false;
    for (const PddlExpression *next = expression->first->next; next; next = next->next) {
        Sum right;
        if (!fold(grounder, next, all, &right)) return false;
        if (expression->kind == PDDL_DIVIDE && right.count)
            PUSH_IN(grounder->arena, *all, (StripsCondition){CONDITION_NOT_ZERO, .sum = right});
        else if (expression->kind == PDDL_DIVIDE && right.constant.value == 0) return false;
        *sum = checked(grounder, combine(grounder->arena, expression->kind, *sum, right),
                       expression->form);
    }
    return true;
}

bool pddl_ground_comparison(Grounder *grounder, const PddlCondition *comparison,
                            StripsConditions *all) {
    Sum sum;
    if (!fold(grounder, comparison->difference, all, &sum)) return false;
    if (sum.count) {
        PUSH_IN(grounder->arena, *all, (StripsCondition){comparison->kind, .sum = sum});
        return true;
    }
    double value = sum.constant.value;
    return comparison->kind == CONDITION_ZERO       ? value == 0
           : comparison->kind == CONDITION_NOT_ZERO ? value != 0
           : comparison->kind == CONDITION_POSITIVE ? value > 0
                                                    : value >= 0;
}

void pddl_ground_metric(Grounder *grounder) {
    PddlReader *reader = grounder->reader;
    grounder->cost_of_a_step = number_of(!reader->metric);
    if (!reader->metric) return;
    const PddlForm *form = reader->metric->form;
    PddlAtom *time = NULL;
    if (reader->total_time) {
        time = pddl_atom(grounder, &(PddlLiteral){.head = reader->total_time}, true);
        time->initially = true;
        add_fluent(grounder, time, form);
    }
    Sum metric;
    if (!fold(grounder, reader->metric, &(StripsConditions){0}, &metric))
        pddl_fail(reader, form, "the metric has no value");
    for (uint32_t i = 0; i < metric.count; i++) {
        if (!metric.terms[i].fluent)
            pddl_fail(reader, form, "metrics that are not linear are not supported");
        metric.terms[i].fluent->weight = metric.terms[i].factor;
    }
    if (time) grounder->cost_of_a_step = time->fluent->weight;
}

/* Two effects on one value add up. If one of them assigns, the action is not possible. */
static bool add_change(Grounder *grounder, StripsAction *action, const PddlChange *change) {
    Sum value;
    if (!fold(grounder, change->value, &action->conditions, &value)) return false;
    const PddlAtom *atom = change->adds
                               ? need_value(grounder, change->function, &action->conditions)
                               : pddl_atom(grounder, change->function, false);
    if (!atom) return false;
    for (size_t i = 0; i < action->changes.count; i++) {
        StripsChange *earlier = &action->changes.items[i];
        if (earlier->fluent != atom->fluent) continue;
        earlier->value =
            checked(grounder, combine(grounder->arena, PDDL_ADD, earlier->value, value),
                    change->value->form);
        return earlier->adds && change->adds;
    }
    PUSH_IN(grounder->arena, action->changes, (StripsChange){atom->fluent, change->adds, value});
    return true;
}

/* A step costs what it adds to the metric. */
static void set_cost(Grounder *grounder, StripsAction *action) {
    Arena *arena = grounder->arena;
    const PddlForm *name = grounder->schema->name;
    Sum cost = sum_of_number(grounder->cost_of_a_step);
    for (size_t i = 0; i < action->changes.count; i++) {
        const StripsChange *change = &action->changes.items[i];
        Number weight = change->fluent->weight;
        if (weight.value == 0) continue;
        cost = sum_add(arena, cost, weight, change->value);
        if (!change->adds)
            cost =
                sum_add(arena, cost, number_negate(weight), sum_of_fluent(arena, change->fluent));
        cost = checked(grounder, cost, name);
    }
    action->cost = cost.constant.value;
    if (cost.count) action->varying_cost = memcpy(NEW(arena, Sum), &cost, sizeof cost);
    else if (action->cost < 0)
        pddl_fail(grounder->reader, name, "'%s' has the negative cost %g", name->word->text,
                  action->cost);
}

bool pddl_ground_changes(Grounder *grounder, StripsAction *action) {
    const PddlSchema *schema = grounder->schema;
    action->changes.items = NEW_ARRAY(grounder->arena, StripsChange, schema->changes.count);
    action->changes.capacity = schema->changes.count;
    for (size_t i = 0; i < schema->changes.count; i++) {
        const PddlChange *change = &schema->changes.items[i];
        if (!is_unused_cost(change) && !add_change(grounder, action, change)) return false;
    }
    set_cost(grounder, action);
    return true;
}

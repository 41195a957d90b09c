/* Decides which fluents the brain needs, which of them are ints, and what ranges those have. */
#include "pddl/reader.h"

/* ---- What is read ---- */

/* Returns whether it marked a fluent for the first time. */
static bool mark_sum(Sum sum) {
    bool is_new = false;
    for (const SumTerm *term = sum.terms; sum.count--; term++) {
        if (term->fluent) {
            is_new |= !term->fluent->is_read;
            term->fluent->is_read = true;
        } else {
            is_new |= mark_sum(*term->left);
            is_new |= mark_sum(*term->right);
        }
    }
    return is_new;
}

static void mark_conditions(StripsConditions conditions) {
    for (size_t i = 0; i < conditions.count; i++) {
        mark_sum(conditions.items[i].sum);
        mark_conditions(conditions.items[i].parts);
    }
}

/* Calls `update` for every change, again and again until all calls return false. */
static void repeat_for_changes(const StripsTask *task, bool (*update)(const StripsChange *)) {
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (uint32_t a = 0; a < task->action_count; a++) {
            for (size_t i = 0; i < task->actions[a].changes.count; i++)
                goes_on |= update(&task->actions[a].changes.items[i]);
        }
    }
}

static bool mark_value(const StripsChange *change) {
    return change->fluent->is_read && mark_sum(change->value);
}

static void mark_read_fluents(const StripsTask *task) {
    mark_conditions(task->goal_conditions);
    for (uint32_t i = 0; i < task->action_count; i++) {
        mark_conditions(task->actions[i].conditions);
        if (task->actions[i].varying_cost) mark_sum(*task->actions[i].varying_cost);
    }
    repeat_for_changes(task, mark_value);
}

static bool is_idle(const StripsChange *change) {
    return !change->fluent->is_read ||
           (change->adds && !change->value.count && change->value.constant.value == 0);
}

/* Also removes the actions that then change nothing. */
static void remove_unread(StripsTask *task) {
    uint32_t kept_actions = 0;
    for (uint32_t a = 0; a < task->action_count; a++) {
        StripsAction *action = &task->actions[a];
        size_t kept = 0;
        for (size_t i = 0; i < action->changes.count; i++) {
            if (!is_idle(&action->changes.items[i]))
                action->changes.items[kept++] = action->changes.items[i];
        }
        action->changes.count = kept;
        if (kept || action->effects.count) task->actions[kept_actions++] = *action;
    }
    task->action_count = kept_actions;
    size_t kept = 0;
    for (size_t i = 0; i < task->fluents.count; i++) {
        if (task->fluents.items[i]->is_read) task->fluents.items[kept++] = task->fluents.items[i];
    }
    task->fluents.count = kept;
}

/* ---- Scales and ranges ---- */

static bool widen_scale(const StripsChange *change) {
    int64_t before = change->fluent->scale;
    change->fluent->scale = common_scale(before, sum_scale(change->value));
    return change->fluent->scale != before;
}

/* The least int that is at least `number` times `scale`, or above it if `is_strict`. Returns false
 * if that is not known exactly. */
static bool round_up(Number number, int64_t scale, bool is_strict, int64_t *result) {
    number = number_multiply(number, number_of(scale));
    if (!number.denominator || number.numerator == INT64_MAX) return false;
    *result =
        floor_divide(number.numerator, number.denominator) + (is_strict || number.denominator != 1);
    return true;
}

/* Finds the least that `value` times `scale` can be where `condition` holds. For example, x >= 3
 * gives 2 for x - 1. It sees only a condition whose terms are a multiple of the value's. */
static bool least_under(Arena *scratch, const StripsCondition *condition, Sum value, int64_t scale,
                        int64_t *least) {
    Sum known = condition->sum;
    if (known.count != value.count || condition->kind == CONDITION_NOT_ZERO) return false;
    for (uint32_t i = 0; i < known.count; i++) {
        if (!known.terms[i].fluent || known.terms[i].fluent != value.terms[0].fluent) continue;
        Number ratio = number_divide(value.terms[0].factor, known.terms[i].factor);
        if (!ratio.denominator || (ratio.value < 0 && condition->kind != CONDITION_ZERO)) break;
        Sum rest = sum_add(scratch, value, number_negate(ratio), known);
        return !rest.count &&
               round_up(rest.constant, scale, condition->kind == CONDITION_POSITIVE, least);
    }
    return false;
}

/* Lowers `least` to what `sign` times the fluent can be after the change. Returns false if there is
 * no such bound. */
static bool widen_bound(Arena *scratch, const StripsAction *action, const StripsChange *change,
                        int sign, int64_t *least) {
    Sum value = sum_multiply(scratch, change->value, sum_of_number(number_of(sign)));
    if (change->adds && !value.count && value.constant.value >= 0) return true;
    if (change->adds)
        value = sum_add(scratch, value, number_of(sign), sum_of_fluent(scratch, change->fluent));
    int64_t scale = change->fluent->scale, bound = 0;
    bool is_bounded = !value.count && round_up(value.constant, scale, false, &bound);
    for (size_t i = 0; value.count && !is_bounded && i < action->conditions.count; i++)
        is_bounded = least_under(scratch, &action->conditions.items[i], value, scale, &bound);
    if (is_bounded && bound < *least) *least = bound;
    return is_bounded;
}

static void widen_ranges(Arena *scratch, const StripsAction *action) {
    for (size_t i = 0; i < action->changes.count; i++) {
        const StripsChange *change = &action->changes.items[i];
        Fluent *fluent = change->fluent;
        int64_t negated_max = -fluent->max;
        fluent->has_min = fluent->has_min && widen_bound(scratch, action, change, 1, &fluent->min);
        fluent->has_max = fluent->has_max && widen_bound(scratch, action, change, -1, &negated_max);
        fluent->max = -negated_max;
    }
}

void pddl_analyse_fluents(StripsTask *task) {
    mark_read_fluents(task);
    remove_unread(task);
    for (size_t i = 0; i < task->fluents.count; i++)
        task->fluents.items[i]->scale = sum_scale(sum_of_number(task->fluents.items[i]->initially));
    repeat_for_changes(task, widen_scale);
    for (size_t i = 0; i < task->fluents.count; i++) {
        Fluent *fluent = task->fluents.items[i];
        fluent->has_min = fluent->has_max = fluent->scale != 0;
        fluent->min = fluent->max =
            number_multiply(fluent->initially, number_of(fluent->scale)).numerator;
        if (fluent->scale > 1)
            fluent->name =
                scratch_format(&task->arena, "%s * %d", fluent->name, (int)fluent->scale);
    }
    Arena scratch = {0};
    for (uint32_t i = 0; i < task->action_count; i++) {
        widen_ranges(&scratch, &task->actions[i]);
        scratch_reset(&scratch);
    }
    scratch_free(&scratch);
}

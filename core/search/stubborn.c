/* Builds the stubborn set of a state. stubborn.h explains the purpose and names the papers. */
#include "search/stubborn.h"

#include "search/tuning.h"

/* Pruning is given up if it keeps over this share of the steps in a sample of early states. */
enum { HAS_ACHIEVERS = 1, HAS_CONSUMERS = 2 };                /* of a condition */
enum { HAS_CONFLICTS = 1, HAS_WRITERS = 2, HAS_READERS = 4 }; /* of a variable */

static size_t mark_count(const SearchSpace *space) {
    return space->ops.count + space->conditions.count + space->task.variable_count;
}

void stubborn_start(StubbornSet *set, StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    uint8_t *marks = TAKE_ARRAY(arena, uint8_t, mark_count(space));
    *set = (StubbornSet){.view = view,
                         .op_marks = marks,
                         .condition_marks = marks + space->ops.count,
                         .variable_marks = marks + space->ops.count + space->conditions.count,
                         .first_changes =
                             TAKE_ARRAY(arena, const Change *, space->task.variable_count),
                         .members = TAKE_ARRAY(arena, uint32_t, space->ops.count + 1),
                         .steps = TAKE_ARRAY(arena, uint32_t, space->ops.count)};
}

ALWAYS_INLINE void include(StubbornSet *set, uint32_t op) {
    set->members[set->member_count] = op;
    set->member_count += !set->op_marks[op];
    set->op_marks[op] = true;
    set->view->result.work++;
}

/* Sets a mark, and returns whether it is new. */
static bool mark(uint8_t *marks, uint8_t bit) {
    bool is_new = !(*marks & bit);
    *marks |= bit;
    return is_new;
}

static void include_achievers(StubbornSet *set, uint32_t index) {
    if (!mark(&set->condition_marks[index], HAS_ACHIEVERS)) return;
    const Condition *condition = &set->view->space->conditions.items[index];
    for (uint32_t i = 0; i < condition->achiever_count; i++)
        include(set, condition->achievers[i].op);
}

static bool commute(const Change *a, const Change *b) {
    if (a->kind == CHANGE_SETS) return b->kind == CHANGE_SETS && a->code == b->code;
    return !a->slot->is_float && !((a->kind | b->kind) & (CHANGE_SETS | CHANGE_COMPUTES));
}

/* Includes the writers of a variable whose order with `change` matters; with NULL, all of them. */
static void include_conflicts(StubbornSet *set, uint32_t variable, const Change *change) {
    uint8_t *marks = &set->variable_marks[variable];
    if (*marks & HAS_WRITERS) return;
    if (change && mark(marks, HAS_CONFLICTS)) set->first_changes[variable] = change;
    else if (change && commute(change, set->first_changes[variable])) return;
    else change = NULL;
    if (!change) *marks |= HAS_WRITERS;
    for (const Change *other = set->view->space->slots[variable].changes; other;
         other = other->next) {
        if (!change || !commute(change, other)) include(set, other->op);
    }
}

/* A condition that is false now has to be set again before it is used, whatever `change` sets. */
static bool may_undo(const Change *change, const Condition *condition, bool is_true) {
    if (condition->kind == CONDITION_EVALUATED || change->kind == CHANGE_COMPUTES) return true;
    if (change->kind == CHANGE_SETS) return is_true && !condition_admits(condition, change->code);
    return condition->kind !=
           (change->kind == CHANGE_RAISES ? CONDITION_AT_LEAST : CONDITION_AT_MOST);
}

/* Includes every operator for which it matters whether it comes before or after `op`. */
static void include_disturbed(StubbornSet *set, const GroundOperator *op) {
    StateView *view = set->view;
    for (const IndexLink *read = op->reads; read; read = read->next)
        include_conflicts(set, read->index, NULL);
    for (const Change *change = op->changes; change < op->changes + op->change_count; change++) {
        uint32_t variable = change->effect->variable;
        if (!change->only_harms) include_conflicts(set, variable, change);
        if (change->slot->readers && mark(&set->variable_marks[variable], HAS_READERS)) {
            for (const IndexLink *link = change->slot->readers; link; link = link->next)
                include(set, link->index);
        }
        for (const IndexLink *link = change->slot->conditions; link; link = link->next) {
            const Condition *condition = &view->space->conditions.items[link->index];
            view->result.work += 2;
            if (!may_undo(change, condition, view->truth[link->index]) ||
                !mark(&set->condition_marks[link->index], HAS_CONSUMERS))
                continue;
            for (uint32_t i = 0; i < condition->consumer_count; i++)
                include(set, condition->consumers[i]);
        }
    }
}

/* The false need that adds least to the set, or CONDITION_ALWAYS if there is none. */
static uint32_t choose_obstacle(const StubbornSet *set, const GroundOperator *op) {
    uint32_t best = CONDITION_ALWAYS, fewest = UINT32_MAX;
    for (uint32_t i = 0; i < op->need_count; i++) {
        uint32_t condition = op->needs[i];
        if (set->view->truth[condition]) continue;
        if (set->condition_marks[condition] & HAS_ACHIEVERS) return condition;
        uint32_t count = set->view->space->conditions.items[condition].achiever_count;
        if (count >= fewest) continue;
        best = condition;
        fewest = count;
    }
    return best;
}

static uint32_t list_stubborn(StubbornSet *set) {
    const SearchSpace *space = set->view->space;
    memset(set->op_marks, 0, mark_count(space));
    set->view->result.work += mark_count(space) / 32;
    set->member_count = 0;
    include_achievers(set, CONDITION_GOAL);
    uint32_t count = 0;
    for (uint32_t at = 0; at < set->member_count; at++) {
        const GroundOperator *op = &space->ops.items[set->members[at]];
        uint32_t obstacle = choose_obstacle(set, op);
        set->view->result.work += 2 + op->need_count;
        if (obstacle != CONDITION_ALWAYS) {
            include_achievers(set, obstacle);
            continue;
        }
        include_disturbed(set, op);
        if (view_has_use_for(set->view, op)) set->steps[count++] = set->members[at];
    }
    return count;
}

uint32_t stubborn_choose(StubbornSet *set) {
    if (++set->states > TRIAL_STATES) {
        bool pays = set->chosen * 100 <= set->possible * MOST_KEPT_PERCENT;
        return pays ? list_stubborn(set) : view_list_steps(set->view, set->steps);
    }
    if (set->states % SAMPLE_PERIOD) return list_stubborn(set);
    set->possible += view_list_steps(set->view, set->steps);
    uint32_t count = list_stubborn(set);
    set->chosen += count;
    return count;
}

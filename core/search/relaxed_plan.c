/* See relaxed_plan.h. */
#include "search/relaxed_plan.h"

#include "search/amounts.h"
#include "search/tuning.h"

#include <math.h>

#define UNREACHED UINT32_MAX

enum {
    MOST_LEVEL = 1 << 30,
    MOST_REPEATS = 1 << 20,
    DEEPEST_SUPPLY = 64,
    /* A free step weighs this much, and a step of average cost twice as much. */
    STEP_WEIGHT = 8
};

static uint32_t capped(double level) { return level < MOST_LEVEL ? (uint32_t)level : MOST_LEVEL; }

static void find_weights(RelaxedPlan *plan) {
    const SearchSpace *space = plan->view->space;
    double total = 0, priced = 0;
    for (size_t i = 0; i < space->ops.count; i++) {
        total += space->ops.items[i].cost;
        priced += space->ops.items[i].cost > 0;
    }
    double scale = total > 0 ? STEP_WEIGHT * priced / total : 0;
    for (size_t i = 0; i < space->ops.count; i++) {
        const GroundOperator *op = &space->ops.items[i];
        plan->weights[i] = op->action ? capped(STEP_WEIGHT + 0.5 + op->cost * scale) : 0;
        plan->fresh_ops[i] = (AdditiveOperator){0, op->need_count};
    }
}

void relaxed_plan_start(RelaxedPlan *plan, StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    size_t op_count = space->ops.count, give_count = 0;
    for (size_t i = 0; i < op_count; i++) give_count += space->ops.items[i].give_count;
    *plan = (RelaxedPlan){view,
                          TAKE_ARRAY(arena, AdditiveOperator, op_count),
                          TAKE_ARRAY(arena, AdditiveOperator, op_count),
                          TAKE_ARRAY(arena, AdditiveCondition, space->conditions.count),
                          TAKE_ARRAY(arena, uint32_t, op_count),
                          open_list_in(arena, give_count),
                          .steps = TAKE_ARRAY(arena, uint32_t, op_count),
                          .counts = NEW_ARRAY(arena, double, op_count)};
    find_weights(plan);
    view->result.work += 4 * op_count;
    if (!space->adding_changes) return;
    Stock *stocks = TAKE_ARRAY(arena, Stock, space->task.variable_count);
    plan->used_stocks = TAKE_ARRAY(arena, uint32_t, space->kept.count);
    for (size_t i = 0; i < space->kept.count; i++) {
        uint32_t variable = space->kept.items[i];
        const StateSlot *slot = &space->slots[variable];
        bool is_used_up = slot_is_amount(slot) && slot->change_kinds & CHANGE_LOWERS;
        stocks[variable] = (Stock){is_used_up ? least_reachable(view, variable, 1) : -INFINITY};
        if (stocks[variable].least > -INFINITY) plan->stocks = stocks;
    }
}

/* ---- The additive heuristic ---- */

/* How often an operator is taken for its `nth` given condition, which is false. 0 if that never
 * helps. */
static uint32_t repeats_for(const StateView *view, const GroundOperator *op, uint32_t nth) {
    const Change *change = gradual_change(op, nth);
    if (!change) return 1;
    double repeats = repeats_needed(view, &view->space->conditions.items[op->gives[nth]], change);
    return repeats == INFINITY      ? 0
           : repeats < MOST_REPEATS ? (uint32_t)ceil(repeats)
                                    : MOST_REPEATS;
}

ALWAYS_INLINE void reach_operator(RelaxedPlan *plan, uint32_t index) {
    const GroundOperator *op = &plan->view->space->ops.items[index];
    uint64_t needs = plan->ops[index].level, weight = plan->weights[index];
    for (uint32_t i = 0; i < op->give_count; i++) {
        AdditiveCondition *given = &plan->conditions[op->gives[i]];
        if (needs + weight >= given->level) continue;
        uint32_t repeats = repeats_for(plan->view, op, i);
        uint64_t level = needs + weight * repeats;
        if (level > MOST_LEVEL) level = MOST_LEVEL;
        if (!repeats || level >= given->level) continue;
        *given = (AdditiveCondition){(uint32_t)level, index, repeats};
        open_push(&plan->queue, level, 0, op->gives[i]);
        plan->view->result.work += 10;
    }
    plan->view->result.work += 1 + op->give_count;
}

ALWAYS_INLINE void reach_consumers(RelaxedPlan *plan, uint32_t index, uint32_t level) {
    const Condition *condition = &plan->view->space->conditions.items[index];
    for (uint32_t i = 0, count = condition->consumer_count; i < count; i++) {
        AdditiveOperator *op = &plan->ops[condition->consumers[i]];
        op->level = op->level + level < MOST_LEVEL ? op->level + level : MOST_LEVEL;
        if (!--op->waiting) reach_operator(plan, condition->consumers[i]);
    }
    plan->view->result.work += condition->consumer_count;
}

static void find_levels(RelaxedPlan *plan) {
    StateView *view = plan->view;
    const SearchSpace *space = view->space;
    memcpy(plan->ops, plan->fresh_ops, space->ops.count * sizeof *plan->ops);
    plan->queue.used = 0;
    for (size_t i = 0; i < space->conditions.count; i++)
        plan->conditions[i] = (AdditiveCondition){view->truth[i] ? 0 : UNREACHED};
    for (uint32_t i = 0; i < space->conditions.count; i++) {
        if (view->truth[i]) reach_consumers(plan, i, 0);
    }
    view->result.work += space->ops.count / 4 + space->conditions.count;
    while (plan->queue.used) {
        uint64_t level = open_first_rank(&plan->queue);
        uint32_t index = open_pop(&plan->queue);
        /* A step that supplies a stock may be further away than the goal. */
        if (index == CONDITION_GOAL && !plan->stocks) return;
        if (level == plan->conditions[index].level) reach_consumers(plan, index, (uint32_t)level);
    }
}

/* ---- The plan ---- */

static Stock *use_stock(RelaxedPlan *plan, uint32_t variable) {
    Stock *stock = &plan->stocks[variable];
    if (stock->least == -INFINITY) return NULL;
    if (!stock->is_used) {
        stock->is_used = true;
        stock->surplus =
            view_number(plan->view, &plan->view->space->slots[variable]) - stock->least;
        plan->used_stocks[plan->used_stock_count++] = variable;
    }
    return stock;
}

/* Makes the plan take the operator at least `count` times. */
static void take(RelaxedPlan *plan, uint32_t index, double count) {
    const GroundOperator *op = &plan->view->space->ops.items[index];
    double added = (count < MOST_REPEATS ? count : MOST_REPEATS) - plan->counts[index];
    if (added <= 0) return;
    if (plan->counts[index] == 0) plan->steps[plan->step_count++] = index;
    plan->counts[index] += added;
    for (uint32_t i = 0; plan->stocks && i < op->change_count; i++) {
        Stock *stock = use_stock(plan, op->changes[i].effect->variable);
        if (stock)
            stock->surplus += added * most_added(plan->view, &op->changes[i], 1, stock->least);
    }
    plan->view->result.work += 4 + 2 * (uint64_t)op->change_count;
}

static bool uses_what_is_being_supplied(const RelaxedPlan *plan, const GroundOperator *op) {
    for (const Change *change = op->changes; change < op->changes + op->change_count; change++) {
        if (change->kind == CHANGE_LOWERS &&
            plan->stocks[change->effect->variable].is_being_supplied)
            return true;
    }
    return false;
}

/* Adds steps until the variable has no shortfall, and does the same for what those steps use up. */
static void supply(RelaxedPlan *plan, uint32_t variable, unsigned depth) {
    StateView *view = plan->view;
    Stock *stock = &plan->stocks[variable];
    if (!stock->is_used || stock->surplus > -1e-9 || depth > DEEPEST_SUPPLY || !plan->supplies_left)
        return;
    plan->supplies_left--;
    uint32_t chosen = UNREACHED;
    double least_level = INFINITY, its_repeats = 0;
    for (const Change *change = view->space->slots[variable].changes; change;
         change = change->next) {
        view->result.work += 2;
        if (change->kind == CHANGE_LOWERS || plan->ops[change->op].waiting) continue;
        double amount = most_added(view, change, 1, stock->least),
               repeats = ceil(-stock->surplus / amount);
        if (amount <= 0 || uses_what_is_being_supplied(plan, &view->space->ops.items[change->op]))
            continue;
        double level = ((double)plan->ops[change->op].level + plan->weights[change->op]) * repeats;
        if (level >= least_level) continue;
        chosen = change->op;
        least_level = level;
        its_repeats = repeats;
    }
    if (chosen == UNREACHED) return;
    take(plan, chosen, plan->counts[chosen] + its_repeats);
    const GroundOperator *op = &view->space->ops.items[chosen];
    stock->is_being_supplied = true;
    for (const Change *change = op->changes; change < op->changes + op->change_count; change++) {
        if (change->kind == CHANGE_LOWERS) supply(plan, change->effect->variable, depth + 1);
    }
    stock->is_being_supplied = false;
}

/* What the goal needs of a variable is not there for the steps to use. */
static void reserve_for_goal(RelaxedPlan *plan, const GroundOperator *goal) {
    for (uint32_t i = 0; i < goal->need_count; i++) {
        const Condition *need = &plan->view->space->conditions.items[goal->needs[i]];
        if (need->kind != CONDITION_AT_LEAST || plan->stocks[need->test.variable].is_used) continue;
        Stock *stock = use_stock(plan, need->test.variable);
        const StateSlot *slot = &plan->view->space->slots[need->test.variable];
        double needed = slot_number(slot, slot_decode(slot, need->low));
        if (stock && needed > stock->least) stock->surplus -= needed - stock->least;
    }
}

static void take_supporters(RelaxedPlan *plan, const GroundOperator *op) {
    for (uint32_t i = 0; i < op->need_count; i++) {
        AdditiveCondition *need = &plan->conditions[op->needs[i]];
        if (plan->view->truth[op->needs[i]] || need->is_planned) continue;
        need->is_planned = true;
        take(plan, need->supporter, need->repeats);
    }
    plan->view->result.work += 2 * (uint64_t)op->need_count;
}

uint32_t relaxed_plan_find(RelaxedPlan *plan) {
    const SearchSpace *space = plan->view->space;
    while (plan->step_count) plan->counts[plan->steps[--plan->step_count]] = 0;
    while (plan->used_stock_count)
        plan->stocks[plan->used_stocks[--plan->used_stock_count]].is_used = false;
    find_levels(plan);
    if (plan->conditions[CONDITION_GOAL].level == UNREACHED) return NO_RELAXED_PLAN;

    uint32_t goal = plan->conditions[CONDITION_GOAL].supporter;
    take(plan, goal, 1);
    if (plan->stocks) reserve_for_goal(plan, &space->ops.items[goal]);
    plan->supplies_left = 8 * (uint32_t)space->kept.count;
    for (uint32_t done = 0; done < plan->step_count;) {
        while (done < plan->step_count)
            take_supporters(plan, &space->ops.items[plan->steps[done++]]);
        for (uint32_t i = 0; i < plan->used_stock_count; i++) supply(plan, plan->used_stocks[i], 0);
    }
    double total = 0;
    for (uint32_t i = 0; i < plan->step_count; i++)
        total += plan->counts[plan->steps[i]] * plan->weights[plan->steps[i]];
    return capped(total);
}

void relaxed_plan_sort(RelaxedPlan *plan) {
    /* The queue has room, since each step of the plan gives a condition. */
    plan->queue.used = 0;
    for (uint32_t i = 0; i < plan->step_count; i++)
        open_push(&plan->queue, plan->ops[plan->steps[i]].level, 0, plan->steps[i]);
    for (uint32_t i = 0; i < plan->step_count; i++) plan->steps[i] = open_pop(&plan->queue);
    plan->view->result.work += 16 * (uint64_t)plan->step_count;
}

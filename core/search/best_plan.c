/* See best_plan.h. */
#include "search/best_plan.h"

#include <math.h>

/* Costs that differ by less than this fraction count as equal. */
#define COST_PRECISION 1e-12

void best_plan_start(BestPlan *best, StateView *view) {
    best->view = view;
    best->cost = best->cutoff = INFINITY;
    best->unit = 0;
    best->is_proved = false;
}

static void set_cutoff(BestPlan *best) {
    double equal = best->cost * (1 - COST_PRECISION), next = best->cost - best->unit * (1 - 1e-6);
    best->cutoff = best->cost == 0 ? -1 : next < equal ? next : equal;
}

void best_plan_find_unit(BestPlan *best) {
    /* Costs such as 0.25 and 0.1 are whole numbers of this many parts. */
    const double parts = 4000;
    const SearchSpace *space = best->view->space;
    uint64_t divisor = 0;
    best->view->result.work += 4 * space->ops.count;
    for (size_t i = space->task.goal_count; i < space->ops.count; i++) {
        const GroundOperator *op = &space->ops.items[i];
        double scaled = op->cost * parts, whole = floor(scaled + 0.5);
        if (op->action->evaluated_cost || !(scaled < 1e12) || fabs(scaled - whole) > whole * 1e-15)
            return;
        divisor = common_divisor(divisor, (uint64_t)whole);
    }
    best->unit = (double)divisor / parts;
    set_cutoff(best);
}

bool draft_advance(BestPlan *best, uint32_t op) {
    double cost = 0;
    if (view_find_goal(best->view) != NO_GOAL || !store_reserve(&best->draft, sizeof(SearchStep)) ||
        !view_advance(best->view, &best->view->space->ops.items[op], &cost))
        return false;
    *(SearchStep *)store_at(&best->draft, store_take(&best->draft, sizeof(SearchStep))) =
        (SearchStep){op, cost};
    return true;
}

double best_plan_offer_draft(BestPlan *best, uint32_t goal) {
    const SearchStep *steps = best->draft.bytes;
    size_t count = step_count_of(&best->draft);
    double cost = 0;
    for (size_t i = 0; i < count; i++) cost += steps[i].cost;
    if (cost > best->cost) return cost;
    BoundedStore earlier = best->steps;
    best->steps = best->draft;
    best->draft = earlier;
    best->cost = cost;
    best->goal = goal;
    set_cutoff(best);
    return cost;
}

bool best_plan_offer_path(BestPlan *best, const Frontier *frontier, const StateNode *last,
                          uint32_t goal) {
    size_t count = 0;
    for (const StateNode *node = last; node->parent != NOT_STORED;
         node = frontier_node(frontier, node->parent))
        count++;
    best->draft.used = 0;
    if (!store_reserve(&best->draft, count * sizeof(SearchStep))) return false;
    store_take(&best->draft, count * sizeof(SearchStep));
    SearchStep *steps = best->draft.bytes;
    for (const StateNode *node = last; count; node = frontier_node(frontier, node->parent))
        steps[--count] = (SearchStep){node->op, node->step_cost};
    best_plan_offer_draft(best, goal);
    return true;
}

static const GroundAction *action_of(const BestPlan *best, size_t op) {
    return best->view->space->ops.items[op].action;
}

/* As draft_advance, but from wherever the agent is now. An action with travel has one operator for
 * each place that it can start from, and those operators follow each other. */
static bool draft_same_action(BestPlan *best, uint32_t op) {
    const GroundAction *action = action_of(best, op);
    if (draft_advance(best, op)) return true;
    if (!action->cost_table) return false;
    while (action_of(best, op - 1) == action) op--;
    for (; op < best->view->space->ops.count && action_of(best, op) == action; op++) {
        if (draft_advance(best, op)) return true;
    }
    return false;
}

/* Tries the plan without one step, and without the later steps that then become impossible. This is
 * action elimination (Nakhost and Müller, 2010). */
static bool try_without(BestPlan *best, size_t left_out) {
    StateView *view = best->view;
    const SearchStep *steps = best->steps.bytes;
    size_t count = step_count_of(&best->steps);
    view_move_to(view, view->start);
    best->draft.used = 0;
    for (size_t i = 0; i < count; i++) {
        if (i != left_out) draft_same_action(best, steps[i].action);
    }
    uint32_t goal = view_find_goal(view);
    if (goal != NO_GOAL) best_plan_offer_draft(best, goal);
    return step_count_of(&best->steps) < count;
}

void best_plan_shorten(BestPlan *best, uint64_t most_work) {
    for (size_t i = 0; i < step_count_of(&best->steps) && best->view->result.work < most_work;) {
        const SearchStep *steps = best->steps.bytes;
        bool is_repeat = i > 0 && steps[i].action == steps[i - 1].action;
        if (is_repeat || !try_without(best, i)) i++;
    }
}

/* Tries the plan with step number `from` moved forward to the place `to`. */
static void try_earlier(BestPlan *best, size_t from, size_t to) {
    StateView *view = best->view;
    const SearchStep *steps = best->steps.bytes;
    view_move_to(view, view->start);
    best->draft.used = 0;
    for (size_t i = 0; i < step_count_of(&best->steps); i++) {
        size_t taken = i == to ? from : i - (i > to && i <= from);
        if (!draft_same_action(best, steps[taken].action)) break;
    }
    uint32_t goal = view_find_goal(view);
    if (goal != NO_GOAL) best_plan_offer_draft(best, goal);
}

void best_plan_group_repeats(BestPlan *best, uint64_t most_work) {
    for (size_t i = 0; i < step_count_of(&best->steps) && best->view->result.work < most_work;
         i++) {
        const SearchStep *steps = best->steps.bytes;
        size_t to = i;
        while (to && action_of(best, steps[to - 1].action) != action_of(best, steps[i].action))
            to--;
        best->view->result.work += i - to;
        if (to && to < i) try_earlier(best, i, to);
    }
}

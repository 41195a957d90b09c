/* See sequencing.h. */
#include "search/sequencing.h"

#include "search/amounts.h"

void reach_start(Reach *reach, StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    *reach = (Reach){view, TAKE_ARRAY(arena, uint32_t, space->ops.count),
                     TAKE_ARRAY(arena, double, space->conditions.count),
                     TAKE_ARRAY(arena, uint32_t, space->ops.count)};
}

static void reach_condition(Reach *reach, uint32_t index) {
    const Condition *condition = &reach->view->space->conditions.items[index];
    reach->progress[index] = 1;
    for (uint32_t i = 0; i < condition->consumer_count; i++) {
        if (!--reach->waiting[condition->consumers[i]])
            reach->ops[reach->count++] = condition->consumers[i];
    }
    reach->view->result.work += 1 + condition->consumer_count;
}

void reach_find(Reach *reach, const double *counts) {
    StateView *view = reach->view;
    const SearchSpace *space = view->space;
    view_load(view, view->words);
    reach->count = 0;
    for (size_t i = 0; i < space->ops.count; i++)
        reach->waiting[i] = space->ops.items[i].need_count;
    for (uint32_t i = 0; i < space->conditions.count; i++) {
        if (view->truth[i]) reach_condition(reach, i);
        else reach->progress[i] = 0;
    }
    view->result.work += space->ops.count;
    for (uint32_t at = 0; at < reach->count; at++) {
        const GroundOperator *op = &space->ops.items[reach->ops[at]];
        double count = counts[reach->ops[at]];
        for (uint32_t i = 0; count > 0 && i < op->give_count; i++) {
            double *progress = &reach->progress[op->gives[i]];
            const Change *change = gradual_change(op, i);
            view->result.work += 2;
            if (*progress == 1) continue;
            double share =
                change ? 1 / repeats_needed(view, &space->conditions.items[op->gives[i]], change)
                       : 1;
            if (share > 0) *progress += share * count;
            if (*progress > 1 - 1e-9) reach_condition(reach, op->gives[i]);
        }
    }
}

bool draft_in_rounds(BestPlan *best, const uint32_t *ops, uint32_t count, double *left,
                     uint64_t most_work) {
    for (size_t before = SIZE_MAX; before != best->draft.used;) {
        before = best->draft.used;
        for (uint32_t i = 0; i < count; i++) {
            bool is_goal = ops[i] < best->view->space->task.goal_count;
            while (!is_goal && left[ops[i]] > 0 && draft_advance(best, ops[i])) {
                left[ops[i]]--;
                if (best->view->result.work >= most_work) return false;
            }
        }
        best->view->result.work += count;
    }
    return true;
}

bool draft_evenly(BestPlan *best, const uint32_t *ops, uint32_t count, double *left,
                  const double *totals, uint64_t most_work) {
    StateView *view = best->view;
    while (view->result.work < most_work) {
        uint32_t chosen = 0;
        double largest = 0;
        for (uint32_t i = count; i-- > 0;) {
            double share = left[ops[i]] / totals[ops[i]];
            if (ops[i] < view->space->task.goal_count || share <= largest ||
                !view_meets_needs(view, &view->space->ops.items[ops[i]]))
                continue;
            chosen = ops[i];
            largest = share;
        }
        view->result.work += 2 * (uint64_t)count;
        if (largest == 0 || !draft_advance(best, chosen)) return true;
        left[chosen]--;
    }
    return false;
}

static bool keeps_all_in_reach(Reach *reach, const uint32_t *ops, uint32_t count,
                               const double *left) {
    reach_find(reach, left);
    for (uint32_t i = 0; i < count; i++) {
        if (left[ops[i]] > 0 && reach->waiting[ops[i]]) return false;
    }
    return true;
}

void draft_with_care(BestPlan *best, Reach *reach, const uint32_t *ops, uint32_t count,
                     double *left, uint64_t most_work) {
    StateView *view = best->view;
    for (uint32_t i = 0; i < count && view->result.work < most_work;) {
        uint32_t op = ops[i++];
        view->result.work++;
        if (op < view->space->task.goal_count || left[op] == 0 || !draft_advance(best, op))
            continue;
        left[op]--;
        if (keeps_all_in_reach(reach, ops, count, left)) {
            i = 0;
            continue;
        }
        left[op]++;
        best->draft.used -= sizeof(SearchStep);
        view_move_to(view, view->previous);
    }
}

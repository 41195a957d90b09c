/* Why there is no plan: the conditions that stay out of reach even if no step ever undoes anything.
 */
#include "search/state_view.h"
#include "search/sums.h"

typedef enum { OUT_OF_REACH, IN_REACH, LISTED } Standing;

/* False if `op` sets the variable to a value that still fails the condition. For example, `x = 5`
 * does not complete `x >= 10`. An operator that adds to the variable counts as completing it. */
static bool completes(const SearchSpace *space, const GroundOperator *op, uint32_t index) {
    const Condition *condition = &space->conditions.items[index];
    if (condition->kind != CONDITION_AT_LEAST && condition->kind != CONDITION_AT_MOST) return true;
    for (uint32_t i = 0; i < op->change_count; i++) {
        const Change *change = &op->changes[i];
        if (change->effect->variable == condition->test.variable && change->kind == CHANGE_SETS)
            return condition_admits(condition, change->code);
    }
    return true;
}

static void mark_reachable(const StateView *view, Arena *arena, uint8_t *standing,
                           uint32_t *queue) {
    const SearchSpace *space = view->space;
    uint32_t *met = NEW_ARRAY(arena, uint32_t, space->ops.count), count = 0;
    for (uint32_t i = 0; i < space->conditions.count; i++) {
        standing[i] = view->truth[i] ? IN_REACH : OUT_OF_REACH;
        if (view->truth[i]) queue[count++] = i;
    }
    for (uint32_t at = 0; at < count; at++) {
        const Condition *condition = &space->conditions.items[queue[at]];
        for (uint32_t i = 0; i < condition->consumer_count; i++) {
            const GroundOperator *op = &space->ops.items[condition->consumers[i]];
            if (++met[condition->consumers[i]] < op->need_count) continue;
            for (uint32_t j = 0; j < op->give_count; j++) {
                if (standing[op->gives[j]] || !completes(space, op, op->gives[j])) continue;
                standing[op->gives[j]] = IN_REACH;
                queue[count++] = op->gives[j];
            }
        }
    }
}

void view_explain(StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    uint8_t *standing = TAKE_ARRAY(arena, uint8_t, space->conditions.count);
    uint32_t *queue = TAKE_ARRAY(arena, uint32_t, space->conditions.count);
    mark_reachable(view, arena, standing, queue);
    view->result.work += 2 * (uint64_t)space->size;
    if (standing[CONDITION_GOAL] == IN_REACH) return;

    SearchNeed *needs = TAKE_ARRAY(arena, SearchNeed, space->conditions.count);
    uint32_t count = 1;
    queue[0] = CONDITION_GOAL;
    for (uint32_t at = 0; at < count; at++) {
        const Condition *condition = &space->conditions.items[queue[at]];
        for (uint32_t i = 0; i < condition->achiever_count; i++) {
            const GroundOperator *op = &space->ops.items[condition->achievers[i].op];
            for (uint32_t j = 0; j < op->need_count; j++) {
                if (standing[op->needs[j]] != OUT_OF_REACH) continue;
                const Condition *missing = &space->conditions.items[op->needs[j]];
                standing[op->needs[j]] = LISTED;
                needs[count - 1] = (SearchNeed){given_test(space, missing->test), at == 0,
                                                !missing->achiever_count};
                queue[count++] = op->needs[j];
            }
        }
    }
    view->result.needs = needs;
    view->result.need_count = count - 1;
}

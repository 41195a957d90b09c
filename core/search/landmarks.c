/* Computes the LM-cut heuristic. landmarks.h explains the terms and names the papers. */
#include "search/landmarks.h"

#include "search/amounts.h"
#include "search/tuning.h"

#include <math.h>

/* If a landmark takes at least this fraction of an operator's remaining cost, the rest is a
 * rounding error and becomes 0. */
#define NEARLY_ALL (1 - 1e-13)

typedef struct {
    double cost;
    uint32_t op;
} CostShare;

/* In any plan, the shares of the steps add up to at least `value`. */
typedef struct {
    double value;
    uint64_t signature; /* a bit for each operator, modulo 64 */
    uint32_t count;
    CostShare shares[];
} Landmark;

typedef struct {
    uint32_t count, landmarks[];
} LandmarkSet;

void landmarks_start(Landmarks *landmarks, StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    size_t op_count = space->ops.count, condition_count = space->conditions.count;
    landmarks->view = view;
    landmarks->ops = TAKE_ARRAY(arena, RelaxedOperator, op_count);
    landmarks->fresh_ops = TAKE_ARRAY(arena, RelaxedOperator, op_count);
    landmarks->conditions = TAKE_ARRAY(arena, RelaxedCondition, condition_count);
    landmarks->queue_mask = UINT32_MAX >> __builtin_clz((uint32_t)condition_count);
    landmarks->queue = TAKE_ARRAY(arena, uint32_t, landmarks->queue_mask + (size_t)1);
    landmarks->zone = TAKE_ARRAY(arena, uint32_t, condition_count);
    landmarks->cut = TAKE_ARRAY(arena, uint32_t, op_count);
    landmarks->repeats = NEW_ARRAY(arena, double, op_count);
    landmarks->held = TAKE_ARRAY(arena, uint32_t, 2 * op_count);
    for (size_t i = 0; i < op_count; i++) {
        const GroundOperator *op = &space->ops.items[i];
        landmarks->fresh_ops[i] = (RelaxedOperator){op->cost, op->need_count, 0};
    }
}

static bool mentions(const Landmark *landmark, uint32_t op) {
    if (!(landmark->signature >> op % 64 & 1)) return false;
    for (uint32_t i = 0; i < landmark->count; i++) {
        if (landmark->shares[i].op == op) return true;
    }
    return false;
}

ALWAYS_INLINE void hold(Landmarks *landmarks, uint32_t offset) {
    const Landmark *landmark = store_at(landmarks->store, offset);
    for (uint32_t i = 0; i < landmark->count; i++) {
        const CostShare *share = &landmark->shares[i];
        double *spare = &landmarks->ops[share->op].spare;
        *spare = share->cost >= *spare * NEARLY_ALL ? 0 : *spare - share->cost;
    }
    landmarks->held[landmarks->held_count++] = offset;
    landmarks->total += landmark->value;
    landmarks->view->result.work += 2 + landmark->count;
}

void landmarks_load(Landmarks *landmarks, uint32_t set, uint32_t without) {
    size_t op_count = landmarks->view->space->ops.count;
    memcpy(landmarks->ops, landmarks->fresh_ops, op_count * sizeof *landmarks->ops);
    landmarks->view->result.work += op_count / 4;
    landmarks->held_count = 0;
    landmarks->total = 0;
    if (set == NOT_STORED) return;
    const LandmarkSet *stored = store_at(landmarks->store, set);
    for (uint32_t i = 0; i < stored->count; i++) {
        if (!mentions(store_at(landmarks->store, stored->landmarks[i]), without))
            hold(landmarks, stored->landmarks[i]);
    }
}

/* Finds the most expensive need of a reached operator, and lowers the levels of the conditions that
 * the operator gives. */
ALWAYS_INLINE uint32_t relax(Landmarks *landmarks, const GroundOperator *op,
                             RelaxedOperator *relaxed) {
    RelaxedCondition *conditions = landmarks->conditions;
    uint32_t supporter = op->needs[0];
    double level = conditions[supporter].level;
    for (uint32_t i = 1; i < op->need_count; i++) {
        double other = conditions[op->needs[i]].level;
        supporter = other > level ? op->needs[i] : supporter;
        level = other > level ? other : level;
    }
    relaxed->supporter = supporter;
    level += relaxed->spare;
    for (uint32_t i = 0; i < op->give_count; i++) {
        RelaxedCondition *given = &conditions[op->gives[i]];
        if (level >= given->level) continue;
        given->level = level;
        landmarks->queue[landmarks->queue_tail & landmarks->queue_mask] = op->gives[i];
        landmarks->queue_tail += !given->is_queued;
        given->is_queued = true;
    }
    return op->need_count + op->give_count;
}

/* Brings the levels up to date, unless the goal turns out to be free. A plain queue may visit a
 * condition twice, and is still faster than a heap. */
static void propagate(Landmarks *landmarks) {
    const SearchSpace *space = landmarks->view->space;
    uint64_t work = 0;
    while (landmarks->queue_head != landmarks->queue_tail &&
           landmarks->conditions[CONDITION_GOAL].level) {
        uint32_t index = landmarks->queue[landmarks->queue_head++ & landmarks->queue_mask];
        const Condition *condition = &space->conditions.items[index];
        uint32_t is_new = !landmarks->conditions[index].is_seen, count = condition->consumer_count;
        landmarks->conditions[index].is_seen = true;
        landmarks->conditions[index].is_queued = false;
        work += 2 + count;
        for (uint32_t i = 0; i < count; i++) {
            RelaxedOperator *relaxed = &landmarks->ops[condition->consumers[i]];
            relaxed->waiting -= is_new;
            if (!relaxed->waiting && (is_new || relaxed->supporter == index))
                work += relax(landmarks, &space->ops.items[condition->consumers[i]], relaxed);
        }
    }
    landmarks->view->result.work += work;
}

static void explore(Landmarks *landmarks) {
    const uint8_t *truth = landmarks->view->truth;
    uint32_t condition_count = (uint32_t)landmarks->view->space->conditions.count, tail = 0;
    static const RelaxedCondition first[] = {[TRUTH_NO] = {.level = INFINITY},
                                             [TRUTH_YES] = {.is_queued = true},
                                             [TRUTH_BROKEN] = {.is_queued = true}};
    for (uint32_t i = 0; i < condition_count; i++) {
        landmarks->conditions[i] = first[truth[i]];
        landmarks->queue[tail] = i;
        tail += truth[i] != TRUTH_NO;
    }
    landmarks->queue_head = 0;
    landmarks->queue_tail = tail;
    landmarks->view->result.work += condition_count;
    propagate(landmarks);
}

/* Finds the goal zone: the conditions from which the goal can be reached at no cost. */
static uint32_t mark_zone(Landmarks *landmarks) {
    const Condition *conditions = landmarks->view->space->conditions.items;
    uint32_t count = 1;
    landmarks->zone[0] = CONDITION_GOAL;
    for (uint32_t at = 0; at < count; at++) {
        const Condition *condition = &conditions[landmarks->zone[at]];
        landmarks->view->result.work += 2 + 2 * (uint64_t)condition->achiever_count;
        for (uint32_t i = 0; i < condition->achiever_count; i++) {
            const RelaxedOperator *op = &landmarks->ops[condition->achievers[i].op];
            if (op->spare > 0 || op->waiting || landmarks->conditions[op->supporter].in_zone)
                continue;
            landmarks->conditions[op->supporter].in_zone = true;
            landmarks->zone[count++] = op->supporter;
        }
    }
    return count;
}

/* The operators that lead into the zone from outside. */
static uint32_t find_cut(Landmarks *landmarks) {
    const Condition *conditions = landmarks->view->space->conditions.items;
    uint32_t zone_count = mark_zone(landmarks), count = 0;
    for (uint32_t at = 0; at < zone_count; at++) {
        const Condition *condition = &conditions[landmarks->zone[at]];
        for (uint32_t i = 0; i < condition->achiever_count; i++) {
            const Achiever *achiever = &condition->achievers[i];
            const RelaxedOperator *op = &landmarks->ops[achiever->op];
            if (op->waiting || landmarks->conditions[op->supporter].in_zone) continue;
            double *known = &landmarks->repeats[achiever->op];
            double repeats = achiever->gradual
                                 ? repeats_needed(landmarks->view, condition, achiever->gradual)
                                 : 1;
            if (*known == 0) landmarks->cut[count++] = achiever->op;
            if (*known == 0 || repeats < *known) *known = repeats;
        }
    }
    for (uint32_t at = 0; at < zone_count; at++)
        landmarks->conditions[landmarks->zone[at]].in_zone = false;
    return count;
}

static bool add_landmark(Landmarks *landmarks) {
    uint32_t count = find_cut(landmarks);
    size_t size = sizeof(Landmark) + count * sizeof(CostShare);
    if (!store_reserve(landmarks->store, size)) return false;
    uint32_t offset = store_take(landmarks->store, size);
    Landmark *landmark = store_at(landmarks->store, offset);
    *landmark = (Landmark){.value = INFINITY, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t op = landmarks->cut[i];
        double value = landmarks->ops[op].spare * landmarks->repeats[op];
        if (value < landmark->value) landmark->value = value;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t op = landmarks->cut[i];
        landmark->shares[i] = (CostShare){landmark->value / landmarks->repeats[op], op};
        landmark->signature |= UINT64_C(1) << op % 64;
        landmarks->repeats[op] = 0;
    }
    hold(landmarks, offset);
    if (landmark->value == INFINITY) return true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t op = landmarks->cut[i];
        landmarks->view->result.work +=
            4 + relax(landmarks, &landmarks->view->space->ops.items[op], &landmarks->ops[op]);
    }
    propagate(landmarks);
    return true;
}

bool landmarks_complete(Landmarks *landmarks, uint32_t *set) {
    const StateView *view = landmarks->view;
    explore(landmarks);
    if (landmarks->conditions[CONDITION_GOAL].level == INFINITY) landmarks->total = INFINITY;
    /* Each cut uses up the cost of one operator, but inherited landmarks can accumulate. Fewer cuts
     * still give a lower bound, so their number and their work are limited. */
    uint64_t most_work = view->result.work + MOST_WORK_PER_STATE;
    while (landmarks->total < INFINITY && landmarks->conditions[CONDITION_GOAL].level > 0 &&
           landmarks->held_count < 2 * view->space->ops.count && view->result.work <= most_work) {
        if (view->result.work > view->options.budget || !add_landmark(landmarks)) return false;
    }
    if (landmarks->total == INFINITY) return true;
    size_t size = sizeof(LandmarkSet) + landmarks->held_count * sizeof(uint32_t);
    if (!store_reserve(landmarks->store, size + sizeof(uint32_t))) return false;
    *set = store_take(landmarks->store, size);
    LandmarkSet *stored = store_at(landmarks->store, *set);
    stored->count = landmarks->held_count;
    memcpy(stored->landmarks, landmarks->held, stored->count * sizeof(uint32_t));
    return true;
}

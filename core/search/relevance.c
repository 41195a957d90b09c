/* The first half of search_prepare. It works backwards from the goal, and keeps only the
 * conditions, operators and variables that can matter. */
#include "search/sums.h"
#include "search/tuning.h"

#include <float.h>
#include <math.h>

enum { INITIAL_CAPACITY = 24 };

typedef struct VariableWriter {
    const struct VariableWriter *next;
    uint64_t code;
    uint32_t action;
    uint8_t kind;
} VariableWriter;

/* A need that only says "not done yet". For example, `rest` needs `tired`, and sets it to false. If
 * that is the action's only useful effect, the search takes the action only while the need holds
 * anyway. So the need is dropped, and actions that only make the agent tired stay irrelevant. */
typedef struct {
    const GroundTest *test;
    uint32_t op;
} DroppedNeed;

typedef struct {
    SearchSpace *space;
    Arena *arena;
    uint64_t budget;
    const VariableWriter **writers; /* by variable */
    bool *is_wanted;                /* by action */
    uint32_t *wanted, wanted_count;
    VECTOR(uint32_t) needs; /* of the operator being made */
    VECTOR(DroppedNeed) dropped_needs;
} Relevance;

static void link_index(Arena *arena, const IndexLink **list, size_t index) {
    IndexLink *link = TAKE_ARRAY(arena, IndexLink, 1);
    *link = (IndexLink){*list, (uint32_t)index};
    *list = link;
}

/* The task's last variables are the sums. */
static void make_slots(SearchSpace *space, Arena *arena, Sums sums) {
    space->slots = NEW_ARRAY(arena, StateSlot, space->task.variable_count);
    for (uint32_t i = 0; i < space->task.variable_count; i++) {
        const GroundVariable *variable = &space->task.variables[i];
        StateSlot *slot = &space->slots[i];
        bool is_float = slot->is_float = variable->is_float;
        Cell lowest = is_float ? (Cell){.f = -DBL_MAX} : (Cell){.i = INT64_MIN};
        Cell highest = is_float ? (Cell){.f = DBL_MAX} : (Cell){.i = INT64_MAX};
        slot->base = key_of_cell(variable->has_min ? variable->min : lowest, is_float);
        slot->top = slot_encode(slot, variable->has_max ? variable->max : highest);
    }
    for (size_t i = 0; i < sums.count; i++)
        space->slots[space->task.variable_count - sums.count + i].sum = sums.items[i];
    space->work += space->task.variable_count * (uint64_t)WORK_PER_ITEM;
}

static void list_writers(Relevance *relevance) {
    SearchSpace *space = relevance->space;
    for (uint32_t i = space->task.action_count; i-- > 0;) {
        const GroundAction *action = &space->task.actions[i];
        VariableWriter *writer = TAKE_ARRAY(relevance->arena, VariableWriter, action->effect_count);
        for (uint32_t j = 0; j < action->effect_count; j++, writer++) {
            const GroundEffect *effect = &action->effects[j];
            StateSlot *slot = &space->slots[effect->variable];
            *writer = (VariableWriter){relevance->writers[effect->variable],
                                       slot_encode(slot, effect->value), i, change_kind(effect)};
            relevance->writers[effect->variable] = writer;
            slot->change_kinds |= writer->kind;
        }
        space->work += (1 + (uint64_t)action->effect_count) * WORK_PER_ITEM;
    }
}

static StateSlot *keep_variable(Relevance *relevance, uint32_t variable) {
    SearchSpace *space = relevance->space;
    StateSlot *slot = &space->slots[variable];
    if (slot->matters) return slot;
    space->kept.items[space->kept.count++] = variable;
    slot->matters = true;
    for (uint32_t i = 0; slot->sum && i < slot->sum->read_count; i++)
        space->slots[slot->sum->reads[i]].is_summed = true;
    return slot;
}

/* Marks as relevant the actions that help `condition` by changing `variable`. Without a condition,
 * marks all actions that change the variable. */
static void want_writers(Relevance *relevance, uint32_t variable, const Condition *condition) {
    const StateSlot *slot = keep_variable(relevance, variable);
    for (const VariableWriter *writer = relevance->writers[variable]; writer;
         writer = writer->next) {
        relevance->space->work++;
        if (relevance->is_wanted[writer->action]) continue;
        if (condition && !change_helps(slot, writer->kind, writer->code, condition)) continue;
        relevance->is_wanted[writer->action] = true;
        relevance->wanted[relevance->wanted_count++] = writer->action;
    }
}

static StateSlot *read_variable(Relevance *relevance, uint32_t variable) {
    StateSlot *slot = &relevance->space->slots[variable];
    if (!slot->is_read) want_writers(relevance, variable, NULL);
    slot->is_read = true;
    relevance->space->work += WORK_PER_ITEM;
    return slot;
}

static uint32_t evaluated_condition(Relevance *relevance, const EvaluatedTerm *evaluated) {
    SearchSpace *space = relevance->space;
    const IndexLink *link =
        evaluated->read_count ? space->slots[evaluated->reads[0]].conditions : NULL;
    for (; link; link = link->next, space->work++) {
        if (space->conditions.items[link->index].test.evaluated == evaluated) return link->index;
    }
    uint32_t index = (uint32_t)space->conditions.count;
    PUSH_IN(relevance->arena, space->conditions,
            (Condition){.kind = CONDITION_EVALUATED, .test.evaluated = evaluated});
    PUSH_IN(relevance->arena, space->evaluated_conditions, index);
    for (uint32_t i = 0; i < evaluated->read_count; i++)
        link_index(relevance->arena, &read_variable(relevance, evaluated->reads[i])->conditions,
                   index);
    space->has_evaluated_terms = true;
    return index;
}

static uint32_t simple_condition(Relevance *relevance, const GroundTest *test) {
    SearchSpace *space = relevance->space;
    StateSlot *slot = &space->slots[test->variable];
    RESERVE_IN(relevance->arena, space->conditions, 1);
    Condition *condition = &space->conditions.items[space->conditions.count];
    condition_from_test(condition, slot, test);
    if (condition->kind != CONDITION_NEVER && condition->low == 0 && condition->span == slot->top)
        return CONDITION_ALWAYS;
    for (const IndexLink *link = slot->conditions; link; link = link->next, space->work++) {
        const Condition *known = &space->conditions.items[link->index];
        if (known->kind == condition->kind && known->low == condition->low &&
            known->span == condition->span)
            return link->index;
    }
    condition->field = (BitField){0};
    condition->consumer_count = condition->achiever_count = 0;
    condition->stride = 0;
    slot->has_gap |= condition->kind == CONDITION_IS_NOT;
    if (condition->kind != CONDITION_NEVER) {
        link_index(relevance->arena, &slot->conditions, space->conditions.count);
        want_writers(relevance, test->variable, condition);
    }
    return (uint32_t)space->conditions.count++;
}

static void need_condition(Relevance *relevance, uint32_t condition) {
    relevance->space->work += WORK_PER_ITEM + relevance->needs.count;
    if (condition == CONDITION_ALWAYS) return;
    for (size_t i = 0; i < relevance->needs.count; i++) {
        if (relevance->needs.items[i] == condition) return;
    }
    PUSH_IN(relevance->arena, relevance->needs, condition);
}

static void need_test(Relevance *relevance, const GroundTest *test) {
    const StateSlot *slots = relevance->space->slots;
    if (relevance->space->work > relevance->budget) return;
    if (test->evaluated) {
        need_condition(relevance, evaluated_condition(relevance, test->evaluated));
    } else if (test->relation == RELATION_EQUAL &&
               slots[test->variable].change_kinds & (CHANGE_RAISES | CHANGE_LOWERS)) {
        /* Split == into >= and <=, so that each half has a direction and a distance. */
        GroundTest half = {test->variable, RELATION_AT_LEAST, test->value};
        need_condition(relevance, simple_condition(relevance, &half));
        half.relation = RELATION_AT_MOST;
        need_condition(relevance, simple_condition(relevance, &half));
    } else {
        need_condition(relevance, simple_condition(relevance, test));
    }
}

static void need_all(Relevance *relevance, GroundConjunction all, const GroundTest *except) {
    for (uint32_t i = 0; i < all.count; i++) {
        if (&all.tests[i] != except) need_test(relevance, &all.tests[i]);
    }
}

/* Gives `op` the needs gathered so far. */
static void take_needs(Relevance *relevance, GroundOperator *op) {
    if (!relevance->needs.count) PUSH_IN(relevance->arena, relevance->needs, CONDITION_ALWAYS);
    op->need_count = (uint32_t)relevance->needs.count;
    op->needs = TAKE_ARRAY(relevance->arena, uint32_t, op->need_count);
    for (uint32_t i = 0; i < op->need_count; i++) op->needs[i] = relevance->needs.items[i];
    relevance->needs.count = 0;
}

/* The action's only effect that helps a known condition. NULL if there are several. */
static const GroundEffect *only_useful_effect(SearchSpace *space, const GroundAction *action) {
    const GroundEffect *useful_effect = NULL;
    for (uint32_t i = 0; i < action->effect_count; i++) {
        const GroundEffect *effect = &action->effects[i];
        const StateSlot *slot = &space->slots[effect->variable];
        if (!slot_is_symbolic(slot)) return NULL;
        uint64_t code = slot_encode(slot, effect->value);
        const IndexLink *link = slot->conditions;
        for (; link && !condition_admits(&space->conditions.items[link->index], code);
             link = link->next)
            space->work++;
        space->work += 2;
        if (link && useful_effect) return NULL;
        if (link) useful_effect = effect;
    }
    return useful_effect;
}

static const GroundTest *droppable_need(SearchSpace *space, const GroundAction *action) {
    const GroundEffect *useful_effect = only_useful_effect(space, action);
    for (uint32_t i = 0; useful_effect && i < action->needs.count; i++) {
        const GroundTest *test = &action->needs.tests[i];
        if (test->evaluated || test->variable != useful_effect->variable) continue;
        const StateSlot *slot = &space->slots[test->variable];
        uint64_t tested = slot_encode(slot, test->value),
                 set = slot_encode(slot, useful_effect->value);
        if (test->relation == RELATION_UNEQUAL && tested == set) return test;
        if (test->relation == RELATION_EQUAL && slot->top == 1 && tested == (set ^ 1)) return test;
    }
    return NULL;
}

/* Restores the dropped need of each operator that turned out to have another useful effect. */
static bool restore_dropped_needs(Relevance *relevance) {
    SearchSpace *space = relevance->space;
    size_t kept = 0, count = relevance->dropped_needs.count;
    for (size_t i = 0; i < count; i++) {
        DroppedNeed dropped = relevance->dropped_needs.items[i];
        GroundOperator *op = &space->ops.items[dropped.op];
        if (only_useful_effect(space, op->action)) {
            relevance->dropped_needs.items[kept++] = dropped;
            continue;
        }
        for (uint32_t j = 0; j < op->need_count; j++) need_condition(relevance, op->needs[j]);
        need_test(relevance, dropped.test);
        take_needs(relevance, op);
    }
    relevance->dropped_needs.count = kept;
    return kept < count;
}

static GroundOperator *add_operator(Relevance *relevance, const GroundAction *action, double cost) {
    SearchSpace *space = relevance->space;
    PUSH_IN(relevance->arena, space->ops, (GroundOperator){.action = action, .cost = cost});
    GroundOperator *op = &space->ops.items[space->ops.count - 1];
    take_needs(relevance, op);
    return op;
}

static void add_read(Relevance *relevance, GroundOperator *op, uint32_t variable) {
    link_index(relevance->arena, &op->reads, variable);
    link_index(relevance->arena, &read_variable(relevance, variable)->readers,
               (size_t)(op - relevance->space->ops.items));
}

static void add_reads(Relevance *relevance, GroundOperator *op, const EvaluatedTerm *evaluated) {
    relevance->space->has_evaluated_terms = true;
    for (uint32_t i = 0; i < evaluated->read_count; i++)
        add_read(relevance, op, evaluated->reads[i]);
}

static void add_variant(Relevance *relevance, const GroundAction *action, double cost) {
    SearchSpace *space = relevance->space;
    if (!(cost >= 0)) space->negative = action;
    const GroundTest *dropped_test = droppable_need(space, action);
    if (dropped_test)
        PUSH_IN(relevance->arena, relevance->dropped_needs,
                (DroppedNeed){dropped_test, (uint32_t)space->ops.count});
    need_all(relevance, action->needs, dropped_test);
    for (uint32_t i = 0; i < action->effect_count; i++) {
        const GroundEffect *effect = &action->effects[i];
        GroundTest room;
        space->work += effect->adds ? WORK_PER_BISECTION : WORK_PER_ITEM;
        if (!effect->evaluated && effect_range_test(&space->task.variables[effect->variable],
                                                    &space->slots[effect->variable], effect, &room))
            need_test(relevance, &room);
    }
    GroundOperator *op = add_operator(relevance, action, cost);
    if (action->evaluated_cost) add_reads(relevance, op, action->evaluated_cost);
    /* Even an effect that nothing reads can make its step impossible. */
    for (uint32_t i = 0; i < action->effect_count; i++) {
        const GroundEffect *effect = &action->effects[i];
        if (!effect->evaluated) continue;
        add_reads(relevance, op, effect->evaluated);
        if (effect->adds) add_read(relevance, op, effect->variable);
        else keep_variable(relevance, effect->variable);
    }
}

/* An operator per entry of a cost table lets the heuristic see each entry. */
static void add_action(Relevance *relevance, const GroundAction *action) {
    SearchSpace *space = relevance->space;
    if (!action->cost_table) {
        if (action->cost != INFINITY) add_variant(relevance, action, action->cost);
        return;
    }
    const StateSlot *slot = &space->slots[action->cost_variable];
    space->has_cost_tables = true;
    for (uint64_t code = 0; code <= slot->top && space->work++ <= relevance->budget; code++) {
        double cost = action->cost + action->cost_table[code];
        if (cost == INFINITY) continue;
        need_test(relevance,
                  &(GroundTest){action->cost_variable, RELATION_EQUAL, slot_decode(slot, code)});
        add_variant(relevance, action, cost);
    }
}

const SearchSpace *search_prepare(Arena *arena, const GroundTask *task, uint64_t budget) {
    SearchSpace *space = NEW(arena, SearchSpace);
    space->task = *task;
    Sums sums = sums_replace_tests(space, arena, budget);
    task = &space->task;
    space->kept.items = TAKE_ARRAY(arena, uint32_t, task->variable_count);
    RESERVE_IN(arena, space->conditions, INITIAL_CAPACITY + task->variable_count);
    RESERVE_IN(arena, space->ops, task->goal_count + task->action_count);
    for (; space->conditions.count < FIRST_TESTED_CONDITION; space->conditions.count++)
        space->conditions.items[space->conditions.count] =
            (Condition){.low = space->conditions.count == CONDITION_GOAL};
    Relevance relevance = {.space = space,
                           .arena = arena,
                           .budget = budget,
                           .writers =
                               NEW_ARRAY(arena, const VariableWriter *, task->variable_count),
                           .is_wanted = NEW_ARRAY(arena, bool, task->action_count),
                           .wanted = TAKE_ARRAY(arena, uint32_t, task->action_count)};
    RESERVE_IN(arena, relevance.needs, INITIAL_CAPACITY);
    make_slots(space, arena, sums);
    list_writers(&relevance);
    for (uint32_t i = 0; i < task->goal_count; i++) {
        need_all(&relevance, task->goals[i], NULL);
        add_operator(&relevance, NULL, 0);
    }
    uint32_t done = 0;
    do {
        while (done < relevance.wanted_count && space->work <= budget)
            add_action(&relevance, &task->actions[relevance.wanted[done++]]);
    } while (space->work <= budget && restore_dropped_needs(&relevance));
    space_link(space, arena, budget);
    return space;
}

SearchSpaceCost search_space_cost(const SearchSpace *space) {
    enum {
        SEARCH_BYTES_PER_OPERATOR = 100,
        SEARCH_BYTES_PER_CONDITION = 50,
        SEARCH_BYTES_PER_LINK = 8
    };
    size_t per_link = 2 * sizeof(uint32_t) + sizeof(Achiever);
    return (SearchSpaceCost){
        space->is_complete, space->work,
        space->task.variable_count * sizeof(StateSlot) +
            space->conditions.capacity * sizeof(Condition) +
            space->ops.capacity * sizeof(GroundOperator) + space->size * per_link +
            space->effect_count * (sizeof(Change) + sizeof(VariableWriter)),
        space->ops.count * SEARCH_BYTES_PER_OPERATOR + (size_t)space->size * SEARCH_BYTES_PER_LINK +
            space->conditions.count * SEARCH_BYTES_PER_CONDITION};
}

bool search_reads(const SearchSpace *space, uint32_t variable) {
    return space->slots[variable].matters || space->slots[variable].is_summed;
}

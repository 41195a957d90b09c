/* The second half of search_prepare. It links operators with the conditions that they need and
 * give, and assigns each variable its bits in a packed state. */
#include "search/space.h"
#include "search/tuning.h"

static void list_changes(SearchSpace *space, Arena *arena, uint32_t index) {
    GroundOperator *op = &space->ops.items[index];
    Change *changes = TAKE_ARRAY(arena, Change, op->action->effect_count);
    op->changes = changes;
    space->effect_count += op->action->effect_count;
    for (uint32_t i = 0; i < op->action->effect_count; i++) {
        const GroundEffect *effect = &op->action->effects[i];
        StateSlot *slot = &space->slots[effect->variable];
        if (!slot->matters) continue;
        Change *change = &changes[op->change_count++];
        *change = (Change){slot,          effect,
                           slot->changes, slot_encode(slot, effect->value),
                           index,         change_kind(effect)};
        slot->changes = change;
        slot->change_kinds |= change->kind;
        space->adding_changes += effect->adds;
        space->setting_changes += !effect->adds;
        space->has_evaluated_amounts |= effect->adds && (effect->evaluated || slot->is_read);
    }
}

/* Whether a change to this variable is useful only when it makes a false condition true. */
static bool conditions_tell_all(const StateSlot *slot) {
    bool is_one_way = slot->change_kinds == CHANGE_RAISES || slot->change_kinds == CHANGE_LOWERS;
    return slot_is_symbolic(slot) || (is_one_way && !slot->has_gap && !slot->is_read);
}

static void note_stride(Condition *condition, const Change *change) {
    uint64_t amount = change->effect->value.bits;
    if (change->kind == CHANGE_LOWERS) amount = -amount;
    if (change->kind == CHANGE_SETS || change->slot->is_float) amount = 1;
    condition->stride = common_divisor(condition->stride, amount);
}

/* A condition that an operator may make true. */
typedef struct {
    uint32_t condition;
    uint32_t
        gradual; /* 1 plus the index of the change that only brings the condition nearer; or 0 */
} Achievement;

typedef VECTOR(Achievement) Achievements;

/* `achievements` is a buffer. The operator's `gives` is followed by each achievement's `gradual`,
 * for gradual_change.
 */
static void find_achievements(SearchSpace *space, Arena *arena, uint32_t index,
                              Achievements *achievements) {
    GroundOperator *op = &space->ops.items[index];
    achievements->count = 0;
    if (!op->action) PUSH_IN(arena, *achievements, (Achievement){CONDITION_GOAL, 0});
    for (uint32_t i = 0; i < op->change_count; i++) {
        Change *change = &op->changes[i];
        change->only_harms = slot_is_symbolic(change->slot);
        op->may_accumulate |= !conditions_tell_all(change->slot);
        for (const IndexLink *link = change->slot->conditions; link;
             link = link->next, space->work++) {
            Condition *condition = &space->conditions.items[link->index];
            ConditionHelp help = change_helps(change->slot, change->kind, change->code, condition);
            if (help == HELPS_NOT) continue;
            change->only_harms = false;
            if (help == HELPS_GRADUALLY) note_stride(condition, change);
            PUSH_IN(arena, *achievements,
                    (Achievement){link->index, help == HELPS_GRADUALLY ? i + 1 : 0});
        }
    }
    op->give_count = (uint32_t)achievements->count;
    uint32_t *gives = TAKE_ARRAY(arena, uint32_t, 2 * achievements->count);
    for (uint32_t i = 0; i < op->give_count; i++) {
        gives[i] = achievements->items[i].condition;
        gives[achievements->count + i] = achievements->items[i].gradual;
        space->conditions.items[gives[i]].achiever_count++;
    }
    op->gives = gives;
    for (uint32_t i = 0; i < op->need_count; i++)
        space->conditions.items[op->needs[i]].consumer_count++;
    uint32_t size = 1 + op->need_count + op->give_count;
    space->size += size;
    space->work += (uint64_t)size * WORK_PER_LINK;
}

static void fill_conditions(SearchSpace *space, Arena *arena) {
    for (size_t i = 0; i < space->conditions.count; i++) {
        Condition *condition = &space->conditions.items[i];
        condition->consumers = TAKE_ARRAY(arena, uint32_t, condition->consumer_count);
        condition->achievers = TAKE_ARRAY(arena, Achiever, condition->achiever_count);
        condition->consumer_count = condition->achiever_count = 0;
        if (condition->kind != CONDITION_NEVER && condition->kind != CONDITION_EVALUATED)
            condition->field = space->slots[condition->test.variable].field;
    }
    for (uint32_t i = 0; i < space->ops.count; i++) {
        const GroundOperator *op = &space->ops.items[i];
        for (uint32_t j = 0; j < op->give_count; j++) {
            Condition *condition = &space->conditions.items[op->gives[j]];
            condition->achievers[condition->achiever_count++] =
                (Achiever){i, gradual_change(op, j)};
        }
        for (uint32_t j = 0; j < op->need_count; j++) {
            Condition *condition = &space->conditions.items[op->needs[j]];
            condition->consumers[condition->consumer_count++] = i;
        }
    }
}

/* Adds words for the variables that change, or for those that don't. Narrow variables share a
 * word even when wide ones come between them. */
static void pack_variables(SearchSpace *space, bool changing) {
    uint32_t shared = space->word_count++, used = 0;
    for (size_t i = 0; i < space->kept.count; i++) {
        StateSlot *slot = &space->slots[space->kept.items[i]];
        if ((slot->changes != NULL) != changing) continue;
        uint32_t bits = 64 - (uint32_t)__builtin_clzll(slot->top | 1);
        uint64_t mask = UINT64_MAX >> (64 - bits);
        if (used + bits <= 64) {
            slot->field = (BitField){mask, shared, used};
            used += bits;
        } else {
            slot->field = (BitField){mask, space->word_count++, 0};
            if (bits >= used) continue;
            shared = slot->field.word;
            used = bits;
        }
    }
}

void space_link(SearchSpace *space, Arena *arena, uint64_t budget) {
    for (size_t i = 0; i < space->kept.count; i++)
        space->slots[space->kept.items[i]].change_kinds = 0; /* only kept operators count now */
    for (uint32_t i = space->task.goal_count; i < space->ops.count; i++)
        list_changes(space, arena, i);
    Achievements achievements = {0};
    RESERVE_IN(arena, achievements, space->conditions.count);
    for (uint32_t i = 0; i < space->ops.count && space->work <= budget; i++)
        find_achievements(space, arena, i, &achievements);
    if (space->work > budget) return;
    pack_variables(space, true);
    space->stored_words = space->word_count;
    pack_variables(space, false);
    fill_conditions(space, arena);
    space->is_complete = true;
}

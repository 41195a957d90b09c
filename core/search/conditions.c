/* Translates tests and effects from values into the codes of a packed state (space.h). */
#include "search/space.h"

uint8_t change_kind(const GroundEffect *effect) {
    if (effect->evaluated) return CHANGE_COMPUTES;
    if (!effect->adds) return CHANGE_SETS;
    return effect->value.bits >= SIGN_BIT ? CHANGE_LOWERS : CHANGE_RAISES;
}

static void admit_codes(Condition *condition, ConditionKind kind, uint64_t low, uint64_t high) {
    condition->kind = kind;
    condition->low = low;
    condition->span = high - low;
}

void condition_from_test(Condition *condition, const StateSlot *slot, const GroundTest *test) {
    uint64_t key = key_of_cell(test->value, slot->is_float), code = key - slot->base;
    bool is_below = key < slot->base, is_above = !is_below && code > slot->top;
    bool is_strict = test->relation == RELATION_LESS || test->relation == RELATION_GREATER;
    condition->test = *test;
    admit_codes(condition, CONDITION_NEVER, 1, 1); /* its field stays empty, and reads as 0 */
    switch (test->relation) {
    case RELATION_EQUAL:
        if (!is_below && !is_above) admit_codes(condition, CONDITION_IS, code, code);
        break;
    case RELATION_UNEQUAL:
        if (is_below || is_above) admit_codes(condition, CONDITION_AT_LEAST, 0, slot->top);
        else if (slot->top) admit_codes(condition, CONDITION_IS_NOT, code + 1, code - 1);
        break;
    case RELATION_LESS:
    case RELATION_AT_MOST:
        if (is_below || (is_strict && code == 0)) break;
        admit_codes(condition, CONDITION_AT_MOST, 0, is_above ? slot->top : code - is_strict);
        break;
    case RELATION_GREATER:
    case RELATION_AT_LEAST:
        if (is_above || (is_strict && key == slot->base + slot->top)) break;
        admit_codes(condition, CONDITION_AT_LEAST, is_below ? 0 : code + is_strict, slot->top);
        break;
    }
}

/* Whether adding `amount` to the value with this code stops short of the bound that it nears. */
static bool has_room(const StateSlot *slot, uint64_t code, Cell amount, bool lowers) {
    if (!slot->is_float) return lowers ? code >= -amount.bits : slot->top - code >= amount.bits;
    double sum = slot_decode(slot, code).f + amount.f;
    return lowers ? sum >= slot_decode(slot, 0).f : sum <= slot_decode(slot, slot->top).f;
}

bool effect_range_test(const GroundVariable *variable, const StateSlot *slot,
                       const GroundEffect *effect, GroundTest *test) {
    if (!effect->adds) {
        if (slot_encode(slot, effect->value) <= slot->top) return false;
        *test = (GroundTest){effect->variable, RELATION_EQUAL, effect->value};
        return true;
    }
    bool lowers = change_kind(effect) == CHANGE_LOWERS;
    if (!(lowers ? variable->has_min : variable->has_max)) return false;
    uint64_t fits = lowers ? slot->top : 0, fails = slot->top - fits;
    if (has_room(slot, fails, effect->value, lowers)) return false;
    if (!has_room(slot, fits, effect->value, lowers)) {
        *test = (GroundTest){effect->variable, lowers ? RELATION_GREATER : RELATION_LESS,
                             slot_decode(slot, fits)};
        return true;
    }
    /* Bisection finds the exact edge, however a sum of floats rounds. */
    for (uint64_t gap; (gap = lowers ? fits - fails : fails - fits) > 1;) {
        uint64_t middle = (lowers ? fails : fits) + gap / 2;
        if (has_room(slot, middle, effect->value, lowers)) fits = middle;
        else fails = middle;
    }
    *test = (GroundTest){effect->variable, lowers ? RELATION_AT_LEAST : RELATION_AT_MOST,
                         slot_decode(slot, fits)};
    return true;
}

/* The search space: a task in the form that the search uses. It has only the variables and actions
 * that can matter to the goal. Tests become Conditions, actions become GroundOperators, and a state
 * is packed into words. */
#ifndef THICKET_SEARCH_SPACE_H
#define THICKET_SEARCH_SPACE_H

#include "search/search.h"

#define SIGN_BIT (UINT64_C(1) << 63)

/* A key is an unsigned number that sorts like the int or float that it stands for. So the same
 * tests work for both types. */
static inline uint64_t key_of_cell(Cell value, bool is_float) {
    if (is_float && value.bits >= SIGN_BIT) return -value.bits; /* -0 gets the key of 0 */
    return value.bits ^ SIGN_BIT;
}

static inline Cell cell_of_key(uint64_t key, bool is_float) {
    return (Cell){.bits = is_float && key < SIGN_BIT ? -key : key ^ SIGN_BIT};
}

static inline uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Where a variable is in a packed state. The state holds the variable's code, which is its key
 * minus the lowest valid key. For example, an int in 10..13 takes two bits, and 12 has the code
 * 2. */
typedef struct {
    uint64_t mask;
    uint32_t word, shift;
} BitField;

static inline uint64_t bit_field_get(const BitField *field, const uint64_t *state) {
    return state[field->word] >> field->shift & field->mask;
}

static inline void bit_field_set(const BitField *field, uint64_t *state, uint64_t code) {
    uint64_t *word = &state[field->word];
    *word = (*word & ~(field->mask << field->shift)) | code << field->shift;
}

typedef struct IndexLink {
    const struct IndexLink *next;
    uint32_t index;
} IndexLink;

/* The kinds of Change. A variable's `change_kinds` is the set of the kinds of its changes. */
enum { CHANGE_SETS = 1, CHANGE_RAISES = 2, CHANGE_LOWERS = 4, CHANGE_COMPUTES = 8 };

typedef struct Change Change;

/* A variable of the task, with everything that reads or changes it. */
typedef struct {
    BitField field;
    uint64_t base, top;          /* the lowest valid key, and the highest valid code */
    const IndexLink *conditions; /* the conditions that depend on the variable */
    const IndexLink *readers;    /* operators whose effects or cost depend on it */
    const Change *changes;
    const EvaluatedTerm *sum; /* if the variable is a sum of others: see sums.h */
    uint8_t change_kinds;
    bool is_float, matters;
    bool is_read;   /* an evaluated term reads the variable */
    bool is_summed; /* it is a part of a sum that matters */
    bool has_gap;   /* it is tested with != */
} StateSlot;

static inline uint64_t slot_encode(const StateSlot *slot, Cell value) {
    return key_of_cell(value, slot->is_float) - slot->base;
}

static inline Cell slot_decode(const StateSlot *slot, uint64_t code) {
    return cell_of_key(code + slot->base, slot->is_float);
}

/* One effect of one operator on one variable. */
struct Change {
    const StateSlot *slot;
    const GroundEffect *effect;
    const Change *next; /* of the same variable */
    uint64_t code;      /* what it sets */
    uint32_t op;
    uint8_t kind;
    bool only_harms; /* any other value would be as good as the one that it sets */
};

typedef enum {
    CONDITION_NEVER,
    CONDITION_IS,
    CONDITION_IS_NOT,
    CONDITION_AT_LEAST,
    CONDITION_AT_MOST,
    CONDITION_EVALUATED
} ConditionKind;

/* An operator that may make a condition true, or bring it nearer. For example, `wood += 3` is a
 * gradual achiever of `wood >= 5`. */
typedef struct {
    uint32_t op;
    const Change *gradual; /* NULL if one step may be enough */
} Achiever;

/* A test, stored once however many operators need it. Unless it is evaluated, it holds for the
 * codes from `low` to `low + span`. That range may wrap around, which is how != is stored. */
typedef struct {
    BitField field;
    uint64_t low, span;
    uint32_t *consumers; /* operators that need it */
    Achiever *achievers;
    uint32_t consumer_count, achiever_count;
    uint64_t stride; /* divides every step towards it; 0 or 1 if nothing does */
    ConditionKind kind;
    GroundTest test;
} Condition;

static inline bool condition_admits(const Condition *condition, uint64_t code) {
    return code - condition->low <= condition->span;
}

/* Operators that need nothing need CONDITION_ALWAYS. Only the goal's operators give CONDITION_GOAL.
 */
enum { CONDITION_ALWAYS, CONDITION_GOAL, FIRST_TESTED_CONDITION };

/* An action with one entry of its cost table, or one of the goal's alternatives. */
typedef struct {
    uint32_t *needs, *gives; /* conditions */
    uint32_t need_count, give_count;
    Change *changes;
    uint32_t change_count;
    /* The operator can be useful even when all that it gives is already true. */
    bool may_accumulate;
    const GroundAction *action; /* NULL for the goal */
    const IndexLink *reads;     /* variables on which its effects or cost depend */
    double cost;                /* the least that it can be */
} GroundOperator;

/* The change with which `op` comes nearer to its `nth` given condition. NULL if one step may be
 * enough. */
static inline const Change *gradual_change(const GroundOperator *op, uint32_t nth) {
    uint32_t gradual = op->gives[op->give_count + nth];
    return gradual ? &op->changes[gradual - 1] : NULL;
}

struct SearchSpace {
    GroundTask task;         /* with a variable for each sum */
    const GroundTask *given; /* the task as it was given, if it has sums */
    StateSlot *slots;
    VECTOR(Condition) conditions;
    VECTOR(GroundOperator) ops; /* the goal's alternatives come first */
    VECTOR(uint32_t) kept;      /* the variables that matter */
    VECTOR(uint32_t) evaluated_conditions;
    /* Variables that never change come after the words that are stored for each state. */
    uint32_t stored_words, word_count;
    uint32_t size;       /* the number of operators, plus all their `needs` and `gives` */
    size_t effect_count; /* of all operators */
    size_t adding_changes,
        setting_changes; /* with += and with =. A variable that is added to is an amount. */
    bool has_evaluated_terms;
    bool has_evaluated_amounts; /* an evaluated term reads an amount, or gives what is added */
    bool has_cost_tables;
    bool is_complete;
    const GroundAction *negative; /* an action with a cost below 0 */
    uint64_t work;
};

uint8_t change_kind(const GroundEffect *effect);
/* `test` is simple. Its condition has only `kind`, `low`, `span` and `test` set. */
void condition_from_test(Condition *condition, const StateSlot *slot, const GroundTest *test);
/* The test that a constant `effect` stays in range. False if it needs none. */
bool effect_range_test(const GroundVariable *variable, const StateSlot *slot,
                       const GroundEffect *effect, GroundTest *test);

typedef enum { HELPS_NOT, HELPS_AT_ONCE, HELPS_GRADUALLY } ConditionHelp;

/* `kind` is a change's, and `code` is what it sets. */
static inline ConditionHelp change_helps(const StateSlot *slot, uint8_t kind, uint64_t code,
                                         const Condition *condition) {
    if (condition->kind == CONDITION_NEVER) return HELPS_NOT;
    if (condition->kind == CONDITION_EVALUATED || kind == CHANGE_COMPUTES) return HELPS_AT_ONCE;
    if (kind == CHANGE_SETS && condition_admits(condition, code)) return HELPS_AT_ONCE;
    if (condition->kind == CONDITION_IS_NOT) return kind == CHANGE_SETS ? HELPS_NOT : HELPS_AT_ONCE;
    if (condition->kind == CONDITION_IS) return HELPS_NOT;
    bool upwards = condition->kind == CONDITION_AT_LEAST;
    uint8_t towards = upwards ? CHANGE_RAISES : CHANGE_LOWERS;
    bool is_head_start =
        kind == CHANGE_SETS && (slot->change_kinds & towards) && code != (upwards ? 0 : slot->top);
    return kind == towards || is_head_start ? HELPS_GRADUALLY : HELPS_NOT;
}

/* Whether one value is as good as another as soon as it satisfies the same conditions. */
static inline bool slot_is_symbolic(const StateSlot *slot) {
    return slot->change_kinds == CHANGE_SETS && !slot->is_read;
}

/* Packs the variables and links conditions with operators, once both are chosen. */
void space_link(SearchSpace *space, Arena *arena, uint64_t budget);

#endif

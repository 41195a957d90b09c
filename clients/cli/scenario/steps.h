/* Scenarios once they are read: every name is resolved, and every value has its declared type. */
#ifndef THICKET_CLI_SCENARIO_STEPS_H
#define THICKET_CLI_SCENARIO_STEPS_H

#include <containers/names.h>
#include <thicket/symbols.h>

enum { VEC_AXES = 3 };

/* A map or an array that is built item by item in an arena. */
typedef VECTOR(thk_entry) MapBuilder;
typedef VECTOR(thk_value) ArrayBuilder;

static inline void map_put(Arena *arena, MapBuilder *map, const char *key, thk_value value) {
    PUSH_IN(arena, *map, thk_pair(key, value));
}

static inline thk_value map_value(MapBuilder map) { return thk_map(map.items, map.count); }
static inline thk_value array_value(ArrayBuilder array) {
    return thk_array(array.items, array.count);
}

/* An entity of a scenario. Ids count from 1, in the order of the declarations. */
typedef struct {
    const char *name;
    uint64_t id;
} NamedEntity;

/* An action, an event or a signal. */
typedef struct {
    const char *name;
    size_t count;
    const char **parameters;
    const thk_type **types;
    const thk_type *result; /* NULL if it gives none */
    bool is_event;
} Callable;

typedef struct {
    const Callable *callable;
    const thk_value **arguments; /* by parameter; NULL where it is left out */
} Pattern;

typedef enum { STARTS, CANCELS, AMENDS, RUNS, VERB_COUNT } Verb;
extern const char *const verb_words[VERB_COUNT];

typedef enum { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST, RELATION_COUNT } Relation;

typedef enum {
    STEP_CHANGE, /* these wait for the next tick */
    STEP_REMOVE,
    STEP_SEND,
    STEP_SUCCEED,
    STEP_FAIL,
    STEP_LENGTH, /* sets the length of a tick */
    STEP_TICK,
    STEP_WAIT,
    STEP_AT,
    STEP_EXPECT_NOTHING,
    STEP_EXPECT_COMMANDS,
    STEP_EXPECT_VALUE
} StepKind;

/* One step into a value: a key of a map, an index of a list, or the name of a record's member. */
typedef struct {
    const thk_type *whole;
    thk_value key;
} PartKey;

typedef struct {
    StepKind kind;
    thk_range range;
    const NamedEntity *entity; /* NULL for the world */
    const char *name;          /* of the value that is changed or expected */
    const thk_type *type;      /* of that value */
    thk_value value;           /* also a whole signal, or an action's answer */
    double amount;             /* of ticks or seconds */

    VECTOR(PartKey) keys; /* from the named value to the part of it that is expected */
    Relation relation;

    Verb verb;
    VECTOR(Pattern) patterns; /* a result has one */
    bool allows_others, is_never;
} Step;

typedef VECTOR(Step) Steps;
typedef VECTOR(const NamedEntity *) NamedEntities;

typedef struct {
    const char *title;
    thk_range range;
    Steps steps;
    NamedEntities entities;
} Scenario;

/* The names of a brain that a scenario can use. */
typedef struct {
    thk_brain *brain;
    Names actions, signals; /* of Callable; events are among the actions */
    Names own, globals;     /* of thk_type: an entity's values, and the world's */
    Names trees, tags;      /* of thk_symbol */
    Names enum_members;     /* from an enum's name to the Names of its members */
} Vocabulary;

typedef struct {
    Vocabulary words;
    uint64_t seed, planning_budget;
    Scenario setup; /* what comes before the first scenario, and is played before each */
    VECTOR(Scenario) scenarios;
} Suite;

/* The types of `tree` and of a tag, which are names that the language has no type for. */
extern const thk_type tree_name_type, tag_name_type;

/* The types of the values that statements take, such as a radius or a number of ticks. */
extern const thk_type int_value_type, float_value_type, string_value_type, vec_value_type,
    entity_value_type;

/* `symbols` are the brain's, and must outlive the vocabulary. */
void vocabulary_fill(Vocabulary *words, thk_brain *brain, const thk_symbols *symbols, Arena *arena);

#endif

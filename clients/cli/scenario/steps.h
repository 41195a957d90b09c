/* Scenarios once they are read: every name is resolved, and every value has its declared type. */
#ifndef THICKET_CLI_SCENARIO_STEPS_H
#define THICKET_CLI_SCENARIO_STEPS_H

#include "syntax/diagnostics.h"
#include "value/type.h"

/* An entity of a scenario. Ids count from 1, in the order of the declarations. */
typedef struct {
    const char *name;
    uint64_t id;
} Actor;

/* An action, an event or a signal. */
typedef struct {
    const char *name;
    size_t count;
    const char **parameters;
    const Type **types;
    const Type *result; /* NULL if it gives none */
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

typedef struct {
    StepKind kind;
    Site site;
    const Actor *actor; /* NULL for the world */
    const char *name;   /* of the value that is changed or expected */
    const Type *type;   /* of that value */
    thk_value value;    /* also a whole signal, or an action's answer */
    double amount;      /* of ticks or seconds */

    const Type *key_type; /* NULL unless one key of a map is expected */
    thk_value key;
    Relation relation;

    Verb verb;
    VECTOR(Pattern) patterns; /* a result has one */
    bool allows_others, is_never;
} Step;

typedef VECTOR(Step) Steps;
typedef VECTOR(const Actor *) Actors;

typedef struct {
    const char *title;
    Site site;
    Steps steps;
    Actors actors;
} Scenario;

/* What a brain lets a scenario name, beyond the brain's own tables. */
typedef struct {
    thk_brain *brain;
    Names actions, signals; /* of Callable; events are among the actions */
    Names own, globals;     /* of Type: an entity's values, and the world's */
    const Names *trees, *tags;
} Vocabulary;

typedef struct {
    Vocabulary words;
    uint64_t seed;
    Scenario opening; /* what comes before the first scenario, and is played before each */
    VECTOR(Scenario) scenarios;
} Suite;

/* The types of `tree` and of a tag, which are names that the language has no type for. */
extern const Type tree_name_type, tag_name_type;

void vocabulary_fill(Vocabulary *words, thk_brain *brain, Arena *arena);

#endif

/* What the parts of grounding share. reach.c finds the actions that can occur. ground.c spells each
 * one out, and ground_numbers.c does that for its expressions. */
#ifndef THICKET_CLI_PDDL_GROUNDER_H
#define THICKET_CLI_PDDL_GROUNDER_H

#include "pddl/reader.h"

/* A relation, a function or an action, applied to objects. */
struct PddlAtom {
    const PddlSchema *schema; /* of an action */
    Number number;            /* a function's value at the start */
    Fluent *fluent;           /* of a function, if an action changes its value */
    /* From 1, once it has one. A function's fact says whether it has a value. */
    uint32_t fact;
    bool initially; /* it is true, or has a value */
    bool is_joined; /* reach.c has begun to match needs with it */
    UT_hash_handle hh;
    const PddlWord *key[]; /* the head, then the arguments */
};

/* The atoms of one relation that have one object at one position. */
typedef struct PddlIndex {
    struct {
        const PddlWord *head, *object;
        uint32_t position;
    } key;
    VECTOR(PddlAtom *) atoms;
    UT_hash_handle hh;
} PddlIndex;

typedef struct {
    PddlReader *reader;
    Arena *arena; /* the task's */
    const PddlSchema *schema;
    const PddlWord *key[1 + PDDL_MAX_ARITY]; /* the action, then its arguments or NULL */
    VECTOR(PddlAtom *) reached;              /* the atoms of all relations, as they were found */
    Number cost_of_a_step;                   /* before its effects on the metric */
    uint64_t steps, parts;
    uint32_t declarations;
} Grounder;

/* ---- reach.c ---- */

/* Fills the reader's `atoms` and `instances`. */
void pddl_reach(Grounder *grounder);
/* The atom of a literal whose parameters are bound. If it is new, `adds` adds it. */
PddlAtom *pddl_atom(Grounder *grounder, const PddlLiteral *literal, bool adds);
/* Both fail once the problem is over its limit. */
void pddl_count_declaration(Grounder *grounder, const PddlForm *where);
void pddl_count_parts(Grounder *grounder, size_t count, const PddlForm *where);

/* ---- ground.c ---- */

/* The name of the atom in the brain. If `suffix` is NULL, one is added only where the name is
 * taken. */
const char *pddl_name(PddlReader *reader, const PddlAtom *atom, const char *suffix,
                      const PddlForm *where);
/* Gives the atom a fact if it has none. */
StripsLiteral pddl_literal(Grounder *grounder, PddlAtom *atom, bool value, const PddlForm *where);

/* ---- ground_numbers.c ---- */

/* Makes a fluent for each value that the bound action changes. */
void pddl_add_fluents(Grounder *grounder);
/* Gives the fluents their weights. All fluents must have been added. */
void pddl_ground_metric(Grounder *grounder);
/* Returns false if the comparison never holds. Otherwise adds what it needs to `all`. */
bool pddl_ground_comparison(Grounder *grounder, const PddlCondition *comparison,
                            StripsConditions *all);
/* Gives the bound action its changes and its cost, and the conditions for those to have values.
 * Returns false if the action is never possible. */
bool pddl_ground_changes(Grounder *grounder, StripsAction *action);

#endif

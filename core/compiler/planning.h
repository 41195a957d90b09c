/* The compiler's passes for the planner: they check roles and models, and build the domain. */
#ifndef THICKET_COMPILER_PLANNING_H
#define THICKET_COMPILER_PLANNING_H

#include "compiler/compiler.h"
#include "planner/domain/domain.h"

/* ---- check_plan.c ---- */

void check_roles(Compiler *compiler);
/* What a role's name means in an expression. */
const Expr *use_role(Compiler *compiler, Symbol *symbol, Site site);
/* Also adds the action's roles to its signature. NULL after an error. */
const Model *check_model(Compiler *compiler, Symbol *action);
bool check_travel(Compiler *compiler, Symbol *action);
/* Checks a goal, which may name roles and use `then`. */
bool check_goal(Compiler *compiler, const Scope *scope, const Term *term, Stages *stages);

/* ---- simulated_nodes.c ---- */

/* Prepares the nodes under `root` for simulation, and makes them look ahead to its end. Reports the
 * nodes that cannot be simulated, and then returns NULL. */
const SimulatedBody *prepare_look_ahead(Compiler *compiler, Node *root);
/* The same for a plan's step that expands. What cannot be simulated is trusted. */
void prepare_expansion(Compiler *compiler, Node *step, Model *model);

/* ---- lower.c ---- */

/* The context for splitting one schema's expressions into refs, tests and effects. An expression
 * that the planner cannot handle sets the schema's `obstacle`. */
typedef struct {
    Compiler *compiler;
    StepSchema *schema;
    const StepSchema *caller; /* whose arguments stand for its model's parameters; may be NULL */
} Lowering;

Alternatives lower_condition(const Lowering *lowering, const Expr *condition);
Operand lower_operand(const Lowering *lowering, const Expr *expr);
/* Marks the variable of an effect's target. Call it for all effects before anything is lowered. */
void lower_note_effect(const Expr *place);
/* Gives the schema an effect for each part of the target that the planner follows. A string has
 * none, and a record has one for each number in it. */
void lower_effect(const Lowering *lowering, const ModelEffect *source);
/* The ref for the location of an entity or a vec. `thing` is NULL for the agent. */
const Ref *lower_location(const Lowering *lowering, const Expr *thing);

/* ---- build_domain.c and build_problem.c ---- */

/* Makes compiler->domain, once every action has been declared. */
void domain_build(Compiler *compiler);
const Goal *domain_add_goal(Compiler *compiler, const Stages *stages, const StepSchema *caller);
/* Finds the steps that can help the goal. Reports an error and returns NULL if the planner cannot
 * use one of them. */
Problem *problem_make(Compiler *compiler, const Goal *goal);
/* Adds what its subproblems depend on, and returns every step that a plan for it may hold. */
StepSchemas problem_complete(Compiler *compiler, Problem *problem);

#endif

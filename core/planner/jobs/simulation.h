/* Simulates nodes, to find a way through them. A *way* is a choice of one child for each selector,
 * with which no node fails. For example, in
 *
 *     selector { sequence { pick  throw }  taunt }
 *
 * the first way is `pick`, `throw`. If `throw` needs stamina and there is none, it is `taunt`.
 *
 * The ways are tried depth first, in the order of the source. Expressions are evaluated through an
 * overlay (grounding/overlay.h), so the world never changes. A value may be unknown, such as an
 * action's answer, and a condition that reads it may then go either way.
 *
 * compiler/simulated_nodes.c prepares the nodes. `look_ahead` uses a simulation while its agent
 * thinks, and a job uses one for the steps that expand (check_bodies.c). */
#ifndef THICKET_PLANNER_JOBS_SIMULATION_H
#define THICKET_PLANNER_JOBS_SIMULATION_H

#include "planner/grounding/overlay.h"
#include "planner/jobs/job.h"
#include "program/node.h"
#include "state/change.h"

/* The most fuel of one simulation. The work of its searches counts as fuel too. */
enum { MOST_SIMULATION_FUEL = FUEL_PER_THINK / 2 };

typedef enum {
    WAY_FOUND,
    WAY_NONE,
    WAY_TOO_LONG,    /* the simulation has used up its fuel */
    WAY_NEEDS_SEARCH /* it has reached an `achieve`, and may not search */
} WayOutcome;

typedef enum {
    REFUSED_PLAINLY,   /* the node always fails here */
    REFUSED_CONDITION, /* `expr` is false */
    REFUSED_GUARD,     /* `expr` has become false while the node's child runs */
    REFUSED_VALUE,     /* `expr` has no value */
    REFUSED_CHANGE,    /* the target `expr` cannot take its new value */
    REFUSED_TIMER,
    REFUSED_SEARCH /* `text` is the reason */
} RefusalKind;

/* Why a way does not work. */
typedef struct {
    RefusalKind kind;
    const Node *node;
    const Expr *expr;
    const char *text;
} Refusal;

/* A list of steps in the form of `agent.inspect`, from the last to the first. */
typedef struct WayStep {
    const struct WayStep *earlier;
    thk_value step;
    double cost;
} WayStep;

/* What a way has led to so far. */
typedef struct {
    Overlay values;
    const WayStep *steps;
    bool is_all_unknown; /* a node may have written anything, so the rest of the way is trusted */
} WayState;

/* The caller sets the first group of members, and leaves the others zero. */
typedef struct {
    Facts *facts;       /* attached to the agent; it evaluates expressions */
    Arena *arena;       /* must not be the tick's temporaries */
    PlanJob **searcher; /* for `achieve`; it is created if it is NULL. NULL forbids searches. */
    size_t most_fuel;
    bool lists_steps; /* in the tick's results */

    size_t fuel;
    uint64_t search_work;
    const Node *first_search; /* the first `achieve` that was reached */
    size_t refusal_count;
    size_t unknown_count; /* of the conditions and other values that were unknown */
    Refusal first_refusal;

    /* The arguments of the action that is being simulated. */
    const Model *model;
    uint64_t unknown_arguments; /* one bit for each */
    Cell *argument_cells;
} Simulator;

/* ---- simulation.c ---- */

/* Looks for a way that begins by entering `start`, and ends with the success of `end`. That is
 * `start` or one of its ancestors. The nodes between the two must be running or being entered.
 * After WAY_FOUND, `state` is the state at the end. */
WayOutcome simulate_way(Simulator *simulator, const Node *start, const Node *end, WayState *state);
/* The same, from an action that is running. Its own needs are not tested. */
WayOutcome simulate_rest_of_way(Simulator *simulator, const Node *action, const Node *end,
                                WayState *state);

/* ---- simulated_steps.c ---- */

/* Where the simulation of a plan has ended with WAY_NONE. */
typedef struct {
    size_t step;      /* the index of a step that has a body */
    bool undoes_rest; /* that body has a way, but a later step or the goal fails after it */
} PlanStop;

/* Applies a plan's moves to `state`. It takes the first way through the body of each step that
 * expands. */
WayOutcome simulate_moves(Simulator *simulator, const PlanMoves *moves, WayState *state,
                          PlanStop *stop);

/* ---- simulated_search.c ---- */

/* Plans as the `achieve` would, from the simulated values. The result is SEARCH_RUNNING if the real
 * `achieve` may end differently. It is valid until the simulator searches again. */
Plan simulated_search(Simulator *simulator, const Overlay *values, const Node *achieve);

/* ---- simulated_values.c ---- */

typedef enum { VALUE_ABSENT, VALUE_KNOWN, VALUE_UNKNOWN } Knowledge;
typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } SimulatedTruth;

/* Notes why the way ends. Always returns false. */
bool simulator_refuse(Simulator *simulator, Refusal refusal);
/* Says why the first way does not work, such as "'throw' on line 3 needs stamina > 0". */
const char *simulator_reason(const Simulator *simulator, Arena *arena);

/* Whether the expression draws, or reads an unknown argument, or measures from an agent that may
 * have moved. */
bool simulated_is_unknowable(const Simulator *simulator, const Overlay *values, const Expr *expr);
/* An object in `out` lasts as long as the simulator's arena. */
Knowledge simulated_value(Simulator *simulator, const Overlay *values, const Expr *expr, Cell *out);
/* If the result is TRUTH_FALSE, `*culprit` is the part of an `and` that is false. */
SimulatedTruth simulated_test(Simulator *simulator, const Overlay *values, const Expr *condition,
                              const Expr **culprit);
/* Whether the schema's needs may hold. Its roles must be bound. */
bool simulated_needs_may_hold(Simulator *simulator, const Overlay *values,
                              const StepSchema *schema);

/* Makes the action's parameters and roles mean these expressions, as far as `count`. Returns the
 * first that has no value, or NULL. */
const Expr *simulated_bind(Simulator *simulator, const Overlay *values, const Model *model,
                           const Expr *const *arguments, size_t count);
/* The same with the values in the memory of the action's node. */
void simulated_bind_stored(Simulator *simulator, const Overlay *values, const Node *action);

/* Reads the variable of the agent, or of a node. Returns NULL if its value is unknown. */
const Cell *simulated_read(const Simulator *simulator, const Overlay *values,
                           const Variable *variable);
/* `value` is NULL to make the variable unknown, for every entity that has it. */
void simulated_write(Simulator *simulator, Overlay *values, const Variable *variable,
                     const Cell *value);
/* From here on, the agent's position and all distances are unknown. */
void simulated_move(Simulator *simulator, Overlay *values);
/* Does what `set`, `add` or `clear` does. Returns false if that fails. */
bool simulated_assign(Simulator *simulator, Overlay *values, const Node *node, ChangeKind kind);
/* Applies the effects of the action that is bound. `body` is what it has expanded into, or NULL.
 * Returns the target of an effect that is not possible, or NULL. */
const Expr *simulated_effects(Simulator *simulator, Overlay *values, const Node *body);

#endif

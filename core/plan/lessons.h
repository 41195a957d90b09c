/* What an outer search has learnt by planning its steps that expand. */
#ifndef THICKET_PLAN_LESSONS_H
#define THICKET_PLAN_LESSONS_H

#include "plan/facts.h"

/* As the outer search sees them. */
typedef VECTOR(State) States;

/* Of one step, with one choice of the entities that its own plan depends on. */
typedef struct {
    Move move;
    double cost; /* of its own plan; infinite if it is ruled out in every state */
    bool has_cost;
    States dead_ends, openings; /* where it has had no plan, and where it has had one */
    bool is_blind;              /* the outer search may not see all that decides that */
} Lesson;

typedef VECTOR(Lesson *) Lessons;

/* NULL if nothing is known of the move. */
Lesson *lesson_find(const Lessons *lessons, const Move *move);
Lesson *lesson_find_or_add(Arena *arena, Lessons *lessons, const Move *move);

/* Whether other steps of the problem can have a bearing on this one's own plan that its state
 * doesn't show: through their own plans, or the entities that they bind. */
bool has_hidden_bearing(const Problem *problem, const Schema *step);
/* Whether the fact tells a dead end from another state. */
bool lesson_heeds(const Lesson *lesson, const Fact *fact);
/* Whether the step may be taken in a state of the search. `heeded` has the fact of each of the
 * test's reads. */
bool lesson_allows(const Lesson *lesson, const Fact *const *heeded, const GroundOpaque *test,
                   const Cell *state);

#endif

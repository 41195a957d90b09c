/* `avoid_after_failure`: what an agent remembers of the entities with which a step has failed.
 *
 * A failure has a cause if the role's `until` was false when it happened. For example, bandits were
 * near. `until` lifts only such an avoidance. Any other lasts for its whole time. */
#ifndef THICKET_PLANNER_GROUNDING_AVOIDANCE_H
#define THICKET_PLANNER_GROUNDING_AVOIDANCE_H

#include "planner/grounding/facts.h"

typedef enum {
    AVOID_NOT,
    AVOID_IF_POSSIBLE, /* the entity is used only if nothing else gives a plan */
    AVOID_ALWAYS
} Avoidance;

/* Those of `roles` that have `avoid_after_failure`. */
RoleSet roles_that_avoid(const thk_brain *brain, RoleSet roles);
/* Records that the step has failed or was interrupted. All of the move's entities must exist. */
void move_note_failure(Facts *facts, const PlanMove *move);
/* How the agent treats the entity now. The role must be bound to that entity. */
Avoidance role_avoidance(Facts *facts, const PlanRole *role, Handle entity);
/* After a reload: applies the role's new duration to the entities in one agent's `avoided`. */
void role_follow_edit(Tick *tick, const PlanRole *old, const PlanRole *role, Cell *map);

#endif

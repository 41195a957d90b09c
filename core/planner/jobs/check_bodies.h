/* Checks that the bodies of a plan's steps have ways (simulation.h). */
#ifndef THICKET_PLANNER_JOBS_CHECK_BODIES_H
#define THICKET_PLANNER_JOBS_CHECK_BODIES_H

#include "planner/jobs/plan_driver.h"

/* Whether the plan was found, and has a step whose body can fail. */
bool has_body_to_check(const PlanJob *job, const Plan *plan);
/* Gives SEARCH_FOUND if the plan works with its bodies. With SEARCH_NONE, the result has the moves
 * before the step whose body is at fault. It has the reason why that body has no way, or none if
 * the body undoes the rest. The result is saved like that of a search, so every run of the driver
 * gets the same one. */
Plan check_bodies(PlanJob *job, const PlanAttempt *attempt, const PlanMoves *moves);

#endif

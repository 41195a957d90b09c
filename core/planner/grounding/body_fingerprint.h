/* Tells whether anything has changed that the simulation of a body reads (jobs/simulation.h). */
#ifndef THICKET_PLANNER_GROUNDING_BODY_FINGERPRINT_H
#define THICKET_PLANNER_GROUNDING_BODY_FINGERPRINT_H

#include "planner/domain/domain.h"
#include "state/tick.h"

/* Adds the agents' and the world's values that the body reads to `fingerprints`, which has an entry
 * for each lane. That leaves out what SimulatedBody.reads_world stands for. */
void fingerprint_body(Tick *tick, const SimulatedBody *body, Lanes lanes, uint64_t *fingerprints);
/* The same for the bodies of the problem's steps. */
void fingerprint_step_bodies(Tick *tick, const Problem *problem, Lanes lanes,
                             uint64_t *fingerprints);
/* Whether one of those bodies reads something that their fingerprint leaves out. */
bool step_bodies_read_world(const Tick *tick, const Problem *problem);

#endif

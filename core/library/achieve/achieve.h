/* What the parts of `achieve` share: achieve.c runs plans, agent_plan.c takes them on and drops
 * them, and plan_queue.c shares out the searching. Its children are a node for each action that its
 * plans may hold, and for travel. */
#ifndef THICKET_LIBRARY_ACHIEVE_ACHIEVE_H
#define THICKET_LIBRARY_ACHIEVE_ACHIEVE_H

#include "library/achieve/phases.h"
#include "planner/jobs/job.h"

/* How often an agent without a plan looks whether its roles and places have changed. */
#define TIME_BETWEEN_ROLE_CHECKS (FLICKS_PER_SECOND / 2)

/* An achieve's `data`. */
typedef struct {
    const Problem *problem;
    const Expr *condition; /* the goal, if it is plain */
    bool is_fast;
    uint64_t budget;
    StepSchemas schemas;          /* the steps and checkpoints that its plans may hold, by id */
    const StepSchema **by_name;   /* the same schemas, sorted by schemas_by_name */
    const Node **action_children; /* by the index of an action */
    const Node *travel_child;
} Achieve;

static inline const Achieve *achieve_data(const Node *node) { return node->data; }

extern const NodeType achieve_nodes[];

/* ---- compile.c and describe.c ---- */

/* Checks the goal, builds the problem, and adds the node's memory and children. */
bool achieve_link(NodeBuilder *builder);
/* The node's entry for `agent.inspect`, or nil if the node has nothing to report. */
thk_value achieve_describe(Tick *tick, const Node *node, unsigned lane);

/* ---- agent_plan.c ---- */

/* The workspace's own, emptied and attached to this agent. */
Facts *fresh_facts(Tick *tick, unsigned lane);

/* Fingerprints of the world as a search saw it. A search that failed is not repeated while they
 * stay the same. */
typedef struct {
    uint64_t plain, roles_and_places;
} WorldFingerprints;

/* What one turn of searching gave an agent. The plan's outcome is SEARCH_RUNNING if the search has
 * not ended. The other members are set only if it has ended without a plan. */
typedef struct {
    Plan plan;
    WorldFingerprints fingerprints;
    bool was_long;
} SearchTurn;

WorldFingerprints achieve_fingerprint_world(Tick *tick, const Node *node, unsigned lane);
void achieve_start_job(Tick *tick, const Node *node, unsigned lane, PlanJob *job,
                       bool may_be_saved);
/* Takes on the plan that a search has found, or notes why there is none. */
void achieve_take_result(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn);
/* A plan that a recheck finds is not kept, since the node isn't running. */
void achieve_end_recheck(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn);
/* NULL unless the node's plans may hold the schema of this name. */
const StepSchema *achieve_find_schema(const Node *node, SchemaName name);
/* While settling: takes the plan's claims, or drops the plan if one is taken. */
void achieve_claim(thk_world *world, Tick *tick, const Node *node, unsigned lane);
bool achieve_is_evicted(const Tick *tick, const Node *node, unsigned lane);
/* Releases its claims too. */
void achieve_drop_plan(Tick *tick, const Node *node, Lanes lanes);

static inline size_t achieve_move_count(const Tick *tick, const Node *node, unsigned lane) {
    return object_count(achieve_stored_moves(tick, node, lane));
}
PlanMove achieve_move(const Tick *tick, const Node *node, unsigned lane, size_t nth);
/* Fills in, by role, the entities of the steps that are left. Returns the lanes for which that
 * isn't the whole story: an entity has gone, or a role has several. */
Lanes achieve_remaining_bindings(Tick *tick, const Node *node, Lanes lanes, Values *bindings);

bool achieve_is_sound(const Tick *tick, const Node *node, unsigned lane);

/* Ends the claims of the block's agents on entities that have been removed. */
void achieve_release_removed(Tick *tick, const Node *node);

/* ---- plan_queue.c ---- */

/* Searches at once, if the agent's share of the tick is enough; otherwise asks for a place in the
 * line. With `is_recheck`, the search there only says whether it is worth trying again. */
void achieve_request_plan(Tick *tick, const Node *node, unsigned lane, bool is_recheck);
void achieve_settle(thk_world *world, Tick *tick, const Node *node, unsigned lane);

#endif

/* What the files of the `achieve` node share:
 * - achieve.c runs the node, through the phases in phases.h;
 * - compile.c compiles it, and describe.c reports on it;
 * - agent_plan.c stores an agent's plan and claims in the node's memory (node_memory.h);
 * - reload.c carries plans over to an edited brain;
 * - plan_queue.c divides each tick's search work among the agents, who share searches (searches.h).
 *
 * The node has one child for each action that its plans may use, and one for travel. */
#ifndef THICKET_LIBRARY_ACHIEVE_ACHIEVE_H
#define THICKET_LIBRARY_ACHIEVE_ACHIEVE_H

#include "library/achieve/phases.h"
#include "planner/jobs/job.h"
#include "reload/tree_edit.h"

/* How often an agent without a plan checks whether its roles and places have changed. */
#define TIME_BETWEEN_ROLE_CHECKS (FLICKS_PER_SECOND / 2)

/* The compiled data of one `achieve` node, which all agents share. */
typedef struct {
    const Problem *problem;
    const Expr *condition; /* the goal, if it is plain */
    bool is_fast;
    uint64_t budget;
    const KeyLayout *key_layout;  /* NULL if its agents cannot share searches */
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

/* Returns the workspace's Facts, emptied and attached to this agent. */
Facts *fresh_facts(Tick *tick, unsigned lane);

/* Fingerprints of the world as a search saw it. A search that failed is not repeated while they
 * stay the same. */
typedef struct {
    uint64_t plain, roles_and_places;
} WorldFingerprints;

/* What one turn of searching gave an agent. The plan's outcome is SEARCH_RUNNING if the search has
 * not ended. The next two members count only if it has ended without a plan. */
typedef struct {
    Plan plan;
    WorldFingerprints fingerprints;
    bool was_long;
    /* The plan was found for the very state that the agent is in, so it needs no check. Only a
     * search with a key can tell. */
    bool is_current;
    Object *packed_moves; /* of a shared plan, in place of the plan's own; otherwise NULL */
} SearchTurn;

WorldFingerprints achieve_fingerprint_world(Tick *tick, const Node *node, unsigned lane);
/* The moves as the node's memory holds them, without their entities. The list is temporary. */
Object *achieve_pack_moves(Arena *arena, const Node *node, const PlanMoves *moves);
PlanMove achieve_unpack_move(const Node *node, const Object *packed, size_t nth);
/* Stores the plan that a search has found, or the reason why there is none. */
void achieve_take_result(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn);
/* Leaves PHASE_RECHECKING. A plan that the search found is discarded, because the node is not
 * running. */
void achieve_end_recheck(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn);
/* NULL unless the node's plans may hold the schema of this name. */
const StepSchema *achieve_find_schema(const Node *node, SchemaName name);
/* While the tick settles: takes the plan's claims, or drops the plan if another agent holds one. */
void achieve_claim(thk_world *world, Tick *tick, const Node *node, unsigned lane);
/* Whether the agent has lost one of its plan's claims. */
bool achieve_is_evicted(const Tick *tick, const Node *node, unsigned lane);
/* Forgets the plans and requests of these lanes, and releases their claims. */
void achieve_drop_plan(Tick *tick, const Node *node, Lanes lanes);

static inline size_t achieve_move_count(const Tick *tick, const Node *node, unsigned lane) {
    return object_count(achieve_stored_moves(tick, node, lane));
}
PlanMove achieve_move(const Tick *tick, const Node *node, unsigned lane, size_t nth);
/* Fills `bindings`, by role, with the entities of the steps that are left. Returns the lanes for
 * which that is incomplete, because an entity has been removed or a role has several entities. */
Lanes achieve_remaining_bindings(Tick *tick, const Node *node, Lanes lanes, Values *bindings);

/* Whether the node's memory, as read from an image, is consistent. */
bool achieve_is_sound(const Tick *tick, const Node *node, unsigned lane);

/* Ends the claims of the block's agents on entities that have been removed. */
void achieve_release_removed(Tick *tick, const Node *node);

/* The index in Achieve.schemas of the plan's nth move. */
size_t achieve_move_schema(const Tick *tick, const Node *node, unsigned lane, size_t nth);
/* Gives the plan's moves the indexes in `new_indexes`, which the old indexes select. */
void achieve_renumber_moves(Tick *tick, const Node *node, unsigned lane,
                            const uint32_t *new_indexes);

/* ---- reload.c: the node's ReloadHooks ---- */

bool achieve_prepare_reload(NodeEdit *edit);
Lanes achieve_loses_plan(const Tick *tick, const NodeEdit *edit);
void achieve_count_rechecks(const Tick *tick, NodeEdit *edit, Converter *converter);
void achieve_apply_reload(Tick *tick, const NodeEdit *edit);

/* ---- plan_queue.c ---- */

/* Searches at once, if the agent's share of the tick is enough. Otherwise the agent asks to join
 * the plan queue. With `is_recheck`, the search in the queue only finds out whether a plan
 * exists. */
void achieve_request_plan(Tick *tick, const Node *node, unsigned lane, bool is_recheck);
/* Handles the agent's request for claims, or to join the queue. */
void achieve_settle(thk_world *world, Tick *tick, const Node *node, unsigned lane);

#endif

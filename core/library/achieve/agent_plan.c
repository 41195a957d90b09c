/* Stores an agent's plan and its claims in the memory of an `achieve` node, and reads them back. */
#include "library/achieve/achieve.h"
#include "search/tuning.h"
#include "state/claims.h"
#include "state/dependencies.h"

/* A move as the node's memory holds it, in the three floats of a vec. For example, (4, 0, 2.5) is
 * the schema Achieve.schemas[4], in no expansion, at a cost of 2.5. */
typedef struct {
    double schema_index, depth, cost;
} StoredMove;

static StoredMove stored_move_get(const Object *moves, size_t nth) {
    const Cell *vec = &moves->cells[nth * VEC_WIDTH];
    return (StoredMove){vec[0].f, vec[1].f, vec[2].f};
}

static void stored_move_set(Object *moves, size_t nth, StoredMove move) {
    cells_copy(&moves->cells[nth * VEC_WIDTH],
               (Cell[]){{.f = move.schema_index}, {.f = move.depth}, {.f = move.cost}}, VEC_WIDTH);
}

/* The two ints that achieve_claim_records has for each claim. */
enum { RECORD_ENTITY_ID, RECORD_EVICTIONS, CELLS_PER_RECORD };

Facts *fresh_facts(Tick *tick, unsigned lane) {
    keep_awake(tick, lane_bit(lane));
    if (!tick->planning->spare_facts) tick->planning->spare_facts = memory_zeroed(sizeof(Facts));
    if (facts_bytes(tick->planning->spare_facts) > MOST_KEPT_PLANNING_BYTES)
        facts_free(tick->planning->spare_facts);
    facts_reset(tick->planning->spare_facts, tick->world->brain);
    facts_attach(tick->planning->spare_facts, tick, lane);
    return tick->planning->spare_facts;
}

static void store(Tick *tick, const Node *node, AchieveCell cell, unsigned lane, Object *object) {
    value_store(tick->shared.heap, node->cells.items[cell]->type,
                node_value(tick, node, cell, lane), (Cell[MAX_WIDTH]){{.object = object}});
}

/* It takes none of the agent's fuel, because a tick that is replayed from its log may not take the
 * fingerprint. */
static uint64_t plain_fingerprint(Tick *tick, const Node *node, unsigned lane) {
    uint64_t fingerprints[LANE_COUNT];
    Lanes has_spent = tick->fuel.has_spent;
    size_t fuel = tick->fuel.left[lane];
    tick->fuel.has_spent &= ~lane_bit(lane);
    fingerprint_plain_facts(tick, achieve_data(node)->problem, lane_bit(lane), fingerprints);
    tick->fuel.has_spent = has_spent;
    tick->fuel.left[lane] = fuel;
    return fingerprints[lane];
}

WorldFingerprints achieve_fingerprint_world(Tick *tick, const Node *node, unsigned lane) {
    const Problem *problem = achieve_data(node)->problem;
    return (WorldFingerprints){plain_fingerprint(tick, node, lane) +
                                   *achieve_stage(tick, node, lane),
                               problem->has_roles_or_places
                                   ? fingerprint_roles_and_places(fresh_facts(tick, lane), problem)
                                   : 0};
}

static RoleSet claimed_roles(const thk_brain *brain, RoleSet roles) {
    FOR_EACH_LANE (role, roles) roles &= ~((RoleSet)!brain->roles.items[role]->is_claimed << role);
    return roles;
}

static size_t schema_index(const Node *node, const StepSchema *schema) {
    const StepSchemas *schemas = &achieve_data(node)->schemas;
    return (size_t)((const StepSchema **)bsearch(&schema, schemas->items, schemas->count,
                                                 sizeof schema, schemas_by_id) -
                    schemas->items);
}

const StepSchema *achieve_find_schema(const Node *node, SchemaName name) {
    const Achieve *achieve = node->data;
    const StepSchema *wanted = &(StepSchema){.name = name};
    const StepSchema **found =
        bsearch(&wanted, achieve->by_name, achieve->schemas.count, sizeof wanted, schemas_by_name);
    return found ? *found : NULL;
}

Object *achieve_pack_moves(Arena *arena, const Node *node, const PlanMoves *moves) {
    Object *packed = list_temporary(arena, &vec_type, moves->count);
    for (size_t i = 0; i < moves->count; i++) {
        const PlanMove *move = &moves->items[i];
        stored_move_set(
            packed, i,
            (StoredMove){(double)schema_index(node, move->schema), move->depth, move->cost});
    }
    return packed;
}

/* Returns whether the plan claims any of them. */
static bool store_bindings(Tick *tick, const Node *node, unsigned lane, const PlanMoves *moves) {
    bool has_claims = false;
    Object *bindings =
        list_temporary(tick->temporaries, &entity_type, moves->count * MAX_STEP_ROLES);
    for (size_t i = 0; i < moves->count; i++) {
        const PlanMove *move = &moves->items[i];
        for (size_t k = 0; k < MAX_STEP_ROLES; k++)
            bindings->cells[i * MAX_STEP_ROLES + k].entity =
                k < count_lanes(move->schema->roles)
                    ? entity_if_alive(tick->entities, move->bindings[k].entity)
                    : 0;
        has_claims |= claimed_roles(tick->world->brain, move->schema->roles) != 0;
    }
    store(tick, node, CELL_BINDINGS, lane, bindings);
    return has_claims;
}

static void store_moves(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn) {
    const PlanMoves *moves = &turn->plan.moves;
    store(tick, node, CELL_MOVES, lane,
          turn->packed_moves ? turn->packed_moves
                             : achieve_pack_moves(tick->temporaries, node, moves));
    bool has_claims =
        achieve_data(node)->problem->all_roles && store_bindings(tick, node, lane, moves);
    *achieve_next_move(tick, node, lane) = 0;
    achieve_set_flag(tick, node, ACHIEVE_HAS_PLAN, lane, true);
    achieve_set_flag(tick, node, ACHIEVE_ASKS, lane, has_claims);
    if (!turn->is_current) return;
    *achieve_checked_fingerprint(tick, node, lane) = plain_fingerprint(tick, node, lane);
    achieve_set_flag(tick, node, ACHIEVE_IS_CHECKED, lane, true);
}

void achieve_take_result(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn) {
    const Plan *plan = &turn->plan;
    store(tick, node, CELL_REASON, lane,
          plan->outcome == SEARCH_FOUND
              ? NULL
              : string_temporary(tick->temporaries, plan->reason, strlen(plan->reason)));
    if (plan->outcome == SEARCH_FOUND) {
        store_moves(tick, node, lane, turn);
        return;
    }
    achieve_set_flag(tick, node,
                     plan->outcome == SEARCH_ERROR ? ACHIEVE_HAS_ERROR : ACHIEVE_GAVE_UP, lane,
                     true);
    achieve_set_flag(tick, node, ACHIEVE_HAS_FAILED, lane, plan->outcome != SEARCH_ERROR);
    achieve_set_flag(tick, node, ACHIEVE_IS_UNPROVED, lane, plan->outcome == SEARCH_BUDGET);
    *achieve_failed_fingerprint(tick, node, lane) = turn->fingerprints.plain;
    *achieve_failed_roles_fingerprint(tick, node, lane) = turn->fingerprints.roles_and_places;
    *achieve_next_role_check(tick, node, lane) = tick->now + TIME_BETWEEN_ROLE_CHECKS;
}

void achieve_end_recheck(Tick *tick, const Node *node, unsigned lane, const SearchTurn *turn) {
    const Plan *plan = &turn->plan;
    achieve_set_flag(tick, node, ACHIEVE_RECHECKS, lane, false);
    if (plan->outcome == SEARCH_FOUND || plan->outcome == SEARCH_ERROR) return;
    achieve_take_result(tick, node, lane, turn);
    achieve_set_flag(tick, node, ACHIEVE_GAVE_UP, lane, false);
}

static const StepSchema *schema_of(const Node *node, StoredMove step) {
    return achieve_data(node)->schemas.items[(size_t)step.schema_index];
}

PlanMove achieve_unpack_move(const Node *node, const Object *packed, size_t nth) {
    StoredMove step = stored_move_get(packed, nth);
    return (PlanMove){schema_of(node, step), .cost = step.cost, .depth = (uint32_t)step.depth};
}

PlanMove achieve_move(const Tick *tick, const Node *node, unsigned lane, size_t nth) {
    PlanMove move = achieve_unpack_move(node, achieve_stored_moves(tick, node, lane), nth);
    for (size_t k = 0; k < count_lanes(move.schema->roles); k++) {
        Handle entity = entity_if_alive(
            tick->entities,
            achieve_stored_bindings(tick, node, lane)->cells[nth * MAX_STEP_ROLES + k].entity);
        move.bindings[k] = (Candidate){entity, tick->entities->ids[handle_slot(entity)]};
    }
    return move;
}

size_t achieve_move_schema(const Tick *tick, const Node *node, unsigned lane, size_t nth) {
    return (size_t)stored_move_get(achieve_stored_moves(tick, node, lane), nth).schema_index;
}

void achieve_renumber_moves(Tick *tick, const Node *node, unsigned lane,
                            const uint32_t *new_indexes) {
    size_t count = achieve_move_count(tick, node, lane);
    Object *steps = list_temporary(tick->temporaries, &vec_type, count);
    for (size_t i = 0; i < count; i++) {
        StoredMove move = stored_move_get(achieve_stored_moves(tick, node, lane), i);
        move.schema_index = new_indexes[(size_t)move.schema_index];
        stored_move_set(steps, i, move);
    }
    store(tick, node, CELL_MOVES, lane, steps);
    /* The problem may have gained its first role, or lost its last. */
    size_t bindings = achieve_data(node)->problem->all_roles ? count * MAX_STEP_ROLES : 0;
    if (bindings == object_count(achieve_stored_bindings(tick, node, lane))) return;
    Object *nobody = list_temporary(tick->temporaries, &entity_type, bindings);
    memset(nobody->cells, 0, bindings * sizeof(Cell));
    store(tick, node, CELL_BINDINGS, lane, nobody);
}

Lanes achieve_remaining_bindings(Tick *tick, const Node *node, Lanes lanes, Values *bindings) {
    Cell *entities[MAX_ROLES];
    FOR_EACH_LANE (role, achieve_data(node)->problem->all_roles) {
        entities[role] = TAKE_ARRAY(tick->temporaries, Cell, LANE_COUNT);
        bindings[role] = (Values){entities[role], 0};
    }
    Lanes ambiguous = 0;
    FOR_EACH_LANE (lane, lanes) {
        const Object *steps = achieve_stored_moves(tick, node, lane),
                     *stored = achieve_stored_bindings(tick, node, lane);
        for (size_t i = *achieve_next_move(tick, node, lane); i < steps->count; i++) {
            size_t next = i * MAX_STEP_ROLES;
            FOR_EACH_LANE (role, schema_of(node, stored_move_get(steps, i))->roles) {
                Handle entity = entity_if_alive(tick->entities, stored->cells[next++].entity);
                if (!entity ||
                    (has_lane(bindings[role].valid, lane) && entities[role][lane].entity != entity))
                    ambiguous |= lane_bit(lane);
                entities[role][lane].entity = entity;
                bindings[role].valid |= lane_bit(lane);
            }
        }
    }
    return ambiguous;
}

/* ---- Claims ---- */

static Claim whole_claim(const Tick *tick, Handle entity) {
    return (Claim){tick->world->brain->pools.items[0], entity, 1};
}

static size_t claim_count(const Tick *tick, const Node *node, unsigned lane) {
    return object_count(achieve_claimed_entities(tick, node, lane));
}

static Claim held_claim(const Tick *tick, const Node *node, unsigned lane, size_t nth) {
    const Cell *records = &achieve_claim_records(tick, node, lane)->cells[nth * CELLS_PER_RECORD];
    Claim claim = whole_claim(tick, achieve_claimed_entities(tick, node, lane)->cells[nth].entity);
    claim.id = records[RECORD_ENTITY_ID].bits;
    claim.evictions = records[RECORD_EVICTIONS].i;
    return claim;
}

static void store_claims(Tick *tick, const Node *node, unsigned lane, Claims held) {
    Object *entities = list_temporary(tick->temporaries, &entity_type, held.count);
    Object *records = list_temporary(tick->temporaries, &int_type, held.count * CELLS_PER_RECORD);
    for (size_t i = 0; i < held.count; i++) {
        entities->cells[i].entity = held.items[i].entity;
        records->cells[i * CELLS_PER_RECORD + RECORD_ENTITY_ID].bits = held.items[i].id;
        records->cells[i * CELLS_PER_RECORD + RECORD_EVICTIONS].i = held.items[i].evictions;
    }
    store(tick, node, CELL_CLAIMS, lane, entities);
    store(tick, node, CELL_CLAIM_RECORDS, lane, records);
}

void achieve_claim(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    Claims wanted = {0}, held = {0};
    achieve_set_flag(tick, node, ACHIEVE_ASKS, lane, false);
    for (size_t i = 0; i < achieve_move_count(tick, node, lane); i++) {
        PlanMove move = achieve_move(tick, node, lane, i);
        FOR_EACH_LANE (role, claimed_roles(tick->world->brain, move.schema->roles)) {
            Claim claim = whole_claim(tick, move_candidate(&move, role).entity);
            PUSH_IN(tick->temporaries, wanted, claim);
            if (claim_fits(tick->world, &claim)) continue;
            achieve_drop_plan(tick, node, lane_bit(lane));
            return;
        }
    }
    for (Claim *claim = wanted.items; claim && claim < wanted.items + wanted.count; claim++) {
        /* If the plan lists an entity twice, the second claim does not fit, because the agent holds
         * it. */
        if (!claim_fits(tick->world, claim)) continue;
        claim_grant(world, tick, tick_agent_id(tick, lane), claim);
        PUSH_IN(tick->temporaries, held, *claim);
    }
    store_claims(tick, node, lane, held);
}

static bool holds_removed(const Tick *tick, const Node *node, unsigned lane) {
    const Object *held = achieve_claimed_entities(tick, node, lane);
    for (size_t i = 0; i < object_count(held); i++) {
        if (!entity_if_alive(tick->entities, held->cells[i].entity)) return true;
    }
    return false;
}

void achieve_release_removed(Tick *tick, const Node *node) {
    FOR_EACH_LANE (lane, achieve_flagged(tick, node, ACHIEVE_HAS_PLAN)) {
        if (!holds_removed(tick, node, lane)) continue;
        Claims kept = {0};
        for (size_t i = 0; i < claim_count(tick, node, lane); i++) {
            Claim claim = held_claim(tick, node, lane, i);
            if (entity_if_alive(tick->entities, claim.entity))
                PUSH_IN(tick->temporaries, kept, claim);
            else claim_release(tick, lane, &claim);
        }
        store_claims(tick, node, lane, kept);
    }
}

bool achieve_is_evicted(const Tick *tick, const Node *node, unsigned lane) {
    for (size_t i = 0; i < claim_count(tick, node, lane); i++) {
        Claim claim = held_claim(tick, node, lane, i);
        if (claim_is_evicted(tick->world, &claim)) return true;
    }
    return false;
}

void achieve_drop_plan(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes & achieve_flagged(tick, node, ACHIEVE_HAS_PLAN)) {
        for (size_t i = 0; i < claim_count(tick, node, lane); i++) {
            Claim claim = held_claim(tick, node, lane, i);
            claim_release(tick, lane, &claim);
        }
        for (AchieveCell cell = CELL_MOVES; cell <= CELL_CLAIM_RECORDS; cell++)
            store(tick, node, cell, lane, NULL);
        /* An agent that waits for its next plan would otherwise show these in an image. */
        *achieve_next_move(tick, node, lane) = *achieve_checked_fingerprint(tick, node, lane) = 0;
    }
    for (size_t flag = ACHIEVE_HAS_PLAN; flag <= ACHIEVE_IS_AT_WAYPOINT; flag++)
        *node_flag(tick, node, flag) &= ~lanes;
}

/* ---- Checking memory that was read from an image ---- */

/* The rest of the plan must pass the goal's remaining checkpoints in order, and end with the last
 * one. */
static bool plan_is_sound(const Tick *tick, const Node *node, unsigned lane, bool is_busy) {
    const Achieve *achieve = node->data;
    const Object *steps = achieve_stored_moves(tick, node, lane);
    size_t count = object_count(steps), next = *achieve_next_move(tick, node, lane),
           stage = *achieve_stage(tick, node, lane);
    if (next >= count ||
        object_count(achieve_stored_bindings(tick, node, lane)) !=
            (achieve->problem->all_roles ? count * MAX_STEP_ROLES : 0) ||
        object_count(achieve_claim_records(tick, node, lane)) !=
            claim_count(tick, node, lane) * CELLS_PER_RECORD)
        return false;
    for (size_t i = 0; i < count; i++) {
        StoredMove step = stored_move_get(steps, i);
        if (!(step.schema_index >= 0 && step.schema_index < (double)achieve->schemas.count &&
              step.depth >= 0 && step.depth <= DEEPEST_EXPANSION))
            return false;
        bool is_step = schema_of(node, step)->model;
        if (i == next && is_busy && !is_step && !schema_of(node, step)->at) return false;
        stage += i >= next && !is_step && step.depth < 1;
    }
    return stage == achieve->problem->goal->stages.count;
}

bool achieve_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    if (!has_lane(running(tick, node), lane)) return true;
    bool is_busy = false;
    FOR_EACH_CHILD (child, node) is_busy |= has_lane(running(tick, child), lane);
    if (*achieve_stage(tick, node, lane) >= achieve_data(node)->problem->goal->stages.count)
        return false;
    if (achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane))
        return !achieve_has_flag(tick, node, ACHIEVE_WAITS, lane) &&
               plan_is_sound(tick, node, lane, is_busy);
    return !is_busy && !achieve_move_count(tick, node, lane) && !claim_count(tick, node, lane);
}

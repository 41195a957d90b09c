/* A plan in an agent's memory. */
#include "plan/achieve.h"
#include "world/claims.h"

enum { STEP_SCHEMA, STEP_DEPTH, STEP_COST };
enum { CLAIM_HANDLE, CLAIM_ID, CLAIM_EVICTIONS };

Facts *fresh_facts(Tick *tick, unsigned lane) {
    if (!tick->spare_facts) tick->spare_facts = memory_zeroed(sizeof(Facts));
    facts_reset(tick->spare_facts, tick->world->brain);
    facts_attach(tick->spare_facts, tick, lane);
    return tick->spare_facts;
}

static void store(Tick *tick, const Node *node, size_t cell, unsigned lane, Object *object) {
    value_store(&tick->world->heap, node->cells.items[cell]->type,
                node_value(tick, node, cell, lane), (Cell[MAX_WIDTH]){{.object = object}});
}

void achieve_note_world(Tick *tick, const Node *node, unsigned lane) {
    const Problem *problem = ((const Achieve *)node->data)->problem;
    uint64_t prints[LANE_COUNT];
    print_plain_facts(tick, problem, lane_bit(lane), prints);
    node_cells(tick, node, CELL_FAILED_PRINT)[lane].bits =
        prints[lane] + node_cells(tick, node, CELL_STAGE)[lane].bits;
    if (problem->has_things)
        node_cells(tick, node, CELL_FAILED_THINGS)[lane].bits =
            print_things(fresh_facts(tick, lane), problem);
}

void achieve_start_job(Tick *tick, const Node *node, unsigned lane, Job *job) {
    const Achieve *achieve = node->data;
    achieve_note(tick, node, ACHIEVE_HAS_FAILED, lane, false);
    JobOrder order = {achieve->problem, (uint32_t)node_cells(tick, node, CELL_STAGE)[lane].i,
                      achieve->is_fast, achieve->budget, JOB_MEMORY};
    job_start(job, tick->world->brain, &order);
}

static RoleSet claimed_roles(const thk_brain *brain, RoleSet roles) {
    FOR_EACH_LANE (role, roles) roles &= ~((RoleSet)!brain->roles.items[role]->is_claimed << role);
    return roles;
}

static void store_moves(Tick *tick, const Node *node, unsigned lane, const Moves *moves) {
    bool has_roles = ((const Achieve *)node->data)->problem->all_roles, has_claims = false;
    Object *steps = list_temporary(tick->temporaries, &vec_type, moves->count);
    Object *cast = list_temporary(tick->temporaries, &entity_type,
                                  has_roles ? moves->count * MAX_STEP_ROLES : 0);
    for (size_t i = 0; i < moves->count; i++) {
        const Move *move = &moves->items[i];
        cells_copy(&steps->cells[i * VEC_WIDTH],
                   (Cell[]){{.f = move->schema->id}, {.f = move->depth}, {.f = move->cost}},
                   VEC_WIDTH);
        for (size_t k = 0; has_roles && k < MAX_STEP_ROLES; k++)
            cast->cells[i * MAX_STEP_ROLES + k].entity =
                k < count_lanes(move->schema->roles) ? move->cast[k].entity : 0;
        has_claims |= claimed_roles(tick->world->brain, move->schema->roles) != 0;
    }
    store(tick, node, CELL_STEPS, lane, steps);
    store(tick, node, CELL_CAST, lane, cast);
    node_cells(tick, node, CELL_NEXT)[lane].i = 0;
    achieve_note(tick, node, ACHIEVE_HAS_PLAN, lane, true);
    achieve_note(tick, node, ACHIEVE_ASKS, lane, has_claims);
}

void achieve_adopt(Tick *tick, const Node *node, unsigned lane, const Plan *plan) {
    const char *reason = plan->outcome == SEARCH_FOUND ? "" : plan->reason;
    store(tick, node, CELL_REASON, lane,
          string_temporary(tick->temporaries, reason, strlen(reason)));
    if (plan->outcome == SEARCH_FOUND) {
        store_moves(tick, node, lane, &plan->moves);
        return;
    }
    achieve_note(tick, node, plan->outcome == SEARCH_ERROR ? ACHIEVE_HAS_ERROR : ACHIEVE_GAVE_UP,
                 lane, true);
    achieve_note(tick, node, ACHIEVE_HAS_FAILED, lane, plan->outcome != SEARCH_ERROR);
    node_cells(tick, node, CELL_NEXT_LOOK)[lane].i = tick->now + TIME_BETWEEN_LOOKS;
}

static const Schema *schema_of(const Tick *tick, const Cell *step) {
    return tick->world->brain->domain->schemas.items[(size_t)step[STEP_SCHEMA].f];
}

Move achieve_move(const Tick *tick, const Node *node, unsigned lane, size_t nth) {
    const Cell *step = &node_cells(tick, node, CELL_STEPS)[lane].object->cells[nth * VEC_WIDTH];
    Move move = {schema_of(tick, step), .cost = step[STEP_COST].f,
                 .depth = (uint32_t)step[STEP_DEPTH].f};
    for (size_t k = 0; k < count_lanes(move.schema->roles); k++) {
        Handle entity = entity_if_alive(
            tick->entities,
            node_cells(tick, node, CELL_CAST)[lane].object->cells[nth * MAX_STEP_ROLES + k].entity);
        move.cast[k] = (Candidate){entity, tick->entities->ids[handle_slot(entity)]};
    }
    return move;
}

Lanes achieve_cast(Tick *tick, const Node *node, Lanes lanes, Values *cast) {
    Cell *entities[MAX_ROLES];
    FOR_EACH_LANE (role, ((const Achieve *)node->data)->problem->all_roles) {
        entities[role] = TAKE_ARRAY(tick->temporaries, Cell, LANE_COUNT);
        cast[role] = (Values){entities[role], 0};
    }
    Lanes unsettled = 0;
    FOR_EACH_LANE (lane, lanes) {
        const Object *steps = node_cells(tick, node, CELL_STEPS)[lane].object,
                     *stored = node_cells(tick, node, CELL_CAST)[lane].object;
        for (size_t i = (size_t)node_cells(tick, node, CELL_NEXT)[lane].i; i < steps->count; i++) {
            size_t next = i * MAX_STEP_ROLES;
            FOR_EACH_LANE (role, schema_of(tick, &steps->cells[i * VEC_WIDTH])->roles) {
                Handle entity = entity_if_alive(tick->entities, stored->cells[next++].entity);
                if (!entity ||
                    (has_lane(cast[role].valid, lane) && entities[role][lane].entity != entity))
                    unsettled |= lane_bit(lane);
                entities[role][lane].entity = entity;
                cast[role].valid |= lane_bit(lane);
            }
        }
    }
    return unsettled;
}

/* ---- Claims ---- */

static Claim whole_claim(const Tick *tick, const Cell *held) {
    return (Claim){tick->world->brain->pools.items[0],
                   held[CLAIM_HANDLE].entity,
                   1,
                   0,
                   held[CLAIM_ID].bits,
                   held[CLAIM_EVICTIONS].i};
}

void achieve_claim(Tick *tick, const Node *node, unsigned lane) {
    size_t count = achieve_move_count(tick, node, lane);
    Object *claims = list_temporary(tick->temporaries, &vec_type, count * MAX_STEP_ROLES);
    claims->count = 0;
    achieve_note(tick, node, ACHIEVE_ASKS, lane, false);
    for (size_t i = 0; i < count; i++) {
        Move move = achieve_move(tick, node, lane, i);
        FOR_EACH_LANE (role, claimed_roles(tick->world->brain, move.schema->roles)) {
            Cell *held = &claims->cells[(size_t)claims->count++ * VEC_WIDTH];
            cells_copy(
                held,
                (Cell[VEC_WIDTH]){
                    {.entity =
                         move.cast[count_lanes(move.schema->roles & (lane_bit(role) - 1))].entity}},
                VEC_WIDTH);
            Claim claim = whole_claim(tick, held);
            if (claim_fits(tick->world, &claim)) continue;
            achieve_drop(tick, node, lane_bit(lane));
            return;
        }
    }
    /* An entity that is listed again no longer fits, and is held already. */
    uint32_t granted = 0;
    for (size_t i = 0; i < claims->count; i++) {
        Claim claim = whole_claim(tick, &claims->cells[i * VEC_WIDTH]);
        if (!claim_fits(tick->world, &claim)) continue;
        claim_grant(tick, tick_agent_id(tick, lane), &claim);
        cells_copy(&claims->cells[(size_t)granted++ * VEC_WIDTH],
                   (Cell[]){{.entity = claim.entity}, {.bits = claim.id}, {.i = claim.evictions}},
                   VEC_WIDTH);
    }
    claims->count = granted;
    store(tick, node, CELL_CLAIMS, lane, claims);
}

bool achieve_is_evicted(const Tick *tick, const Node *node, unsigned lane) {
    const Object *claims = node_cells(tick, node, CELL_CLAIMS)[lane].object;
    for (size_t i = 0; i < object_count(claims); i++) {
        Claim claim = whole_claim(tick, &claims->cells[i * VEC_WIDTH]);
        if (entity_if_alive(tick->entities, claim.entity) && claim_is_evicted(tick->world, &claim))
            return true;
    }
    return false;
}

void achieve_drop(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes & *node_flag(tick, node, ACHIEVE_HAS_PLAN)) {
        const Object *claims = node_cells(tick, node, CELL_CLAIMS)[lane].object;
        for (size_t i = 0; i < object_count(claims); i++) {
            Claim claim = whole_claim(tick, &claims->cells[i * VEC_WIDTH]);
            claim_release(tick, lane, &claim);
        }
        for (size_t cell = CELL_STEPS; cell <= CELL_CLAIMS; cell++)
            store(tick, node, cell, lane, NULL);
    }
    for (size_t flag = ACHIEVE_HAS_PLAN; flag <= ACHIEVE_HAS_LEFT; flag++)
        *node_flag(tick, node, flag) &= ~lanes;
}

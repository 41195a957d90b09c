/* A turn of a search is its outcome (LoggedOutcome), and then:
 * - for a plan: the number of moves, and for each its name (three numbers: SchemaName), its depth,
 *   its cost, and an entity for each of its roles;
 * - for any other end: the reason, whether the search was long, and the two fingerprints.
 * An entity is 0 if it has been removed, and otherwise 1 and its id.
 *
 * A leg is its status (LegStatus), and then the waypoint if it has one. */
#include "library/achieve/logged_results.h"

/* These numbers are stored, and never change. */
typedef enum {
    LOGGED_RUNNING = 0,
    LOGGED_FOUND = 1,
    LOGGED_NONE = 2,
    LOGGED_BUDGET = 3,
    LOGGED_ERROR = 4,
    LOGGED_CURRENT = 5 /* a plan with SearchTurn.is_current */
} LoggedOutcome;

static const SearchOutcome outcomes[] = {
    [LOGGED_RUNNING] = SEARCH_RUNNING, [LOGGED_FOUND] = SEARCH_FOUND,
    [LOGGED_NONE] = SEARCH_NONE,       [LOGGED_BUDGET] = SEARCH_BUDGET,
    [LOGGED_ERROR] = SEARCH_ERROR,     [LOGGED_CURRENT] = SEARCH_FOUND};

/* A recheck in the queue asks only whether there is a plan, so its moves are left out. */
static bool keeps_moves(const Tick *tick, LogKind kind, const Node *node, unsigned lane) {
    return kind == LOG_TRY || !achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane);
}

static void write_move(StreamWriter *writer, const Entities *entities, const PlanMove *move) {
    SchemaName name = move->schema->name;
    write_number(writer, name.action);
    write_number(writer, name.choice);
    write_number(writer, name.part);
    write_number(writer, move->depth);
    write_value(writer, &float_type, &(Cell){.f = move->cost});
    for (size_t i = 0; i < count_lanes(move->schema->roles); i++) {
        Handle entity = entity_if_alive(entities, move->bindings[i].entity);
        write_number(writer, entity != 0);
        if (entity) write_number(writer, entities->ids[handle_slot(entity)]);
    }
}

void write_turn(StreamWriter *writer, Tick *tick, const Node *node, const SearchTurn *turn,
                bool has_moves) {
    const Plan *plan = &turn->plan;
    size_t outcome = 0;
    while (outcomes[outcome] != plan->outcome) outcome++;
    write_number(writer, turn->is_current ? LOGGED_CURRENT : outcome);
    if (plan->outcome == SEARCH_RUNNING) return;
    if (plan->outcome == SEARCH_FOUND) {
        const Object *packed = turn->packed_moves;
        size_t count = !has_moves ? 0 : packed ? packed->count : plan->moves.count;
        write_number(writer, count);
        for (size_t i = 0; i < count; i++) {
            PlanMove move = packed ? achieve_unpack_move(node, packed, i) : plan->moves.items[i];
            write_move(writer, tick->entities, &move);
        }
        return;
    }
    write_text(writer, plan->reason);
    write_number(writer, turn->was_long);
    write_number(writer, turn->fingerprints.plain);
    write_number(writer, turn->fingerprints.roles_and_places);
}

void log_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, const SearchTurn *turn) {
    /* A search that goes on changes only one thing: the agent forgets its last failure. */
    bool changes_nothing = turn->plan.outcome == SEARCH_RUNNING &&
                           !achieve_has_flag(tick, node, ACHIEVE_HAS_FAILED, lane);
    if (changes_nothing && kind == LOG_QUEUE) return;
    write_turn(search_log_add(tick, kind, node, lane, changes_nothing), tick, node, turn,
               keeps_moves(tick, kind, node, lane));
}

static PlanMove read_move(StreamReader *reader, const Entities *entities, const Node *node) {
    SchemaName name = {(uint32_t)read_below(reader, UINT32_MAX)};
    name.choice = (uint32_t)read_below(reader, UINT32_MAX);
    name.part = (uint32_t)read_below(reader, UINT32_MAX);
    PlanMove move = {achieve_find_schema(node, name)};
    if (!move.schema) read_fail(reader, "the plan has an unknown step");
    move.depth = (uint32_t)read_below(reader, DEEPEST_EXPANSION + 1);
    Cell cost;
    read_value(reader, &float_type, &cost);
    move.cost = cost.f;
    for (size_t i = 0; move.schema && i < count_lanes(move.schema->roles); i++) {
        if (!read_below(reader, 2)) continue;
        uint64_t id = read_number(reader);
        uint32_t slot = entity_find(entities, id);
        if (slot) move.bindings[i] = (Candidate){entity_handle(entities, slot), id};
    }
    return move;
}

/* A plan must pass each stage of the goal that is left, and end with the last one. */
static PlanMoves read_moves(StreamReader *reader, const Entities *entities, const Node *node,
                            size_t stage) {
    const StepSchemas *stages = &achieve_data(node)->problem->goal->stages;
    PlanMoves moves = {0};
    for (size_t left = read_count(reader); left && !reader->problem; left--) {
        PlanMove move = read_move(reader, entities, node);
        if (reader->problem) break;
        bool is_checkpoint = !move.schema->model && !move.depth;
        if (stage >= stages->count || (is_checkpoint && move.schema != stages->items[stage]))
            read_fail(reader, "the plan is for another goal");
        stage += is_checkpoint;
        PUSH_IN(reader->arena, moves, move);
    }
    if (stage != stages->count) read_fail(reader, "the plan does not reach the goal");
    return moves;
}

SearchTurn read_whole_turn(StreamReader *reader, const Entities *entities, const Node *node,
                           size_t stage, bool has_moves) {
    size_t outcome = read_below(reader, COUNT_OF(outcomes));
    SearchTurn turn = {{outcomes[outcome]}, .is_current = outcome == LOGGED_CURRENT};
    Plan *plan = &turn.plan;
    if (plan->outcome == SEARCH_FOUND && has_moves)
        plan->moves = read_moves(reader, entities, node, stage);
    if (plan->outcome == SEARCH_FOUND || plan->outcome == SEARCH_RUNNING) return turn;
    thk_value reason = read_utf8(reader);
    plan->reason = scratch_text(reader->arena, reason.as.text, reason.count);
    turn.was_long = read_below(reader, 2);
    turn.fingerprints.plain = read_number(reader);
    turn.fingerprints.roles_and_places = read_number(reader);
    return turn;
}

bool read_turn(Tick *tick, LogKind kind, const Node *node, unsigned lane, StreamReader *content,
               SearchTurn *turn) {
    if (content->at == content->end) return false;
    *turn = read_whole_turn(content, tick->entities, node, *achieve_stage(tick, node, lane),
                            keeps_moves(tick, kind, node, lane));
    return !content->problem;
}

Leg logged_travel_leg(Facts *facts, const Node *node, const Cell *from, size_t to) {
    Tick *tick = facts->tick;
    if (!facts->brain->travel->around) return travel_leg(facts, from, to);
    if (search_log_is_replaying(tick)) {
        StreamReader content;
        if (!search_log_take(tick, LOG_LEG, node, facts->lane, &content)) return (Leg){LEG_NO_WAY};
        Leg leg = {(LegStatus)read_below(&content, LEG_TO_WAYPOINT + 1)};
        if (leg.status == LEG_TO_WAYPOINT) read_value(&content, &vec_type, leg.waypoint);
        return content.problem ? (Leg){LEG_NO_WAY} : leg;
    }
    Leg leg = travel_leg(facts, from, to);
    StreamWriter *writer = search_log_add(tick, LOG_LEG, node, facts->lane, false);
    write_number(writer, leg.status);
    if (leg.status == LEG_TO_WAYPOINT) write_value(writer, &vec_type, leg.waypoint);
    return leg;
}

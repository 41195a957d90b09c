/* Describes an agent's plan, or why the agent has none, for `agent.inspect`. */
#include "library/achieve/achieve.h"
#include "value/convert.h"

static const char *status_name(const Tick *tick, const Node *node, unsigned lane) {
    if (achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane)) return "found";
    if (has_lane(running(tick, node), lane)) return "searching";
    return achieve_has_flag(tick, node, ACHIEVE_IS_UNPROVED, lane) ? "budget" : "none";
}

/* Adds the steps that are left, their cost, and the claimed entities. */
static void describe_plan(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    Arena *arena = tick->results;
    PlanMoves rest = {0};
    double cost = 0;
    for (size_t i = *achieve_next_move(tick, node, lane); i < achieve_move_count(tick, node, lane);
         i++) {
        PlanMove move = achieve_move(tick, node, lane, i);
        PUSH_IN(arena, rest, move);
        cost += move.depth ? 0 : move.cost;
    }
    wire_put(arena, entry, "steps",
             moves_describe(arena, tick->world->brain, rest.items, rest.count));
    wire_put(arena, entry, "cost", thk_float(cost));
    if (object_count(achieve_claimed_entities(tick, node, lane)))
        wire_put(arena, entry, "claims",
                 value_to_wire(tick->entities, arena, &entity_list_type,
                               node_value(tick, node, CELL_CLAIMS, lane)));
}

thk_value achieve_describe(Tick *tick, const Node *node, unsigned lane) {
    bool is_running = has_lane(running(tick, node), lane);
    if (!is_running && !achieve_has_flag(tick, node, ACHIEVE_HAS_FAILED, lane) &&
        !achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane))
        return thk_nil();
    Arena *arena = tick->results;
    WireMap entry = node_describe(arena, node);
    wire_put(arena, &entry, "status", thk_string(status_name(tick, node, lane)));
    if (achieve_has_flag(tick, node, ACHIEVE_HAS_PLAN, lane))
        describe_plan(tick, node, lane, &entry);
    if (!is_running) {
        const Object *reason = achieve_reason(tick, node, lane);
        wire_put(arena, &entry, "reason",
                 thk_string(scratch_text(arena, string_bytes(reason), object_count(reason))));
    }
    return wire_map(entry);
}

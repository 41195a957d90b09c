/* Describes one agent and its world's values, for `agent.inspect`. */
#include <thicket/debug.h>

#include "base/error.h"
#include "engine/limited_call.h"
#include "engine/workspace.h"
#include "eval/action_state.h"
#include "state/claims.h"
#include "state/cooldowns.h"
#include "state/signals.h"
#include "value/convert.h"

typedef struct {
    Tick *tick;
    Arena *arena;
    uint32_t slot;
    unsigned lane;
    WireArray running, tickets;
    const thk_world *world;
} Inspection;

static thk_value stored_value(const Inspection *inspection, const Variable *variable,
                              uint32_t slot) {
    const Tick *tick = inspection->tick;
    const Cell *value = variable_value(inspection->world, variable, slot);
    return value_to_wire(tick->entities, inspection->arena, variable->type, value);
}

enum { ANY_ROLE = -1 };

/* Lists the variables that have a name. The engine's internal variables have none. */
static thk_value list_values(const Inspection *inspection, const Variable *const *variables,
                             size_t count, int role) {
    WireMap values = {0};
    for (size_t i = 0; i < count; i++) {
        if (variables[i]->name && (role == ANY_ROLE || variables[i]->role == role))
            wire_put(inspection->arena, &values, variables[i]->name,
                     stored_value(inspection, variables[i], inspection->slot));
    }
    return wire_map(values);
}

static thk_value list_globals(const Inspection *inspection) {
    const thk_brain *brain = inspection->tick->world->brain;
    return list_values(inspection, brain->globals.items, brain->globals.count, ANY_ROLE);
}

static void list_running(Inspection *inspection, const Node *node, unsigned depth) {
    Tick *tick = inspection->tick;
    Arena *arena = inspection->arena;
    if (!has_lane(running(tick, node), inspection->lane)) return;
    WireMap entry = node_describe(arena, node);
    wire_put(arena, &entry, "depth", thk_uint(depth));
    thk_value memory = list_values(inspection, (const Variable *const *)node->cells.items,
                                   node->cells.count, ANY_ROLE);
    if (memory.count) wire_put(arena, &entry, "memory", memory);
    if (node->type->inspect) node->type->inspect(tick, node, inspection->lane, &entry);
    PUSH_IN(arena, inspection->running, wire_map(entry));

    uint64_t ticket = action_open_ticket(tick, node, inspection->lane);
    if (ticket) {
        WireMap open = {0};
        wire_put(arena, &open, "ticket", thk_uint(ticket));
        wire_put(arena, &open, "action", thk_string(node->title));
        PUSH_IN(arena, inspection->tickets, wire_map(open));
    }
    FOR_EACH_CHILD (child, node) list_running(inspection, child, depth + 1);
}

static void note_memory(Arena *arena, WireArray *nodes, const Node *node, WireMap memory) {
    WireMap entry = node_describe(arena, node);
    wire_put(arena, &entry, "memory", wire_map(memory));
    PUSH_IN(arena, *nodes, wire_map(entry));
}

/* An option that failed is not scored for a while. The `utility` node above the option stores the
 * end of that time. */
static void note_left_out(const Inspection *inspection, WireArray *nodes, const Node *parent) {
    uint32_t nth = 0;
    FOR_EACH_CHILD (option, parent) {
        int64_t until =
            parent->type->left_out_until(inspection->tick, parent, nth++, inspection->lane);
        if (until <= inspection->tick->now) continue;
        WireMap memory = {0};
        wire_put(inspection->arena, &memory, "until", thk_float(time_to_seconds(until)));
        note_memory(inspection->arena, nodes, option, memory);
    }
}

/* Lists the memory of the nodes that are not running, such as the end of a cooldown. */
static thk_value list_remembered(const Inspection *inspection, const Node *root) {
    const Tick *tick = inspection->tick;
    Arena *arena = inspection->arena;
    WireArray nodes = {0};
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = tick->world->brain->nodes.items[id];
        if (node->type->left_out_until) note_left_out(inspection, &nodes, node);
        if (has_lane(running(tick, node), inspection->lane) || node->type->has_only_cache) continue;
        WireMap memory = {0};
        for (size_t i = 0; i < node->flags.count; i++) {
            Slot flag = node->flags.items[i];
            if ((flag.lifetime != LIFE_RUNNING || flag.lasts_with_parent) && !node->type->parts &&
                has_lane(*node_flag(tick, node, i), inspection->lane))
                wire_put(arena, &memory, flag.name, thk_bool(true));
        }
        for (size_t i = 0; i < node->cells.count; i++) {
            const Variable *cell = node->cells.items[i];
            if (cell->name && cell->lifetime != LIFE_RUNNING &&
                memcmp(node_value(tick, node, i, inspection->lane), cell->initial,
                       cell->type->width * sizeof(Cell)) != 0)
                wire_put(arena, &memory, cell->name,
                         stored_value(inspection, cell, inspection->slot));
        }
        if (memory.count) note_memory(arena, &nodes, node, memory);
    }
    return wire_array(nodes);
}

static thk_value describe_entity(thk_world *world, thk_workspace *workspace, uint32_t slot) {
    const thk_brain *brain = world->brain;
    Arena *arena = &workspace->results;
    Inspection inspection = {&workspace->tick, arena, slot, .world = world,
                             .lane = address_lane(world->entities.lane_addresses[slot])};
    Block *block = agent_block(world, slot);
    if (block) tick_enter_block(workspace, block);
    const Node *root = block ? block->tree->root : NULL;
    if (root) list_running(&inspection, root, 0);

    WireMap map = {0};
    wire_put(arena, &map, "agent", thk_uint(world->entities.ids[slot]));
    wire_put(arena, &map, "tree", root ? thk_string(block->tree->name) : thk_nil());
    wire_put(arena, &map, "think",
             stored_value(&inspection, brain->columns.items[COLUMN_THINK_PERIOD], slot));
    wire_put(arena, &map, "now", thk_float(time_to_seconds(world->now)));
    wire_put(arena, &map, "tags", tags_describe(&world->view, arena, slot));
    wire_put(arena, &map, "fields",
             list_values(&inspection, brain->columns.items, brain->columns.count, ROLE_FIELD));
    wire_put(arena, &map, "shared",
             list_values(&inspection, brain->columns.items, brain->columns.count, ROLE_SHARED));
    wire_put(arena, &map, "vars",
             list_values(&inspection, brain->vars.items, brain->vars.count, ANY_ROLE));
    wire_put(arena, &map, "globals", list_globals(&inspection));
    wire_put(arena, &map, "signals", signals_describe(world, arena, slot));
    if (brain->cooldowns.count)
        wire_put(arena, &map, "cooldowns", cooldowns_describe(world, arena, slot));
    wire_put(arena, &map, "claimed", claims_describe(&world->view, arena, slot));
    wire_put(arena, &map, "running", wire_array(inspection.running));
    wire_put(arena, &map, "tickets", wire_array(inspection.tickets));
    WireArray plans = {0};
    for (uint32_t id = root ? root->id : 0; root && id <= root->last_id; id++) {
        const Node *node = brain->nodes.items[id];
        if (!node->type->describe_plan) continue;
        thk_value plan = node->type->describe_plan(inspection.tick, node, inspection.lane);
        if (plan.kind != THK_NIL) PUSH_IN(arena, plans, plan);
    }
    wire_put(arena, &map, "plans", wire_array(plans));
    wire_put(arena, &map, "remembered",
             root ? list_remembered(&inspection, root) : thk_array(NULL, 0));
    return wire_map(map);
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    uint32_t slot; /* 0 asks for the globals alone */
    thk_value report;
} InspectCall;

static void make_report(void *context) {
    InspectCall *call = context;
    thk_workspace *workspace = call->workspace;
    workspace_begin(workspace, call->world);
    thk_value report = call->slot ? describe_entity(call->world, workspace, call->slot)
                                  : list_globals(&(Inspection){.world = call->world,
                                                               .tick = &workspace->tick,
                                                               .arena = &workspace->results});
    limited_call_count_value(workspace, report);
    call->report = report;
}

/* The report is nil after an error. */
static thk_status inspect(thk_world *world, thk_workspace *workspace, uint32_t slot,
                          thk_value *report, thk_error *error) {
    InspectCall call = {world, workspace, slot, thk_nil()};
    limited_call_begin(workspace, world, WORLD_STAYS_INTACT);
    thk_status status = limited_call_run(workspace, make_report, &call, error);
    *report = call.report;
    return status;
}

thk_status thk_world_inspect(thk_world *world, thk_workspace *workspace, uint64_t agent,
                             thk_value *report, thk_error *error) {
    uint32_t slot = entity_find(&world->entities, agent);
    if (!slot)
        return error_set(error, THK_NOT_FOUND, "the world has no agent %llu",
                         (unsigned long long)agent);
    return inspect(world, workspace, slot, report, error);
}

thk_value thk_world_globals(thk_world *world, thk_workspace *workspace) {
    thk_value globals;
    inspect(world, workspace, 0, &globals, NULL);
    return globals;
}

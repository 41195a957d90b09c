/* Builds the row that `agent.save` gives: see saved_agent.h. */
#include "engine/saved_agent.h"

#include "base/error.h"
#include "engine/limited_call.h"
#include "engine/workspace.h"
#include "eval/life_cycle.h"
#include "program/tree_shape.h"
#include "reload/tree_edit.h"
#include "state/cooldowns.h"
#include "state/ranges.h"
#include "state/written.h"
#include "value/collection.h"

/* In an update, nil removes a key. So `none` in a map becomes false. */
static void replace_nil_in_maps(thk_value value) {
    for (size_t i = 0; value.kind == THK_ARRAY && i < value.count; i++)
        replace_nil_in_maps(value.as.items[i]);
    for (size_t i = 0; value.kind == THK_MAP && i < value.count; i++) {
        thk_value *inner = (thk_value *)&value.as.entries[i].value;
        if (inner->kind == THK_NIL) *inner = thk_bool(false);
        else replace_nil_in_maps(*inner);
    }
}

static thk_value value_to_save(const Entities *entities, Arena *arena, const Type *type,
                               const Cell *value) {
    thk_value saved = value_to_wire(entities, arena, type, value);
    if (type_holds_entities(type)) replace_nil_in_maps(saved);
    return saved;
}

static thk_value array_of(Arena *arena, const thk_value *items, size_t count) {
    return thk_array(memcpy(TAKE_ARRAY(arena, thk_value, count), items, count * sizeof *items),
                     count);
}

/* ---- Kept memory ---- */

static bool is_worth_saving(const Tick *tick, const Node *node, const Variable *cell,
                            unsigned lane) {
    Block *block = tick->cursor.block;
    if (cell->lifetime != LIFE_KEPT) return false;
    if (cell->role == ROLE_VAR) return has_lane(*written_lanes(block, cell), lane);
    if (cell->holds_child) return has_lane(lanes_with_chosen_child(block, node, cell), lane);
    return memcmp(block_value(block, cell, lane), cell->initial,
                  cell->type->width * sizeof(Cell)) != 0;
}

static void add_value(Arena *arena, WireArray *values, uint32_t node, const char *name,
                      uint32_t child, thk_value value) {
    thk_value items[SAVED_VALUE_ITEMS] = {thk_uint(node), thk_string(name ? name : ""),
                                          thk_uint(child), value};
    PUSH_IN(arena, *values, array_of(arena, items, SAVED_VALUE_ITEMS));
}

/* What an `achieve` remembers is about the things of one world, so it is left out. */
static void save_node_memory(const Tick *tick, const Node *node, unsigned lane, WireArray *values) {
    uint32_t index = node->id - tick->cursor.block->tree->root->id;
    for (size_t i = 0; i < node->flags.count && !node->type->has_only_cache; i++) {
        Slot flag = node->flags.items[i];
        if (flag.lifetime == LIFE_KEPT && has_lane(*node_flag(tick, node, i), lane))
            add_value(tick->results, values, index, flag.name, flag.child, thk_nil());
    }
    for (size_t i = 0; i < node->cells.count && !node->type->has_only_cache; i++) {
        const Variable *cell = node->cells.items[i];
        if (!is_worth_saving(tick, node, cell, lane)) continue;
        const Cell *value = node_value(tick, node, i, lane);
        thk_value saved = cell->type == &time_type
                              ? thk_float(time_to_seconds(value->i - tick->now))
                              : value_to_save(tick->entities, tick->results, cell->type, value);
        add_value(tick->results, values, index, cell->name, cell->child,
                  saved.kind == THK_NIL ? thk_bool(false) : saved);
    }
}

static thk_value describe_node(Arena *arena, const Node *node) {
    DiffNode described = diff_node(node, node->title);
    thk_value items[SAVED_NODE_ITEMS] = {
        thk_string(node->title),          thk_uint(node->type->construct * 2U + node->is_planned),
        thk_uint(described.size),         thk_uint(described.label),
        thk_uint(described.name),         thk_uint(described.text),
        thk_uint(described.keeps_memory), thk_uint(described.numbers)};
    return array_of(arena, items, SAVED_NODE_ITEMS);
}

static void save_kept_memory(const Tick *tick, unsigned lane, thk_value cooldowns, WireMap *row) {
    const Tree *tree = tick->cursor.block->tree;
    const Node *const *nodes = &tick->world->brain->nodes.items[tree->root->id];
    WireArray values = {0}, described = {0};
    for (uint32_t i = 0; i < tree_node_count(tree); i++) {
        /* A `reset` waits for its target's next visit, but the memory there counts as gone. */
        if (nodes[i]->reset_word && has_lane(tick->cursor.words[nodes[i]->reset_word], lane))
            i += nodes[i]->last_id - nodes[i]->id;
        else save_node_memory(tick, nodes[i], lane, &values);
    }
    if (!values.count && !cooldowns.count) return;
    for (uint32_t i = 0; i < tree_node_count(tree); i++)
        PUSH_IN(tick->results, described, describe_node(tick->results, nodes[i]));
    WireMap memory = {0};
    wire_put(tick->results, &memory, "nodes", wire_array(described));
    wire_put(tick->results, &memory, "values", wire_array(values));
    if (cooldowns.count) wire_put(tick->results, &memory, "cooldowns", cooldowns);
    wire_put(tick->results, row, KEPT_MEMORY_KEY, wire_map(memory));
}

/* ---- The row ---- */

/* An update changes a map by key. So the row must remove the default's keys that the map lacks. */
static thk_value variable_to_save(const thk_world *world, Arena *arena, const Variable *variable,
                                  uint32_t slot) {
    const Type *type = variable->type;
    const Cell *value = variable_value(world, variable, slot);
    thk_value saved = value_to_save(&world->entities, arena, type, value);
    if (type->kind != TYPE_MAP || !variable->initial->object) return saved;
    WireMap entries = {0};
    for (size_t i = 0; i < saved.count; i++) PUSH_IN(arena, entries, saved.as.entries[i]);
    for (size_t i = 0; i < variable->initial->object->count; i++) {
        const Cell *key = &object_entry(type, variable->initial->object, i)[MAP_KEY];
        if (!map_find(&world->entities, type, value->object, *key))
            PUSH_IN(arena, entries,
                    (thk_entry){value_to_wire(&world->entities, arena, type->key, key), thk_nil()});
    }
    return wire_map(entries);
}

static void save_written(const thk_world *world, Arena *arena, const Variables *variables,
                         uint32_t slot, WireMap *row) {
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *variable = variables->items[i];
        if (variable_is_declared(variable) && variable_is_written(world, variable, slot))
            wire_put(arena, row, variable->name, variable_to_save(world, arena, variable, slot));
    }
}

static void save_ranges(const thk_world *world, Arena *arena, uint32_t slot, WireMap *row) {
    const Object *ranges =
        variable_value(world, world->brain->columns.items[COLUMN_RANGES], slot)->object;
    WireMap all = {0};
    for (size_t i = 0; i < object_count(ranges); i++) {
        const Cell *range = &ranges->cells[i * VEC_WIDTH];
        const Variable *variable = range_variable(world->brain, range[RANGE_VARIABLE].i);
        const Type *type = variable_number_type(variable);
        thk_value ends[] = {
            variable->has_min ? value_to_wire(&world->entities, arena, type, &range[RANGE_MIN])
                              : thk_nil(),
            variable->has_max ? value_to_wire(&world->entities, arena, type, &range[RANGE_MAX])
                              : thk_nil()};
        wire_put(arena, &all, variable->name, array_of(arena, ends, COUNT_OF(ends)));
    }
    if (all.count) wire_put(arena, row, "ranges", wire_map(all));
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    uint32_t slot;
    thk_value row;
} SaveCall;

static void make_row(void *context) {
    SaveCall *call = context;
    thk_world *world = call->world;
    const thk_brain *brain = world->brain;
    uint32_t slot = call->slot;
    workspace_begin(call->workspace, world);
    Arena *arena = &call->workspace->results;
    Block *block = is_agent(world, slot) ? agent_block(world, slot) : NULL;
    Time period = variable_value(world, brain->columns.items[COLUMN_THINK_PERIOD], slot)->i;
    thk_value tags = tags_describe(&world->view, arena, slot);

    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(world->entities.ids[slot]));
    if (block) wire_put(arena, &row, "tree", thk_string(block->tree->name));
    if (period) wire_put(arena, &row, "think", thk_float(time_to_seconds(period)));
    if (tags.count) wire_put(arena, &row, "tags", tags);
    save_ranges(world, arena, slot, &row);
    save_written(world, arena, &brain->columns, slot, &row);
    save_written(world, arena, &brain->vars, slot, &row);
    if (block)
        save_kept_memory(tick_enter_block(call->workspace, block),
                         address_lane(world->entities.lane_addresses[slot]),
                         cooldowns_save(world, arena, slot), &row);
    limited_call_count_value(call->workspace, wire_map(row));
    call->row = wire_map(row);
}

thk_status thk_world_save_agent(thk_world *world, thk_workspace *workspace, uint64_t agent,
                                thk_value *row, thk_error *error) {
    SaveCall call = {world, workspace, entity_find(&world->entities, agent), thk_nil()};
    if (!call.slot)
        return error_set(error, THK_NOT_FOUND, "the world has no agent %llu",
                         (unsigned long long)agent);
    limited_call_begin(workspace, world, WORLD_STAYS_INTACT);
    thk_status status = limited_call_run(workspace, make_row, &call, error);
    *row = call.row;
    return status;
}

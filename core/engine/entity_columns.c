/* Lists all entities of a world as columns, for the map of a debugger. */
#include "engine/workspace.h"
#include "eval/action_state.h"
#include "value/heatmap.h"

#include <thicket/debug.h>

/* Counts the agents in which each node is running, and records each agent's first open action by
 * slot. */
static void survey_node(const Tick *tick, const Node *node, uint32_t *counts, uint32_t *actions) {
    Lanes lanes = running(tick, node);
    if (!lanes) return;
    counts[node->id] += count_lanes(lanes);
    FOR_EACH_LANE (lane, node->type->has_ticket ? actions_open(tick, node, lanes) : 0) {
        uint32_t *action = &actions[tick->cursor.block->slots[lane]];
        if (!*action) *action = ((const Action *)node->data)->index + 1;
    }
    FOR_EACH_CHILD (child, node) survey_node(tick, child, counts, actions);
}

static uint32_t first_tag(const thk_world *world, uint32_t slot) {
    for (uint32_t tag = 0; tag < world->brain->tags.count; tag++) {
        if (tags_has(&world->view, slot, tag)) return tag + 1;
    }
    return 0;
}

static void put_names(Arena *arena, WireMap *survey, const thk_brain *brain) {
    WireArray trees = {0}, actions = {0}, tags = {0};
    for (size_t i = 1; i < brain->trees.count; i++)
        PUSH_IN(arena, trees, thk_string(brain->trees.items[i]->name));
    for (size_t i = 0; i < brain->actions.count; i++)
        PUSH_IN(arena, actions, brain->actions.items[i].name);
    for (size_t i = 0; i < brain->tags.count; i++)
        PUSH_IN(arena, tags, thk_string(brain->tags.items[i]));
    wire_put(arena, survey, "trees", wire_array(trees));
    wire_put(arena, survey, "actions", wire_array(actions));
    wire_put(arena, survey, "tags", wire_array(tags));
}

static thk_value list_boundaries(const thk_world *world, Arena *arena) {
    const Entities *entities = &world->entities;
    const Variable *boundary = world->brain->columns.items[COLUMN_BOUNDARY];
    WireArray boundaries = {0};
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        const Cell *polygon = entity_field(entities, boundary, slot);
        if (!slot_in_use(entities, slot) || !object_count(polygon->object)) continue;
        WireMap entry = {0};
        wire_put(arena, &entry, "id", thk_uint(entities->ids[slot]));
        wire_put(arena, &entry, "points", value_to_wire(entities, arena, boundary->type, polygon));
        PUSH_IN(arena, boundaries, wire_map(entry));
    }
    return wire_array(boundaries);
}

static WireArray list_heatmaps(const thk_world *world, Arena *arena) {
    WireArray heatmaps = {0};
    for (size_t i = 0; i < world->brain->globals.count; i++) {
        const Variable *global = world->brain->globals.items[i];
        const Object *map =
            global->type->kind == TYPE_HEATMAP ? variable_value(world, global, 0)->object : NULL;
        if (!map) continue;
        WireMap entry = heatmap_preview(arena, map);
        wire_put(arena, &entry, "name", thk_string(global->name));
        PUSH_IN(arena, heatmaps, wire_map(entry));
    }
    return heatmaps;
}

thk_value thk_world_survey(thk_world *world, thk_workspace *workspace) {
    workspace_begin(workspace, world);
    Arena *arena = &workspace->results;
    const thk_brain *brain = world->brain;
    const Entities *entities = &world->entities;
    uint32_t *counts = NEW_ARRAY(arena, uint32_t, brain->nodes.count),
             *actions = NEW_ARRAY(arena, uint32_t, entities->end);
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        Block *block = world->blocks.all[i];
        if (block && block->tree->root)
            survey_node(tick_enter_block(workspace, block), block->tree->root, counts, actions);
    }

    uint64_t *ids = TAKE_ARRAY(arena, uint64_t, entities->end);
    double *xs = TAKE_ARRAY(arena, double, entities->end),
           *ys = TAKE_ARRAY(arena, double, entities->end);
    uint32_t *trees = TAKE_ARRAY(arena, uint32_t, entities->end),
             *tags = TAKE_ARRAY(arena, uint32_t, entities->end);
    size_t count = 0;
    for (uint32_t slot = 1; slot < entities->end; slot++) {
        if (!slot_in_use(entities, slot)) continue;
        const Block *block = agent_block(world, slot);
        const Cell *pos = entity_field(entities, brain->columns.items[COLUMN_POS], slot);
        ids[count] = entities->ids[slot];
        xs[count] = pos[0].f;
        ys[count] = pos[1].f;
        trees[count] = block ? block->tree->index : 0;
        tags[count] = first_tag(world, slot);
        actions[count++] = actions[slot];
    }

    WireMap survey = {0};
    wire_put(arena, &survey, "id", thk_packed(THK_U64, ids, count));
    wire_put(arena, &survey, "x", thk_packed(THK_F64, xs, count));
    wire_put(arena, &survey, "y", thk_packed(THK_F64, ys, count));
    wire_put(arena, &survey, "tree", thk_packed(THK_U32, trees, count));
    wire_put(arena, &survey, "action", thk_packed(THK_U32, actions, count));
    wire_put(arena, &survey, "tag", thk_packed(THK_U32, tags, count));
    put_names(arena, &survey, brain);
    wire_put(arena, &survey, "boundaries", list_boundaries(world, arena));
    wire_put(arena, &survey, "running", thk_packed(THK_U32, counts, brain->nodes.count));
    WireArray heatmaps = list_heatmaps(world, arena);
    if (heatmaps.count) wire_put(arena, &survey, "heatmaps", wire_array(heatmaps));
    return wire_map(survey);
}

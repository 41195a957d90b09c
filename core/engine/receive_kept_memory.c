/* Gives an agent the kept memory that it had in another world: see saved_agent.h. */
#include "engine/saved_agent.h"

#include "engine/request.h"
#include "eval/life_cycle.h"
#include "program/tree_shape.h"
#include "state/cooldowns.h"
#include "state/wake.h"
#include "state/written.h"
#include "value/collection.h"

static const char *const malformed = "it is not what agent.save gave";

static bool read_numbers(thk_value array, size_t count, size_t first, size_t end,
                         uint32_t *numbers) {
    if (array.kind != THK_ARRAY || array.count != count) return false;
    for (size_t i = first; i < end; i++) {
        uint64_t number = 0;
        if (!thk_to_uint(array.as.items[i], &number) || number > UINT32_MAX) return false;
        numbers[i] = (uint32_t)number;
    }
    return true;
}

/* The title that a saved node has in this brain. */
static const char *current_title(const thk_brain *brain, Arena *arena, thk_value saved,
                                 Construct construct) {
    const char *title = scratch_text(arena, saved.as.text, saved.count);
    if (!construct_is_declared(construct) || names_find(&brain->declared.nodes, title))
        return title;
    const char *renamed = names_find(&brain->former_node_names, title);
    return renamed ? renamed : title;
}

/* Returns false unless the nodes form one tree of an allowed depth. */
static bool read_tree(const thk_brain *brain, Arena *arena, thk_value nodes, DiffTree *tree) {
    /* Implicit nodes, such as the sequence of a body, add levels to those that the source has. */
    enum { MOST_LEVELS = 4 * MAX_NESTING };
    size_t ends[MOST_LEVELS], depth = 0;
    if (nodes.kind != THK_ARRAY || !nodes.count || nodes.count > 4 * MAX_BRAIN_NODES) return false;
    for (size_t i = 0; i < nodes.count; i++) {
        uint32_t item[SAVED_NODE_ITEMS];
        if (!read_numbers(nodes.as.items[i], SAVED_NODE_ITEMS, SAVED_CONSTRUCT, SAVED_NODE_ITEMS,
                          item))
            return false;
        thk_value title = nodes.as.items[i].as.items[SAVED_TITLE];
        while (depth && ends[depth - 1] == i) depth--;
        size_t end = i + item[SAVED_SIZE];
        if (title.kind != THK_TEXT || !title.count || title.count > MAX_NAME_BYTES || end == i ||
            depth == MOST_LEVELS || (i ? end > ends[depth - 1] : end != nodes.count))
            return false;
        ends[depth++] = end;
        Construct construct = (Construct)(item[SAVED_CONSTRUCT] / 2 % CONSTRUCT_COUNT);
        PUSH_IN(arena, *tree,
                (DiffNode){diff_kind(construct, item[SAVED_CONSTRUCT] % 2,
                                     current_title(brain, arena, title, construct)),
                           item[SAVED_LABEL], item[SAVED_NAME], item[SAVED_TEXT], item[SAVED_SIZE],
                           item[SAVED_KEEPS] != 0, item[SAVED_NUMBERS],
                           construct == CONSTRUCT_LET});
    }
    diff_tree_finish(tree);
    return true;
}

static bool values_are_well_formed(thk_value values, size_t node_count) {
    for (size_t i = 0; values.kind == THK_ARRAY && i < values.count; i++) {
        uint32_t item[SAVED_VALUE_ITEMS];
        thk_value value = values.as.items[i];
        if (!read_numbers(value, SAVED_VALUE_ITEMS, SAVED_NODE, SAVED_NODE + 1, item) ||
            !read_numbers(value, SAVED_VALUE_ITEMS, SAVED_CHILD, SAVED_CHILD + 1, item) ||
            value.as.items[SAVED_SLOT].kind != THK_TEXT || item[SAVED_NODE] >= node_count)
            return false;
    }
    return values.kind == THK_ARRAY;
}

typedef struct {
    thk_workspace *workspace;
    unsigned lane;
    DiffTree from, to;
    const uint32_t *matches;
    const uint32_t *child_starts,
        *children; /* the children of saved node n start at child_starts[n] */
} Arrival;

static void index_children(Arrival *arrival, Arena *arena) {
    DiffTree tree = arrival->from;
    uint32_t *starts = NEW_ARRAY(arena, uint32_t, tree.count + 1),
             *children = TAKE_ARRAY(arena, uint32_t, tree.count);
    for (uint32_t i = 1; i < tree.count; i++) starts[tree.items[i].parent + 1]++;
    for (uint32_t i = 0; i < tree.count; i++) starts[i + 1] += starts[i];
    for (uint32_t i = 1; i < tree.count; i++)
        children[starts[tree.items[i].parent] + tree.items[i].position] = i;
    arrival->child_starts = starts;
    arrival->children = children;
}

/* The index that a child of the saved node has in the agent's tree, or NO_MATCH. */
static uint32_t follow_child(const Arrival *arrival, uint32_t node, uint64_t index) {
    const uint32_t *starts = arrival->child_starts;
    if (index >= starts[node + 1] - starts[node]) return NO_MATCH;
    uint32_t branch =
        diff_follow_branch(arrival->from, arrival->to, arrival->matches,
                           arrival->children[starts[node] + index], arrival->matches[node]);
    return branch == NO_MATCH ? NO_MATCH : arrival->to.items[branch].position;
}

static const char *cell_from_wire(const Arrival *arrival, uint32_t node, const Variable *cell,
                                  thk_value given, Cell *value) {
    const Tick *tick = &arrival->workspace->tick;
    double seconds = 0;
    if (cell->type == &time_type) {
        if (!thk_to_float(given, &seconds))
            return wire_mismatch(tick->temporaries, "seconds", given);
        value->i =
            tick->now + (seconds < 0 ? -time_from_seconds(-seconds) : time_from_seconds(seconds));
        if (value->i < 0) value->i = 0;
        return NULL;
    }
    const char *problem =
        whole_variable_from_wire(tick->entities, tick->temporaries, cell, given, value);
    uint32_t child = !problem && cell->holds_child ? follow_child(arrival, node, value->bits) : 0;
    if (cell->holds_child) value->i = child == NO_MATCH ? 0 : child;
    return problem;
}

static const Variable *find_cell(const Node *node, thk_value name, uint32_t child) {
    const Variable *renamed = NULL;
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        if (cell->lifetime != LIFE_KEPT || cell->child != child) continue;
        if (thk_is_text(name, cell->name ? cell->name : "")) return cell;
        if (cell->former_name && thk_is_text(name, cell->former_name)) renamed = cell;
    }
    return renamed;
}

/* The memory of a node that this tree lacks is dropped, as in a reload. */
static const char *receive_value(const Arrival *arrival, const thk_value *item) {
    Tick *tick = &arrival->workspace->tick;
    Block *block = tick->cursor.block;
    uint64_t saved = 0, saved_child = 0;
    thk_to_uint(item[SAVED_NODE], &saved);
    thk_to_uint(item[SAVED_CHILD], &saved_child);
    if (arrival->matches[saved] == NO_MATCH) return NULL;
    const Node *node =
        tick->world->brain->nodes.items[block->tree->root->id + arrival->matches[saved]];
    uint32_t child = saved_child ? follow_child(arrival, (uint32_t)saved, saved_child - 1) + 1 : 0;
    if (node->type->has_only_cache || (saved_child && !child)) return NULL;
    if (item[SAVED_VALUE].kind == THK_NIL) {
        for (size_t i = 0; i < node->flags.count; i++) {
            Slot flag = node->flags.items[i];
            if (flag.lifetime == LIFE_KEPT && flag.child == child &&
                thk_is_text(item[SAVED_SLOT], flag.name))
                *node_flag(tick, node, i) |= lane_bit(arrival->lane);
        }
        return NULL;
    }
    const Variable *cell = find_cell(node, item[SAVED_SLOT], child);
    if (!cell) return node->type->opens_scope ? "the tree has no such private var" : NULL;
    Cell value[MAX_WIDTH] = {0};
    const char *problem = cell_from_wire(arrival, (uint32_t)saved, cell, item[SAVED_VALUE], value);
    if (problem) return problem;
    value_store(tick->shared.heap, cell->type, block_value(block, cell, arrival->lane), value);
    if (cell->role == ROLE_VAR) *written_lanes(block, cell) |= lane_bit(arrival->lane);
    return NULL;
}

/* A `reset` that waits for its target's next visit must not clear the memory that arrives. */
static void forget_everything(Tick *tick, const Node *root, Lanes lane) {
    node_interrupt(tick, root, lane);
    node_forget(tick, root, lane);
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = tick->world->brain->nodes.items[id];
        if (node->reset_word) tick->cursor.words[node->reset_word] &= ~lane;
    }
}

const char *kept_memory_receive(thk_workspace *workspace, uint32_t slot, thk_value given) {
    thk_world *world = workspace->world;
    Arena *arena = &workspace->temporaries;
    if (!is_agent(world, slot)) return "the entity has no tree";
    Arrival arrival = {workspace, address_lane(world->entities.lane_addresses[slot])};
    thk_value values = thk_get(given, "values"), cooldowns = thk_get(given, "cooldowns");
    if (!read_tree(world->brain, arena, thk_get(given, "nodes"), &arrival.from) ||
        !values_are_well_formed(values, arrival.from.count) ||
        !cooldowns_are_well_formed(cooldowns))
        return malformed;

    wake_agent(world, world->entities.lane_addresses[slot]);
    Tick *tick = tick_enter_block(workspace, agent_block(world, slot));
    const Tree *tree = tick->cursor.block->tree;
    for (uint32_t i = 0; i < tree_node_count(tree); i++) {
        const Node *node = world->brain->nodes.items[tree->root->id + i];
        PUSH_IN(arena, arrival.to, diff_node(node, node->title));
    }
    diff_tree_finish(&arrival.to);
    Differ differ = {arena, &workspace->buffers};
    arrival.matches = diff_trees(&differ, arrival.from, arrival.to, NULL);
    idmap_free(&differ.scores, differ.heap);
    index_children(&arrival, arena);

    forget_everything(tick, tree->root, lane_bit(arrival.lane));
    cooldowns_receive(world, tick, slot, cooldowns);
    for (size_t i = 0; i < values.count; i++) {
        const thk_value *item = values.as.items[i].as.items;
        const char *problem = receive_value(&arrival, item);
        if (problem)
            request_reject(workspace, thk_uint(world->entities.ids[slot]),
                           thk_string(KEPT_MEMORY_KEY),
                           wire_under_key(arena, item[SAVED_SLOT], problem));
    }
    return NULL;
}

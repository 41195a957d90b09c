#include "engine/query_functions.h"

#include "base/id_sort.h"
#include "compiler/compiler.h"
#include "eval/call.h"
#include "program/action.h"

/* Only a query calls these functions, and a query runs with its workspace's own Tick. */
static const thk_world *world_of(const Tick *tick) {
    static_assert(offsetof(thk_workspace, tick) == 0, "a workspace starts with its Tick");
    return ((const thk_workspace *)tick)->world;
}

static Values eval_var_of(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell buffer[LANE_COUNT];
    Values owners = expr_eval_present(tick, expr->operands[0], lanes, buffer);
    const Variable *var = expr->operands[1]->variable;
    FOR_EACH_LANE (lane, owners.valid) {
        Cell *value = &out[lane * var->type->width];
        uint32_t slot = handle_slot(owners.cells[lane].entity);
        cells_copy(value, variable_value(world_of(tick), var, slot), var->type->width);
        if (var->type == &entity_type)
            value->entity = entity_if_alive(tick->entities, value->entity);
    }
    return (Values){out, owners.valid};
}

const Function var_of_function = {.eval = {eval_var_of, eval_var_of}, .reads_world = true};

/* ---- Finding the agents for which a node is active. The last operand of each call is the sorted
 * list of the ids of the nodes that it asks about. ---- */

static Lanes active_lanes(const Block *block, const Node *node) {
    const Lanes *words = &block->words[node->word];
    Lanes answered = node->type->has_ticket ? words[1 + ACTION_ANSWERED] : 0;
    return words[0] & ~answered & block->occupied;
}

/* The index of the first of the sorted ids that is at least `id`. */
static size_t first_at_least(const Object *ids, uint32_t id) {
    size_t low = 0, high = object_count(ids);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ids->cells[middle].i < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Finds the block's lanes for which one of the nodes is active. False if the fuel has run out. */
static bool find_active(const FunctionCall *call, const Block *block, Lanes *active) {
    const Object *ids = call->in[call->expr->operand_count - 1]->object;
    const Node *root = block ? block->tree->root : NULL;
    *active = 0;
    if (!root) return true;
    size_t first = first_at_least(ids, root->id), end = first_at_least(ids, root->last_id + 1);
    if (!call_spend(call, 1 + end - first)) return false;
    for (size_t i = first; i < end; i++)
        *active |= active_lanes(block, call->tick->world->brain->nodes.items[ids->cells[i].i]);
    return true;
}

static bool is_active(const FunctionCall *call) {
    const thk_world *world = world_of(call->tick);
    uint32_t slot = handle_slot(call->in[0]->entity);
    Lanes active = 0;
    if (!slot || !find_active(call, agent_block(world, slot), &active)) return false;
    call->out->i = active && has_lane(active, agent_lane(world, slot));
    return true;
}

static bool list_active(const FunctionCall *call) {
    const thk_world *world = world_of(call->tick);
    Arena *arena = call->tick->temporaries;
    IdRecords found = {0};
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        const Block *block = world->blocks.all[i];
        Lanes active = 0;
        if (!find_active(call, block, &active) || !call_spend(call, count_lanes(active)))
            return false;
        FOR_EACH_LANE (lane, active)
            PUSH_IN(
                arena, found,
                (IdRecord){world->entities.ids[block->slots[lane]], .number = block->slots[lane]});
    }
    records_sort(found.items, found.count, arena);
    Object *list = call->out->object = list_temporary(arena, &entity_type, found.count);
    for (size_t i = 0; i < found.count; i++)
        list->cells[i].entity = entity_handle(&world->entities, (uint32_t)found.items[i].number);
    return true;
}

static bool list_agents(const FunctionCall *call) {
    Tick *tick = call->tick;
    call->out->object =
        group_members(tick->shared.groups, agents_group(tick->world->brain), tick->temporaries);
    return true;
}

/* ---- Compiling ---- */

static const Expr *only_in_query(Compiler *compiler, Expr *call) {
    if (compiler->var_of) return expr_finish(compiler, call);
    const char *signature = call->function->signature;
    compiler_error(compiler, call->site, "'%.*s' can be used only in a query",
                   (int)strcspn(signature, "( "), signature);
    return NULL;
}

/* A search of the brain for the nodes that have one name. */
typedef struct {
    Arena *arena;
    Guess guess;
    VECTOR(Cell) ids;
    const char *advice; /* takes the place of the guess; may be NULL */
} NodeSearch;

/* `name` may be NULL. */
static void offer(NodeSearch *search, const Node *node, const char *name) {
    if (!name) return;
    if (strcmp(name, search->guess.wanted) == 0)
        PUSH_IN(search->arena, search->ids, (Cell){.i = node->id});
    else if (!search->ids.count) guess_offer(&search->guess, name);
}

/* Offers each name by which a query can ask about the node. */
typedef void NodeNamer(NodeSearch *search, const Tree *tree, const Node *node);

static void name_activity(NodeSearch *search, const Tree *tree, const Node *node) {
    Construct construct = node->type->construct;
    if (construct == CONSTRUCT_ACTION || construct == CONSTRUCT_EXPANSION ||
        construct == CONSTRUCT_TREE_USE)
        offer(search, node, node->title);
    if (node == tree->root) offer(search, node, tree->name);
    offer(search, node, node->label);
}

static void name_state(NodeSearch *search, const Tree *tree, const Node *node) {
    (void)tree;
    if (!node->type->is_named_by_subject || !node->subject) return;
    offer(search, node, node->subject);
    const char *dot = strchr(search->guess.wanted, '.');
    if (dot && !search->advice && strcmp(dot + 1, node->subject) == 0)
        search->advice = scratch_format(
            search->arena, "; a state's name has no module's prefix, so write \"%s\"", dot + 1);
}

/* Replaces the call's last operand, which is a name, by the ids of the nodes of that name. */
static const Expr *find_nodes(Compiler *compiler, Expr *call, NodeNamer *namer, const char *what) {
    enum { NODES_PER_TERM = 16 };
    if (!compiler->var_of) return only_in_query(compiler, call);
    const thk_brain *brain = compiler->brain;
    Arena *arena = compiler->scratch;
    const Expr **operand = &call->operands[call->operand_count - 1];
    thk_value name = value_to_wire(&no_entities, arena, &string_type, (*operand)->constant);
    NodeSearch search = {arena, {scratch_text(arena, name.count ? name.as.text : "", name.count)}};
    /* Each call reads all nodes, so that counts towards the limit on the size of the query. */
    compiler->terms += brain->nodes.count / NODES_PER_TERM;
    for (size_t i = 0; i < brain->trees.count; i++) {
        const Tree *tree = brain->trees.items[i];
        if (!tree->root) continue;
        for (uint32_t id = tree->root->id; id <= tree->root->last_id; id++)
            namer(&search, tree, brain->nodes.items[id]);
    }
    if (!search.ids.count) {
        compiler_error(compiler, (*operand)->site, "no agent's tree has %s '%s'%s", what,
                       wire_printable(arena, name),
                       search.advice ? search.advice : guess_suffix(&search.guess, arena));
        return NULL;
    }
    Cell list = {.object = list_temporary(arena, &int_type, search.ids.count)};
    memcpy(list.object->cells, search.ids.items, search.ids.count * sizeof(Cell));
    *operand = expr_constant(compiler, type_list_of(compiler->arena, &int_type), &list, call->site);
    return expr_finish(compiler, call);
}

static const Expr *find_activities(Compiler *compiler, Expr *call) {
    return find_nodes(compiler, call, name_activity, "an action, a tree or a node named");
}

static const Expr *find_states(Compiler *compiler, Expr *call) {
    return find_nodes(compiler, call, name_state, "a state");
}

const Function query_functions[] = {
    {"agents -> list<entity>", "All agents, by id.", list_agents, .reads_world = true,
     .specialise = only_in_query},
    {"doing(const name: string) -> list<entity>",
     "The agents, by id, that have an open action of this name, or that are running a tree of this "
     "name or a node with this `name:`. With an entity, whether it is one of them.",
     list_active, .reads_world = true, .specialise = find_activities},
    {"doing(e: entity, const name: string) -> bool", .call = is_active, .reads_world = true,
     .specialise = find_activities},
    {"in_state(const name: string) -> list<entity>",
     "The agents, by id, that are running a state of this name. With an entity, whether it is one "
     "of them.",
     list_active, .reads_world = true, .specialise = find_states},
    {"in_state(e: entity, const name: string) -> bool", .call = is_active, .reads_world = true,
     .specialise = find_states},
    {0}};

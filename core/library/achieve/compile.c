/* Compiles an `achieve` node: checks its goal and options, builds its planning problem, and adds
 * its memory and its children. */
#include "compiler/node_builder.h"
#include "compiler/planning.h"
#include "library/achieve/achieve.h"
#include "search/tuning.h"

enum { ACHIEVE_GOAL, ACHIEVE_SEARCH, ACHIEVE_BUDGET };

static void add_memory(NodeBuilder *builder) {
    Arena *arena = builder->compiler->arena;
    const Type *vecs = type_list_of(arena, &vec_type);
    for (size_t flag = 0; flag < ACHIEVE_FLAG_COUNT; flag++)
        builder_add_flag(
            builder,
            (Slot){"planning", flag >= ACHIEVE_HAS_FAILED ? LIFE_KEPT : LIFE_RUNNING, NULL});
    const Type *types[] = {[CELL_REASON] = &string_type,
                           [CELL_MOVES] = vecs,
                           [CELL_BINDINGS] = &entity_list_type,
                           [CELL_CLAIMS] = &entity_list_type,
                           [CELL_CLAIM_RECORDS] = type_list_of(arena, &int_type),
                           [CELL_WAYPOINT] = &vec_type};
    for (size_t cell = 0; cell < COUNT_OF(types); cell++) {
        bool is_kept = cell >= CELL_QUEUE_SERIAL && cell <= CELL_REASON;
        builder_add_cell(builder, (Slot){NULL, is_kept ? LIFE_KEPT : LIFE_RUNNING,
                                         types[cell] ? types[cell] : &int_type});
    }
}

static bool add_children(NodeBuilder *builder, Achieve *achieve, const StepSchemas *steps) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    Siblings children = {0};
    achieve->action_children =
        NEW_ARRAY(compiler->arena, const Node *, compiler->brain->actions.count);
    bool travels = false;
    for (size_t i = 0; i < steps->count && !children.broken; i++) {
        const Model *model = steps->items[i]->model;
        travels |= model->at != NULL;
        if (achieve->action_children[model->action]) continue;
        Node *child =
            check_step(compiler, model->symbol, model->locals, model->local_count, node->site);
        siblings_append(&children, child);
        achieve->action_children[model->action] = child;
    }
    if (travels && !children.broken) {
        uses_note_vars(compiler, &compiler->brain->travel->vars);
        const Expr *waypoint =
            expr_variable(compiler, node->cells.items[CELL_WAYPOINT], NULL, node->site);
        Node *travel_child =
            check_step(compiler, compiler->brain->travel->symbol, &waypoint, 1, node->site);
        siblings_append(&children, travel_child);
        achieve->travel_child = travel_child;
    }
    node_adopt(node, children);
    return !children.broken;
}

static void add_checkpoints(Arena *arena, StepSchemas *schemas, const Goal *goal) {
    for (size_t i = 0; goal && i < goal->stages.count; i++)
        PUSH_IN(arena, *schemas, goal->stages.items[i]);
}

/* Lists the schemas that a plan may hold. A stored plan refers to them by index, so it stays valid
 * in another brain only if the list is the same. The list's hash is therefore the node's
 * subject. */
static void list_schemas(NodeBuilder *builder, Achieve *achieve, const StepSchemas *steps) {
    Compiler *compiler = builder->compiler;
    StepSchemas *schemas = &achieve->schemas;
    add_checkpoints(compiler->arena, schemas, achieve->problem->goal);
    for (size_t i = 0; i < steps->count; i++) {
        PUSH_IN(compiler->arena, *schemas, steps->items[i]);
        add_checkpoints(compiler->arena, schemas, steps->items[i]->subgoal);
        if (steps->items[i]->arrival) PUSH_IN(compiler->arena, *schemas, steps->items[i]->arrival);
    }
    qsort(schemas->items, schemas->count, sizeof *schemas->items, schemas_by_id);
    size_t size = schemas->count * sizeof *schemas->items;
    achieve->by_name = memcpy(scratch_take(compiler->arena, size), schemas->items, size);
    qsort(achieve->by_name, schemas->count, sizeof *achieve->by_name, schemas_by_name);
    uint64_t digest = 0;
    for (size_t i = 0; i < schemas->count; i++) {
        digest = hash_text(digest, schemas->items[i]->model
                                       ? step_text(compiler->scratch, schemas->items[i])
                                       : NULL);
        FOR_EACH_LANE (role, schemas->items[i]->roles)
            digest = hash_text(digest, compiler->brain->roles.items[role]->name);
    }
    builder->node->subject = scratch_format(compiler->arena, "%llx", (unsigned long long)digest);
}

static bool read_options(NodeBuilder *builder, Achieve *achieve) {
    const Expr *search = builder->node->arguments[ACHIEVE_SEARCH],
               *budget = builder->node->arguments[ACHIEVE_BUDGET];
    thk_value name =
        thk_text(string_bytes(search->constant->object), object_count(search->constant->object));
    achieve->is_fast = thk_is_text(name, "fast");
    achieve->budget = budget ? budget->constant->bits : ACHIEVE_WORK;
    if (!achieve->is_fast && !thk_is_text(name, "optimal"))
        return builder_error(builder, search->site, "'search' is \"optimal\" or \"fast\"");
    return !budget || budget->constant->i > 0 ||
           builder_error(builder, budget->site, "a budget is above 0");
}

bool achieve_link(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Achieve *achieve = NEW(compiler->arena, Achieve);
    builder->node->data = achieve;
    add_memory(builder);
    Stages stages = {0};
    if (!check_goal(compiler, builder->scope, builder->terms[ACHIEVE_GOAL], &stages) ||
        !read_options(builder, achieve))
        return false;
    /* Stop after an error elsewhere, which may have left an action out. Also stop if the goal uses
     * a tree's parameter, which is known only where the tree is called. */
    for (size_t i = 0; i < stages.count; i++) {
        if (compiler->report->errors || expr_has_unknown(stages.items[i])) return false;
        builder->node->cost += stages.items[i]->cost;
    }
    const Goal *goal = domain_add_goal(compiler, &stages, NULL);
    Problem *problem = problem_make(compiler, goal);
    if (!problem) return false;
    StepSchemas steps = problem_complete(compiler, problem);
    if (problem->is_closed)
        problem->grounding = ground_once(compiler->brain, compiler->domain, compiler->arena,
                                         &compiler->planned_terms, problem, achieve->budget);
    achieve->problem = problem;
    achieve->key_layout = key_layout_make(compiler->arena, compiler->scratch, problem, &steps);
    uses_note_roles(compiler, problem->all_roles);
    achieve->condition = goal_is_plain(goal) ? stages.items[0] : NULL;
    builder->node->cost += (uint32_t)problem->decisive.count;
    list_schemas(builder, achieve, &steps);
    return add_children(builder, achieve, &steps);
}

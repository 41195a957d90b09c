/* `world.query`: compiles one expression against a world's brain, and evaluates it. */
#include "base/error.h"
#include "compiler/compiler.h"
#include "engine/limited_call.h"
#include "engine/query_functions.h"
#include "engine/workspace.h"
#include "syntax/parser.h"

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    const thk_query *query;
    uint32_t slot; /* of the agent; 0 if the query has none */
    Report report;
    thk_status status;
    thk_value result;
    thk_diagnostics diagnostics;
} QueryCall;

/* ---- Compiling ---- */

/* The first part of the expression that reads the agent, or NULL. */
static const Expr *find_use_of_agent(const Expr *expr) {
    const Function *function = expr->kind == EXPR_CALL ? expr->function : NULL;
    if (function == &var_of_function) return find_use_of_agent(expr->operands[0]);
    if (function && expr->operand_count < function->operands_without_agent) return expr;
    if (expr->kind == EXPR_VARIABLE && !expr->operand_count)
        return expr->variable->storage == STORAGE_WORLD ? NULL : expr;
    const Expr *found = NULL;
    for (size_t i = 0; !found && i < expr->operand_count; i++)
        found = find_use_of_agent(expr->operands[i]);
    return found;
}

static const Expr *compile_query(QueryCall *call) {
    thk_brain *brain = call->world->brain;
    Arena *arena = &call->workspace->results;
    thk_source *sources = NEW_ARRAY(arena, thk_source, brain->source_count + 1);
    sources[brain->source_count] = call->query->expression;
    call->report = (Report){.arena = arena, .sources = sources};
    Compiler compiler = compiler_for_goal(brain, arena, &call->report, NEW(arena, Tick));
    compiler.var_of = &var_of_function;

    const Term *term = parse_lone_expression(&call->report, brain->source_count, NULL, "query");
    const Expr *expr = term ? check_term(&compiler, NULL, term, NULL) : NULL;
    const Expr *use = expr && !call->slot ? find_use_of_agent(expr) : NULL;
    if (use)
        compiler_error(&compiler, use->site,
                       "this is about the agent, but the query has none; give it an agent, or ask "
                       "about each entity of a list, as in [e.pos for e in agents]");
    RESERVE(call->workspace->locals, compiler.local_count);
    call->workspace->tick.locals = call->workspace->locals.items;
    return call->report.errors ? NULL : expr;
}

/* The brain's text is not kept, so an error in one of its `let`s is shown at the start of the
 * query, with its place in the message. */
static void move_findings_to_query(QueryCall *call) {
    const thk_brain *brain = call->world->brain;
    Site start = {brain->source_count, 1, (uint32_t)source_bom_size(&call->query->expression), 0};
    for (size_t i = 0; i < call->report.findings.count; i++) {
        Finding *finding = &call->report.findings.items[i];
        if (finding->site.source == start.source) continue;
        const char *file = brain->file_names[finding->site.source];
        finding->message =
            scratch_format(call->report.arena, "line %u of %s: %s", finding->site.line,
                           file ? file : "the brain", finding->message);
        finding->site = start;
    }
}

/* ---- Evaluating ---- */

/* The query runs in a copy of the agent's block, so that a random draw leaves the agent as it was.
 * An entity that has no block gets a new one, in which nothing has been written. */
static Block *copy_block(const QueryCall *call, unsigned *lane) {
    Arena *arena = &call->workspace->results;
    const Block *own = call->slot ? agent_block(call->world, call->slot) : NULL;
    const Tree *tree = own ? own->tree : call->world->brain->trees.items[0];
    Block *block = scratch_zeroed(arena, block_bytes(tree));
    if (own) memcpy(block, own, block_bytes(tree));
    else
        *block =
            (Block){tree, .occupied = 1, .noncontiguous = 1, .width = 1, .slots = {call->slot}};
    block->cells = scratch_zeroed(arena, block_cell_bytes(tree, block->width));
    if (own) memcpy(block->cells, own->cells, block_cell_bytes(tree, block->width));
    for (size_t i = 0; !own && i < tree->vars->all.count; i++) {
        const Variable *var = tree->vars->all.items[i];
        cells_copy(block_cells(block, var->offset), var->initial, var->type->width);
    }
    *lane = own ? agent_lane(call->world, call->slot) : 0;
    return block;
}

static void evaluate(QueryCall *call, const Expr *expr) {
    Arena *arena = &call->workspace->results;
    unsigned lane = 0;
    Tick *tick = tick_enter_block(call->workspace, copy_block(call, &lane));
    Register room;
    Values values = expr_eval(tick, expr, lane_bit(lane), room);
    const Cell *value = values.valid ? &values.cells[lane * expr->type->width] : NULL;
    if (value) tick_spend_on(tick, lane, expr->type, value, &expr->site);
    if (tick->errors.lanes) {
        Fault fault = tick->errors.faults[lane];
        call->status = fuel_left(&tick->fuel, lane) ? THK_BAD_REQUEST : THK_LIMIT;
        report_error(&call->report, *fault.site, "%s", fault.message);
        return;
    }
    WireMap result = {0};
    wire_put(arena, &result, "type", thk_string(expr->type->name));
    if (value)
        wire_put(arena, &result, "value", value_to_wire(tick->entities, arena, expr->type, value));
    limited_call_count_value(call->workspace, wire_map(result));
    call->result = wire_map(result);
    call->status = THK_OK;
}

static void run_query(void *context) {
    QueryCall *call = context;
    workspace_begin(call->workspace, call->world);
    const Expr *expr = compile_query(call);
    if (expr) evaluate(call, expr);
    if (call->status == THK_OK) return;
    move_findings_to_query(call);
    call->diagnostics = report_finish(&call->report);
}

static thk_status describe_failure(const QueryCall *call, thk_error *error) {
    for (size_t i = 0; i < call->diagnostics.count; i++) {
        const thk_diagnostic *item = &call->diagnostics.items[i];
        if (item->is_error)
            return error_set(error, call->status, "query, line %u, column %u: %s", item->line,
                             item->column, item->message);
    }
    return error_set(error, call->status, "query: it cannot be compiled");
}

thk_status thk_world_query(thk_world *world, thk_workspace *workspace, const thk_query *query,
                           thk_value *result, thk_diagnostics *diagnostics, thk_error *error) {
    QueryCall call = {world, workspace, query, .status = THK_COMPILE};
    *result = thk_nil();
    if (diagnostics) *diagnostics = (thk_diagnostics){0};
    if (query->expression.size > THK_MAX_QUERY_BYTES)
        return error_set(error, THK_LIMIT, "query: the expression has more than %d bytes",
                         THK_MAX_QUERY_BYTES);
    call.slot = query->has_agent ? entity_find(&world->entities, query->agent) : 0;
    if (query->has_agent && !call.slot)
        return error_set(error, THK_NOT_FOUND, "the world has no agent %llu",
                         (unsigned long long)query->agent);
    limited_call_begin(workspace, world, WORLD_STAYS_INTACT);
    thk_status status = limited_call_run(workspace, run_query, &call, error);
    if (status != THK_OK) return status;
    *result = call.result;
    status = call.status == THK_OK ? THK_OK : describe_failure(&call, error);
    if (diagnostics) *diagnostics = call.diagnostics;
    else thk_diagnostics_free(&call.diagnostics);
    return status;
}

/* Plans on request (thicket/plan.h). The goal is compiled against the brain, without changing the
 * brain. */
#include <thicket/plan.h>

#include "base/error.h"
#include "compiler/planning.h"
#include "engine/agents.h"
#include "engine/workspace.h"
#include "planner/jobs/job.h"
#include "search/tuning.h"
#include "syntax/parser.h"
#include "value/convert.h"

enum { MOST_GOAL_BYTES = 1 << 20 };

/* The id of the request's temporary agent, unless its state gives one. */
#define OWN_ID (UINT64_MAX - 1)

struct thk_planner {
    Arena arena; /* the goal, and the result */
    Arena scratch;
    Domain domain;
    thk_workspace *workspace, *evaluator;
    PlanJob *job;
    thk_brain *brain;
    thk_world *world;
    bool owns_world;
    Handle agent;
    uint32_t local_count;
    size_t memory; /* the request's limit */
    bool has_ended;
    const Plan *plan; /* NULL if the agent has gone */
};

thk_planner *thk_planner_create(void) {
    thk_planner *planner = memory_zeroed(sizeof *planner);
    planner->workspace = thk_workspace_create();
    planner->evaluator = thk_workspace_create();
    planner->job = job_create();
    return planner;
}

static void forget_world(thk_planner *planner) {
    thk_workspace_trim(planner->workspace);
    if (planner->owns_world) thk_world_destroy(planner->world);
    planner->owns_world = false;
    planner->world = NULL;
}

static void forget_request(thk_planner *planner) {
    forget_world(planner);
    thk_brain_release(planner->brain);
    domain_free(&planner->domain);
    planner->brain = NULL;
}

void thk_planner_destroy(thk_planner *planner) {
    if (!planner) return;
    forget_request(planner);
    job_destroy(planner->job);
    thk_workspace_destroy(planner->workspace);
    thk_workspace_destroy(planner->evaluator);
    scratch_free(&planner->arena);
    scratch_free(&planner->scratch);
    free(planner);
}

thk_plan_request thk_plan_request_default(void) {
    return (thk_plan_request){.budget = QUERY_WORK,
                              .memory = QUERY_MEMORY,
                              .max_entities = thk_world_def_default().max_entities};
}

/* ---- The goal ---- */

static const Problem *check_problem(Compiler *compiler, uint32_t source, const char *seen_from) {
    const Symbol *viewer =
        seen_from ? names_find(&compiler->brain->declared.nodes, seen_from) : NULL;
    const Term *term = parse_lone_expression(compiler->report, source,
                                             viewer ? viewer->declaration->section : NULL, "goal");
    Stages stages = {0};
    if (!term || !check_goal(compiler, NULL, term, &stages)) return NULL;
    Problem *problem = problem_make(compiler, domain_add_goal(compiler, &stages, NULL));
    if (problem && !problem->is_closed) problem_complete(compiler, problem);
    return compiler->report->errors ? NULL : problem;
}

static thk_status compile_goal(thk_planner *planner, const thk_plan_request *request,
                               const Problem **problem, thk_error *error) {
    thk_brain *brain = planner->brain;
    thk_value text = request->goal;
    if (text.kind != THK_TEXT || text.count > MOST_GOAL_BYTES)
        return error_set(error, THK_BAD_REQUEST, "goal: expected text of at most %d bytes",
                         MOST_GOAL_BYTES);
    uint32_t source = brain->source_count;
    thk_source *sources = NEW_ARRAY(&planner->scratch, thk_source, source + 1);
    sources[source] = (thk_source){NULL, text.as.text, text.count};
    Report report = {.arena = &planner->scratch, .sources = sources};
    planner->domain = (Domain){brain->domain, .ref_count = brain->domain->ref_count,
                               .agent_location = brain->domain->agent_location,
                               .has_bringers = brain->domain->has_bringers};
    Compiler compiler =
        compiler_for_goal(brain, &planner->arena, &report, &planner->evaluator->tick);
    compiler.domain = &planner->domain;
    *problem = check_problem(&compiler, source, request->seen_from);
    planner->local_count = compiler.local_count;
    if (*problem) return THK_OK;
    if (!report.findings.count) return error_set(error, THK_COMPILE, "goal: it cannot be compiled");
    const Finding *first = &report.findings.items[0];
    if (first->site.source != source)
        return error_set(error, THK_COMPILE, "line %u of the brain: %s", first->site.line,
                         first->message);
    return error_set(error, THK_COMPILE, "goal, column %u: %s", report_column(&report, first->site),
                     first->message);
}

/* Nil unless the goal comes first among the arguments at which the parser stands. */
static thk_value goal_text(Parser *parser, const char *source) {
    if (token_is(parser->token, "goal") && token_is(parser->token + 1, ":")) parser->token += 2;
    Site first = parser->token->site;
    if (!parse_expression(parser) || token_is(parser->token, ":")) return thk_nil();
    Site last = parser->token[-1].site;
    return thk_text(source + first.offset, last.offset + last.size - first.offset);
}

thk_value thk_only_goal(const thk_source *sources, size_t count) {
    Arena arena = {0};
    Report report = {.arena = &arena, .sources = sources};
    thk_registry *built_ins = thk_registry_create();
    thk_value only = thk_nil();
    bool is_alone = true;
    for (uint32_t i = 0; i < count; i++) {
        const Token *first = lex(&report, i);
        for (const Token *token = first; is_alone && token->kind != THK_TOKEN_END; token++) {
            if (token->kind != THK_TOKEN_NAME || token->quoted ||
                !registry_node_plans(built_ins, token->text) || !token_is(token + 1, "(") ||
                (token > first && token_is(token - 1, "expands")))
                continue;
            Parser parser = {.report = &report, .arena = &arena, .token = token + 2};
            thk_value goal = goal_text(&parser, sources[i].text);
            is_alone =
                goal.kind == THK_TEXT &&
                (only.kind == THK_NIL ||
                 (only.count == goal.count && memcmp(only.as.text, goal.as.text, goal.count) == 0));
            only = goal;
        }
    }
    scratch_free(&arena);
    thk_registry_destroy(built_ins);
    return is_alone ? only : thk_nil();
}

/* ---- The agent ---- */

/* The request's entities and state as one update, since each may refer to the other. */
static thk_status make_update(thk_planner *planner, const thk_plan_request *request, uint64_t id,
                              thk_tick_input *input, thk_error *error) {
    Arena *arena = &planner->scratch;
    if (request->state.kind != THK_NIL && !wire_is_map(request->state))
        return error_set(error, THK_BAD_REQUEST, "state: %s",
                         wire_mismatch(arena, "a map", request->state));
    if (request->entities.kind != THK_NIL && !wire_is_list(request->entities))
        return error_set(error, THK_BAD_REQUEST, "entities: %s",
                         wire_mismatch(arena, "an array", request->entities));
    WireMap row = {0}, globals = {0};
    WireArray updates = {0};
    RESERVE_IN(arena, row, request->state.count + 1);
    wire_put(arena, &row, "id", thk_uint(id));
    for (size_t i = 0; i < request->state.count; i++) {
        thk_entry entry = request->state.as.entries[i];
        if (entry.key.kind != THK_TEXT)
            return error_set(error, THK_BAD_REQUEST, "state: %s",
                             wire_mismatch(arena, "text as a key", entry.key));
        if (names_find_sized(&planner->brain->global_names, entry.key.as.text, entry.key.count))
            PUSH_IN(arena, globals, entry);
        else if (!thk_is_text(entry.key, "id")) PUSH_IN(arena, row, entry);
    }
    for (size_t i = 0; i < request->entities.count; i++)
        PUSH_IN(arena, updates, thk_item(request->entities, i));
    PUSH_IN(arena, updates, wire_map(row));
    *input = (thk_tick_input){.update = wire_array(updates), .globals = wire_map(globals)};
    return THK_OK;
}

static bool fits_in_memory(void *context, size_t world_bytes, size_t scratch_bytes) {
    return world_bytes + scratch_bytes <= ((const thk_planner *)context)->memory;
}

/* Unlike a tick, this refuses any bad value, because the plan would then be for a different
 * situation. */
static thk_status apply_update(thk_planner *planner, const thk_tick_input *input, uint64_t own_id,
                               thk_error *error) {
    Arena *arena = &planner->scratch;
    thk_error cause;
    thk_workspace_limit_memory(planner->workspace, fits_in_memory, planner);
    thk_status status = thk_world_apply(planner->world, planner->workspace, input, &cause);
    thk_workspace_limit_memory(planner->workspace, NULL, NULL);
    if (status == THK_LIMIT && planner->workspace->limit.is_refused)
        return error_set(error, THK_LIMIT,
                         "state and entities: they need more than the search's %zu bytes of memory",
                         planner->memory);
    if (status != THK_OK) return error_set(error, status, "entities: %s", cause.message);
    if (!planner->workspace->rejections.count) return THK_OK;
    const thk_rejection *first = planner->workspace->rejections.items;
    const char *place = "state";
    if (thk_is_text(first->field, "id")) place = "entities";
    else if (first->id.kind != THK_NIL && first->id.as.uint != own_id)
        place = scratch_format(arena, "entity %llu", (unsigned long long)first->id.as.uint);
    return error_set(error, THK_BAD_REQUEST, "%s, '%.*s': %.*s", place, (int)first->field.count,
                     first->field.as.text, (int)first->message.count, first->message.as.text);
}

static thk_status make_up_agent(thk_planner *planner, const thk_plan_request *request,
                                thk_error *error) {
    uint64_t id = OWN_ID;
    thk_value given_id = thk_get(request->state, "id");
    if (given_id.kind != THK_NIL && !thk_to_uint(given_id, &id))
        return error_set(error, THK_BAD_REQUEST, "state, 'id': %s",
                         wire_mismatch(&planner->scratch, "an unsigned integer", given_id));
    thk_world_def def = thk_world_def_default();
    def.max_entities = request->max_entities;
    thk_world *world = planner->world = thk_world_create(planner->brain, &def);
    planner->owns_world = true;
    thk_tick_input input;
    thk_status status = make_update(planner, request, id, &input, error);
    if (status == THK_OK) status = apply_update(planner, &input, id, error);
    if (status != THK_OK) return status;
    uint32_t slot = entity_find(&world->entities, id);
    if (!agent_block(world, slot))
        agent_assign(world, planner->workspace, slot, planner->brain->trees.items[0]);
    planner->agent = entity_handle(&world->entities, slot);
    return THK_OK;
}

static thk_status find_agent(thk_planner *planner, const thk_plan_request *request,
                             thk_error *error) {
    planner->world = request->world;
    uint32_t slot = entity_find(&request->world->entities, request->agent);
    if (!slot || !agent_block(request->world, slot))
        return error_set(error, THK_NOT_FOUND, "the world has no agent %llu",
                         (unsigned long long)request->agent);
    planner->agent = entity_handle(&request->world->entities, slot);
    return THK_OK;
}

thk_status thk_planner_start(thk_planner *planner, const thk_plan_request *request,
                             thk_error *error) {
    thk_brain *brain = thk_brain_retain(request->world ? request->world->brain : request->brain);
    forget_request(planner);
    scratch_reset(&planner->arena);
    scratch_reset(&planner->scratch);
    planner->brain = brain;
    planner->memory = request->memory;
    planner->has_ended = false;
    PlanJobOptions order = {
        .is_fast = request->fast, .budget = request->budget, .memory = request->memory};
    thk_status status = compile_goal(planner, request, &order.problem, error);
    if (status == THK_OK)
        status = (request->world ? find_agent : make_up_agent)(planner, request, error);
    if (status == THK_OK) job_start(planner->job, brain, &order);
    else forget_world(planner);
    return status;
}

static void run_job(thk_planner *planner, uint64_t work) {
    thk_world *world = planner->world;
    uint32_t slot = handle_slot(entity_if_alive(&world->entities, planner->agent));
    planner->plan = NULL;
    if (slot) {
        RESERVE(planner->workspace->locals, planner->local_count);
        workspace_begin(planner->workspace, world);
        Tick *tick = tick_enter_block(planner->workspace, agent_block(world, slot));
        planner->plan =
            job_run(planner->job, tick, address_lane(world->entities.lane_addresses[slot]), work,
                    RUN_AT_LENGTH);
    }
    planner->has_ended = !planner->plan || planner->plan->outcome != SEARCH_RUNNING;
    if (planner->has_ended) forget_world(planner);
}

bool thk_planner_run(thk_planner *planner, uint64_t work, thk_plan_progress *progress) {
    if (!planner->has_ended) run_job(planner, work);
    JobProgress done = job_progress(planner->job);
    if (progress) *progress = (thk_plan_progress){done.work, done.expanded, done.lower_bound};
    return planner->has_ended;
}

thk_status thk_planner_result(thk_planner *planner, thk_value *result, thk_error *error) {
    const Plan *plan = planner->plan;
    Arena *arena = &planner->arena;
    if (!plan)
        return error_set(error, THK_NOT_FOUND, "the agent was removed while its plan was sought");
    if (plan->outcome == SEARCH_ERROR && plan->site->source == planner->brain->source_count)
        return error_set(error, THK_BAD_REQUEST, "goal: %s", plan->reason);
    if (plan->outcome == SEARCH_ERROR)
        return error_set(error, THK_BAD_REQUEST, "line %u of the brain: %s", plan->site->line,
                         plan->reason);
    bool is_found = plan->outcome == SEARCH_FOUND;
    WireMap map = {0};
    WireArray missing = {0};
    for (size_t i = 0; i < plan->missing.count; i++)
        PUSH_IN(arena, missing, thk_string(plan->missing.items[i]));
    wire_put(arena, &map, "status",
             thk_string(is_found                       ? "found"
                        : plan->outcome == SEARCH_NONE ? "none"
                                                       : "budget"));
    wire_put(arena, &map, "steps",
             moves_describe(arena, planner->brain, plan->moves.items, plan->moves.count));
    wire_put(arena, &map, "cost", is_found ? thk_float(plan->cost) : thk_nil());
    wire_put(arena, &map, "optimal", thk_bool(is_found && plan->is_optimal));
    if (!is_found) wire_put(arena, &map, "reason", thk_string(plan->reason));
    if (plan->outcome == SEARCH_NONE) wire_put(arena, &map, "missing", wire_array(missing));
    if (plan->outcome == SEARCH_BUDGET)
        wire_put(arena, &map, "more_may_help", thk_bool(!plan->is_at_fixed_limit));
    wire_put(arena, &map, "work", thk_uint(job_progress(planner->job).work));
    wire_put(arena, &map, "expanded", thk_uint(job_progress(planner->job).expanded));
    *result = wire_map(map);
    return THK_OK;
}

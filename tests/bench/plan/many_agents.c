#include "many_agents.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "common/report.h"
#include "interfaces.h"
#include "support/system.h"

enum { MOST_TICKS = 100000 };

typedef struct {
    const PlanQuery *query;
    VECTOR(thk_value) actions; /* that it has started */
} Agent;

typedef struct {
    Arena arena;
    Agent *agents; /* by id */
    size_t count, planned;
    thk_world *world;
    thk_workspace *workspace;
    VECTOR(uint64_t) tickets; /* started, and not yet reported */
    double longest_cpu_ms;    /* of one tick's thinking */
} Population;

/* Queries with the same goal have one tree. It is named after the first of them. */
static size_t first_with_goal(const PlanQueries *queries, size_t query) {
    size_t first = 0;
    while (strcmp(queries->items[first].goal, queries->items[query].goal) != 0) first++;
    return first;
}

/* Gives each goal a tree. Returns the source, and the update that creates the agents. */
static const char *make_agents(Population *population, const PlanQueries *queries,
                               thk_value *update) {
    Arena *arena = &population->arena;
    const char *trees = "";
    VECTOR(size_t) solvable = {0};
    for (size_t i = 0; i < queries->count; i++) {
        const PlanQuery *query = &queries->items[i];
        if (first_with_goal(queries, i) == i)
            trees = scratch_format(arena, "%stree t%zu { achieve(%s) }\n", trees, i, query->goal);
        if (query->cost < INFINITY && query->cost > 0) PUSH_IN(arena, solvable, i);
    }
    if (!solvable.count) return NULL;
    thk_value *rows = NEW_ARRAY(arena, thk_value, population->count);
    for (size_t id = 0; id < population->count; id++) {
        size_t chosen = solvable.items[id % solvable.count];
        const PlanQuery *query = population->agents[id].query = &queries->items[chosen];
        thk_entry *row = NEW_ARRAY(arena, thk_entry, query->state.count + 2);
        row[0] = thk_pair("id", thk_uint(id));
        row[1] = thk_pair(
            "tree", thk_string(scratch_format(arena, "t%zu", first_with_goal(queries, chosen))));
        for (size_t i = 0; i < query->state.count; i++) row[i + 2] = query->state.as.entries[i];
        rows[id] = thk_map(row, query->state.count + 2);
    }
    *update = thk_array(rows, population->count);
    return scratch_format(arena, "%s%s", queries->items[0].source, trees);
}

/* Returns how long the agents thought, or -1 after a complaint. */
static int64_t tick(Population *population, thk_tick_input input) {
    thk_error error;
    thk_tick_output output;
    input.dt = 0.05;
    if (thk_world_apply(population->world, population->workspace, &input, &error)) {
        complain("%s", error.message);
        return -1;
    }
    clock_t cpu_began = clock();
    int64_t began = now_ns();
    thk_world_think(population->world, population->workspace, &output);
    int64_t ns = now_ns() - began;
    population->longest_cpu_ms =
        fmax(population->longest_cpu_ms, (double)(clock() - cpu_began) * 1e3 / CLOCKS_PER_SEC);
    if (input.succeeded.count) population->tickets.count = 0;
    for (size_t i = 0; i < output.start.count; i++) {
        Agent *agent = &population->agents[output.start.agent[i]];
        population->planned += agent->actions.count == 0;
        PUSH_IN(&population->arena, agent->actions, output.actions[output.start.action[i]].name);
        PUSH_IN(&population->arena, population->tickets, output.start.ticket[i]);
    }
    return ns;
}

static bool time_planning(Population *population, const char *name, thk_value update,
                          CrowdTargets targets) {
    int64_t first = tick(population, (thk_tick_input){.update = update}), longest = first,
            all = first;
    size_t ticks = 1;
    for (; first >= 0 && population->planned < population->count && ticks < MOST_TICKS; ticks++) {
        int64_t ns = tick(population, (thk_tick_input){0});
        longest = ns > longest ? ns : longest;
        all += ns;
    }
    if (population->planned < population->count)
        return complain("%s: only %zu agents got a plan", name, population->planned);
    report_heading("%s, %zu agents at once", name, population->count);
    report((Figure){"until all have a plan", (double)ticks, "ticks", .target = targets.ticks});
    report((Figure){"thinking, in the first tick", (double)first / 1e6, .unit = "ms"});
    report((Figure){"thinking, in the longest tick", (double)longest / 1e6, "ms",
                    .target = targets.longest_ms});
    report((Figure){"the same in processor time", population->longest_cpu_ms, .unit = "ms"});
    report((Figure){"thinking, mean", (double)all / 1e6 / (double)ticks, .unit = "ms"});
    double work = (double)thk_world_get_stats(population->world).planning_work;
    report((Figure){"work for each agent", work / (double)population->count, .unit = "units"});
    return true;
}

static bool check_plans(Population *population) {
    for (size_t i = 0; population->tickets.count && i < MOST_TICKS; i++) {
        thk_value tickets =
            thk_packed(THK_U64, population->tickets.items, population->tickets.count);
        if (tick(population, (thk_tick_input){.succeeded = tickets}) < 0) return false;
    }
    for (size_t id = 0; id < population->count; id++) {
        const Agent *agent = &population->agents[id];
        double cost = replay_names(agent->query, agent->actions.items, agent->actions.count);
        if (cost != agent->query->cost)
            return complain("WRONG: agent %zu, on %s: cost %g", id, agent->query->name, cost);
    }
    return true;
}

bool bench_many_agents(const char *name, const PlanQueries *queries, size_t agent_count,
                       CrowdTargets targets) {
    Population population = {.count = agent_count, .workspace = thk_workspace_create()};
    population.agents = NEW_ARRAY(&population.arena, Agent, agent_count);
    thk_value update = thk_nil();
    const char *source = make_agents(&population, queries, &update);
    BrainFiles files = brain_files_of_text(name, source ? source : "");
    files.hides_warnings = true;
    bool is_right = source ? brain_files_compile(&files) : complain("%s has no plans", name);
    if (is_right) {
        thk_world_def def = thk_world_def_default();
        population.world = thk_world_create(files.brain, &def);
        is_right = time_planning(&population, name, update, targets) && check_plans(&population);
    }
    thk_world_destroy(population.world);
    thk_workspace_destroy(population.workspace);
    brain_files_free(&files);
    scratch_free(&population.arena);
    return is_right;
}

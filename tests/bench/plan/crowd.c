#include "crowd.h"

#include <math.h>
#include <stdio.h>

#include "routes.h"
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
} Crowd;

/* Gives each query a tree. Returns the source, and the update that creates the agents. */
static const char *make_agents(Crowd *crowd, const PlanQueries *queries, thk_value *update) {
    Arena *arena = &crowd->arena;
    const char *trees = "";
    VECTOR(size_t) solvable = {0};
    for (size_t i = 0; i < queries->count; i++) {
        if (queries->items[i].cost == INFINITY || queries->items[i].cost == 0) continue;
        trees = scratch_format(arena, "%stree t%zu { achieve(%s) }\n", trees, i,
                               queries->items[i].goal);
        PUSH_IN(arena, solvable, i);
    }
    if (!solvable.count) return NULL;
    thk_value *rows = NEW_ARRAY(arena, thk_value, crowd->count);
    for (size_t id = 0; id < crowd->count; id++) {
        size_t chosen = solvable.items[id % solvable.count];
        const PlanQuery *query = crowd->agents[id].query = &queries->items[chosen];
        thk_entry *row = NEW_ARRAY(arena, thk_entry, query->state.count + 2);
        row[0] = thk_pair("id", thk_uint(id));
        row[1] = thk_pair("tree", thk_string(scratch_format(arena, "t%zu", chosen)));
        for (size_t i = 0; i < query->state.count; i++) row[i + 2] = query->state.as.entries[i];
        rows[id] = thk_map(row, query->state.count + 2);
    }
    *update = thk_array(rows, crowd->count);
    return scratch_format(arena, "%s%s", queries->items[0].source, trees);
}

/* Returns how long the agents thought, or -1 after a complaint. */
static int64_t tick(Crowd *crowd, thk_tick_input input) {
    thk_error error;
    thk_tick_output output;
    input.dt = 0.05;
    if (thk_world_apply(crowd->world, crowd->workspace, &input, &error)) {
        complain("%s", error.message);
        return -1;
    }
    int64_t began = now_ns();
    thk_world_think(crowd->world, crowd->workspace, &output);
    int64_t ns = now_ns() - began;
    if (input.succeeded.count) crowd->tickets.count = 0;
    for (size_t i = 0; i < output.start.count; i++) {
        Agent *agent = &crowd->agents[output.start.agent[i]];
        crowd->planned += agent->actions.count == 0;
        PUSH_IN(&crowd->arena, agent->actions, output.actions[output.start.action[i]].name);
        PUSH_IN(&crowd->arena, crowd->tickets, output.start.ticket[i]);
    }
    return ns;
}

static bool time_planning(Crowd *crowd, const char *name, thk_value update) {
    int64_t first = tick(crowd, (thk_tick_input){.update = update}), longest = first, all = first;
    size_t ticks = 1;
    for (; first >= 0 && crowd->planned < crowd->count && ticks < MOST_TICKS; ticks++) {
        int64_t ns = tick(crowd, (thk_tick_input){0});
        longest = ns > longest ? ns : longest;
        all += ns;
    }
    if (crowd->planned < crowd->count)
        return complain("%s: only %zu agents got a plan", name, crowd->planned);
    printf("%s, %zu agents at once: all have a plan after %zu ticks; thinking took %.2f ms in the "
           "first, %.2f at most, %.2f on average\n",
           name, crowd->count, ticks, (double)first / 1e6, (double)longest / 1e6,
           (double)all / 1e6 / (double)ticks);
    return true;
}

static bool check_plans(Crowd *crowd) {
    for (size_t i = 0; crowd->tickets.count && i < MOST_TICKS; i++) {
        thk_value tickets = thk_packed(THK_U64, crowd->tickets.items, crowd->tickets.count);
        if (tick(crowd, (thk_tick_input){.succeeded = tickets}) < 0) return false;
    }
    for (size_t id = 0; id < crowd->count; id++) {
        const Agent *agent = &crowd->agents[id];
        double cost = replay_names(agent->query, agent->actions.items, agent->actions.count);
        if (cost != agent->query->cost)
            return complain("WRONG: agent %zu, on %s: cost %g", id, agent->query->name, cost);
    }
    return true;
}

bool bench_crowd(const char *name, const PlanQueries *queries, size_t agent_count) {
    Crowd crowd = {.count = agent_count, .workspace = thk_workspace_create()};
    crowd.agents = NEW_ARRAY(&crowd.arena, Agent, agent_count);
    thk_value update = thk_nil();
    const char *source = make_agents(&crowd, queries, &update);
    BrainFiles files = brain_files_of_text(name, source ? source : "");
    files.hides_warnings = true;
    bool is_right = source ? brain_files_compile(&files) : complain("%s has no plans", name);
    if (is_right) {
        thk_world_def def = thk_world_def_default();
        crowd.world = thk_world_create(files.brain, &def);
        is_right = time_planning(&crowd, name, update) && check_plans(&crowd);
    }
    thk_world_destroy(crowd.world);
    thk_workspace_destroy(crowd.workspace);
    brain_files_free(&files);
    scratch_free(&crowd.arena);
    return is_right;
}

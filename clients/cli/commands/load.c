#include <stdlib.h>

#include "commands/commands.h"
#include "load/load.h"
#include "support/brain_files.h"
#include "support/connect.h"
#include "support/json.h"
#include "support/plugins.h"
#include "support/system.h"

/* The game's side needs about 80 bytes for each. */
enum { MAX_AGENTS_IN_ALL = 100000000 };

static bool run_and_report(const LoadSettings *load_settings, Workload *workload, bool json) {
    LoadResult result;
    catch_interrupts();
    if (!load_run(load_settings, workload, &result)) return false;
    load_report(load_settings, workload->agents, &result, json);
    if (!load_kept_rate(load_settings, &result)) {
        fflush(stdout);
        return complain("could not keep %g Hz: the run reached %.4g Hz, and ended %.2f s behind",
                        load_settings->rate, load_reached_rate(load_settings, &result),
                        result.behind_seconds);
    }
    return !result.has_checksum || result.checksums_right;
}

/* Whether the value of --workload, which may be NULL, is the open world and not guard. */
static bool is_open_world(const char *name, size_t file_count) {
    const Usage *usage = &load_command.usage;
    if (name && file_count > 0) usage_error(usage, "give --workload or a brain's FILE, not both");
    if (!name || strcmp(name, "guard") == 0) return false;
    if (strcmp(name, "open-world") == 0) return true;
    usage_error(usage, "--workload is guard or open-world, not '%s'", name);
}

static Workload *choose_workload(BrainFiles *files, const thk_registry *registry, const char *tree,
                                 uint32_t agents, bool plans) {
    if (files->count == 0) return guard_workload_create(agents);
    if (!brain_files_compile_with(files, registry)) return NULL;
    if (plans) return generated_states_create(files->sources, files->count, files->brain);
    return generated_workload_create(files->sources, files->count, files->brain, tree, agents);
}

/* What only plan queries take. */
typedef struct {
    PlanOptions query;
    const char *states_path;
    uint64_t pipeline;
    thk_value states; /* read from that path */
} QuerySettings;

/* Turns `load_settings` into one for plan queries, if there is a goal. */
static bool choose_queries(QuerySettings *settings, LoadSettings *load_settings,
                           size_t file_count) {
    const Usage *usage = &load_command.usage;
    PlanOptions *query = &settings->query;
    if (!query->goal) {
        if (query->assignments.count || query->entities_path || query->search || query->budget ||
            settings->states_path || settings->pipeline)
            usage_error(usage, "the options of plan queries need --goal");
        return true;
    }
    if (file_count == 0) usage_error(usage, "--goal needs a brain's FILE");
    if (load_settings->ticks || load_settings->worlds > 1 || load_settings->rows ||
        load_settings->waits)
        usage_error(usage, "--ticks, --worlds, --rows and --waiting don't go with --goal");
    if (settings->states_path && query->assignments.count)
        usage_error(usage, "give --state or --states, not both");
    load_settings->query = query;
    load_settings->worlds = settings->pipeline ? settings->pipeline : 1;
    if (!plan_options_read(query, usage)) return false;
    if (query->state.count) load_settings->states = thk_array(&query->state, 1);
    if (!settings->states_path) return true;
    if (!read_json_array(settings->states_path, &settings->states)) return false;
    load_settings->states = settings->states;
    return load_settings->states.count > 0 || complain("%s holds no state", settings->states_path);
}

static int run(int argc, char **argv) {
    LoadSettings load_settings = {.connections = 4, .worlds = 1, .rate = 20};
    uint64_t agents = 1000;
    const char *tree = NULL, *workload_name = NULL;
    bool json = false, quiet = false;
    TextList plugin_paths;
    QuerySettings queries = {0};
    Option options[] = {
        DAEMON_OPTIONS(&load_settings.address),
        {"connections", "C", "connections", .count = &load_settings.connections, .min = 1,
         .max = 1e4},
        {"worlds", "W", "worlds on each connection", .count = &load_settings.worlds, .min = 1,
         .max = 1e4},
        {"agents", "N", "agents in each world", .count = &agents, .min = 1, .max = 1e7},
        {"rate", "HZ", "ticks a second in each world; 0 is flat out", .number = &load_settings.rate,
         .max = 1e4},
        {"seconds", "S", "stop after this long (default 10, or an hour with --ticks)",
         .number = &load_settings.seconds, .min = 0.01, .max = 1e6},
        {"ticks", "T", "stop after this many ticks in each world", .count = &load_settings.ticks,
         .min = 2, .max = 1e9},
        {"workload", "NAME", "without FILE: guard (the default) or open-world",
         .text = &workload_name},
        {"tree", "NAME", "the agents' tree (default each tree of FILE in turn)", .text = &tree},
        PLAN_OPTIONS(&queries.query),
        {"states", "FILE", "with --goal: a JSON array of states to take in turn",
         .text = &queries.states_path},
        {"pipeline", "N", "with --goal: queries in flight on each connection (default 1)",
         .count = &queries.pipeline, .min = 1, .max = 64},
        plugin_option(&plugin_paths),
        {"rows", NULL, "ask for replies as rows, not columns", .flag = &load_settings.rows},
        {"waiting", NULL, "play as clients that wait for the disk, not as holders",
         .flag = &load_settings.waits},
        {"json", NULL, "report as JSON", .flag = &json},
        {"quiet", NULL, "show no progress", .flag = &quiet},
        {0},
    };
    const Usage *usage = &load_command.usage;
    Operands paths = parse_options(usage, options, argc, argv);
    if (tree && paths.count == 0) usage_error(usage, "--tree needs a brain's FILE");
    if (load_settings.rate && load_settings.rate < 0.01)
        usage_error(usage, "--rate is 0, or at least 0.01");
    if (load_settings.connections * load_settings.worlds * agents > MAX_AGENTS_IN_ALL)
        usage_error(usage, "more than %d agents in all", MAX_AGENTS_IN_ALL);
    bool plays_open_world = is_open_world(workload_name, paths.count);
    if (plays_open_world && !load_settings.seconds && !load_settings.ticks)
        load_settings.ticks = OPEN_WORLD_TICKS;
    if (!load_settings.seconds) load_settings.seconds = load_settings.ticks ? 3600 : 10;
    load_settings.progress = !quiet;

    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    BrainFiles files = {0};
    Workload *workload = NULL;
    if (choose_queries(&queries, &load_settings, paths.count) &&
        brain_files_read(&files, paths.items, paths.count))
        workload = plays_open_world
                       ? open_world_workload_create((uint32_t)agents, load_settings.ticks)
                       : choose_workload(&files, plugins->registry, tree, (uint32_t)agents,
                                         load_settings.query != NULL);
    bool passed = workload && run_and_report(&load_settings, workload, json);
    if (workload) workload->destroy(workload);
    brain_files_free(&files);
    plugin_set_destroy(plugins);
    plan_options_free(&queries.query);
    json_free(queries.states);
    return passed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command load_command = {
    {"thicket load", "[FILE...]",
     "Load-test a daemon with a built-in workload, your brain or plan queries.",
     .max_operands = -1},
    run,
};

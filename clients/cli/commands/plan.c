#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include <thicket/plan.h>
#include <thicket/symbols.h>

#include "commands/commands.h"
#include "pddl/pddl.h"
#include "support/brain_files.h"
#include "support/json.h"
#include "support/plan_options.h"
#include "support/plan_text.h"
#include "support/plugins.h"
#include "support/system.h"

enum { EXIT_NO_PLAN = 3, EXIT_OUT_OF_BUDGET = 4, WORK_BETWEEN_LOOKS = 10000000 };

#define OFFLINE_BUDGET UINT64_C(100000000000)

typedef struct {
    PlanOptions query;
    uint64_t mebibytes;
    bool json, quiet, source;
} Settings;

static void search(thk_planner *planner, const Settings *settings) {
    int64_t start = now_ns(), next_line = start + NS_PER_SECOND;
    thk_plan_progress progress;
    while (!thk_planner_run(planner, WORK_BETWEEN_LOOKS, &progress)) {
        int64_t now = now_ns();
        if (settings->quiet || now < next_line) continue;
        next_line = now + NS_PER_SECOND;
        fprintf(stderr, "%4.0f s %12" PRIu64 " states, %.1f%% of the budget",
                (double)(now - start) / NS_PER_SECOND, progress.expanded,
                100 * (double)progress.work / (double)settings->query.budget);
        if (!settings->query.fast)
            fprintf(stderr, "; no plan costs less than %g", progress.lower_bound);
        fputc('\n', stderr);
    }
}

static int report(thk_value result, const Settings *settings) {
    if (settings->json) {
        json_print(stdout, result);
        putchar('\n');
    } else {
        plan_print(stdout, result);
    }
    thk_value status = thk_get(result, "status");
    if (thk_is_text(status, "found")) return EXIT_SUCCESS;
    if (thk_is_text(status, "none")) return EXIT_NO_PLAN;
    if (!settings->json && thk_get(result, "more_may_help").as.boolean)
        complain("raise --budget or --memory%s",
                 settings->query.fast ? "" : ", or try --search fast");
    return EXIT_OUT_OF_BUDGET;
}

static int plan(thk_brain *brain, thk_value goal, const char *seen_from, const Settings *settings) {
    thk_plan_request request = thk_plan_request_default();
    request.brain = brain;
    request.goal = goal;
    request.seen_from = seen_from;
    request.state = settings->query.state;
    request.entities = settings->query.entities;
    request.fast = settings->query.fast;
    request.budget = settings->query.budget;
    request.memory = (size_t)settings->mebibytes << 20;

    thk_planner *planner = thk_planner_create();
    thk_error error;
    thk_value result;
    thk_status status = thk_planner_start(planner, &request, &error);
    if (status == THK_OK) {
        search(planner, settings);
        status = thk_planner_result(planner, &result, &error);
    }
    if (status != THK_OK) complain("%s", error.message);
    int exit_status = status == THK_OK ? report(result, settings) : EXIT_BAD_INPUT;
    thk_planner_destroy(planner);
    return exit_status;
}

/* The name of the declaration whose source holds `text`, or NULL. */
static const char *declaration_with(const BrainFiles *files, const thk_symbols *symbols,
                                    const char *text) {
    for (const thk_symbol *symbol = symbols->items; symbol < symbols->items + symbols->count;
         symbol++) {
        const char *start = files->sources[symbol->range.source].text + symbol->range.offset;
        if ((uintptr_t)text - (uintptr_t)start < symbol->range.size) return symbol->name;
    }
    return NULL;
}

static int plan_brain(BrainFiles *files, const thk_registry *registry, const char *goal,
                      const Settings *settings) {
    if (!brain_files_compile_with(files, registry)) return EXIT_BAD_INPUT;
    thk_value text = goal ? thk_string(goal) : thk_only_goal(files->sources, files->count);
    if (text.kind != THK_TEXT) {
        complain("the brain has no `achieve`, or several, so give a condition with --goal");
        return EXIT_BAD_USAGE;
    }
    thk_symbols *symbols = thk_brain_symbols(files->brain);
    int status = plan(files->brain, text, declaration_with(files, symbols, text.as.text), settings);
    thk_symbols_destroy(symbols);
    return status;
}

static int plan_pddl(const BrainFiles *files, thk_registry *registry, const Settings *settings) {
    PddlBrain translated;
    PddlError error;
    if (!pddl_translate(&files->sources[0], &files->sources[1], &translated, &error)) {
        complain("%s", error.text);
        return EXIT_BAD_INPUT;
    }
    const char *goal = settings->query.goal ? settings->query.goal : translated.goal;
    int status = EXIT_SUCCESS;
    if (settings->source) {
        printf("%stree solve { achieve(%s) }\n", translated.source, goal);
    } else {
        BrainFiles brain = brain_files_of_text("the translated problem", translated.source);
        brain.hides_warnings = true; /* they would be about text that the user didn't write */
        thk_registry_allow_large_brains(registry);
        status = plan_brain(&brain, registry, goal, settings);
        brain_files_free(&brain);
    }
    free(translated.source);
    free(translated.goal);
    return status;
}

static bool names_pddl(Operands paths) {
    for (size_t i = 0; i < paths.count; i++) {
        const char *extension = strrchr(paths.items[i], '.');
        if (extension && strcasecmp(extension, ".pddl") == 0) return true;
    }
    return false;
}

static int run(int argc, char **argv) {
    Settings settings = {.query.budget = OFFLINE_BUDGET, .mebibytes = 2048};
    TextList plugin_paths;
    Option options[] = {
        PLAN_OPTIONS(&settings.query),
        {"memory", "MIB", "give up at this much memory", .count = &settings.mebibytes, .min = 1,
         .max = 1e6},
        plugin_option(&plugin_paths),
        {"source", NULL, "print PDDL as brain source, and don't plan", .flag = &settings.source},
        {"json", NULL, "print the result of the `plan` method", .flag = &settings.json},
        {"quiet", NULL, "show no progress", .flag = &settings.quiet},
        {0},
    };
    const Usage *usage = &plan_command.usage;
    Operands paths = parse_options(usage, options, argc, argv);
    bool is_pddl = names_pddl(paths);
    if (is_pddl ? paths.count != 2 : settings.source)
        usage_error(usage, "expected two files, DOMAIN.pddl PROBLEM.pddl");

    int status = EXIT_BAD_INPUT;
    BrainFiles files = {0};
    PluginSet *plugins =
        plan_options_read(&settings.query, usage) ? load_plugins_or_complain(&plugin_paths) : NULL;
    if (plugins &&
        (is_pddl ? foreign_files_read : brain_files_read)(&files, paths.items, paths.count))
        status = is_pddl ? plan_pddl(&files, plugins->registry, &settings)
                         : plan_brain(&files, plugins->registry, settings.query.goal, &settings);
    brain_files_free(&files);
    if (plugins) plugin_set_destroy(plugins);
    plan_options_free(&settings.query);
    return status;
}

const Command plan_command = {
    {"thicket plan", "FILE...", "Find a plan with a brain, or for DOMAIN.pddl PROBLEM.pddl.",
     .min_operands = 1, .max_operands = -1},
    run,
};

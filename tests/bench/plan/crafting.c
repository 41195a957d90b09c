#include "crafting.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "common/report.h"
#include "interfaces.h"
#include "recipes.h"
#include "search/tuning.h"
#include "support/system.h"

#define FOLDER SOURCE_ROOT "/tests/bench/plan/crafting/"

/* What one kind of search gave for one problem. */
typedef struct {
    double cost; /* INFINITY without a plan */
    bool is_proved;
    double work;
    Samples us;
} Outcome;

typedef struct {
    const char *name, *source, *goal;
    double least_cost; /* 0 if it is not known */
    BrainFiles files;
    Outcome outcomes[2]; /* of the default search, and of `fast` */
} Problem;

typedef struct {
    const Settings *settings;
    const char *name;
    Arena arena;
    VECTOR(Problem) problems;
    thk_planner *planner;
} Crafting;

static const char *text_at(Arena *arena, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? scratch_format(arena, "%s", text) : NULL;
}

/* A problem has its `source`, or the name of a file as `brain`. */
static bool load_problem(Crafting *crafting, const json_t *item) {
    Arena *arena = &crafting->arena;
    Problem problem = {text_at(arena, item, "name"), text_at(arena, item, "source"),
                       text_at(arena, item, "goal"),
                       json_number_value(json_object_get(item, "cost"))};
    if (!problem.source) {
        size_t size;
        char *text =
            read_file(scratch_format(arena, FOLDER "%s", text_at(arena, item, "brain")), &size);
        if (!text) return false;
        problem.source = scratch_text(arena, text, size);
        free(text);
    }
    problem.files = brain_files_of_text(problem.name, problem.source);
    problem.files.hides_warnings = true;
    bool compiles = brain_files_compile(&problem.files);
    PUSH_IN(arena, crafting->problems, problem);
    return compiles;
}

static bool load_file(Crafting *crafting, const char *name) {
    json_error_t error;
    json_t *list = json_load_file(scratch_format(&crafting->arena, FOLDER "%s", name), 0, &error);
    bool is_loaded = list || complain("%s: %s", name, error.text);
    size_t stride = crafting->settings->brief ? BRIEF_DIVISOR : 1;
    for (size_t i = 0; is_loaded && i < json_array_size(list); i += stride)
        is_loaded = load_problem(crafting, json_array_get(list, i));
    json_decref(list);
    return is_loaded;
}

static bool plan_once(Crafting *crafting, Problem *problem, bool fast) {
    thk_plan_request request = thk_plan_request_default();
    request.brain = problem->files.brain;
    request.goal = thk_string(problem->goal);
    request.fast = fast;
    request.budget = ACHIEVE_WORK;
    request.memory = ACHIEVE_MEMORY;
    thk_value result;
    int64_t ns;
    if (!plan_timed(crafting->planner, &request, &result, &ns)) return false;
    Outcome *outcome = &problem->outcomes[fast];
    samples_add(&outcome->us, (double)ns / 1e3);
    thk_to_float(thk_get(result, "work"), &outcome->work);
    outcome->cost = INFINITY;
    thk_value status = thk_get(result, "status");
    if (thk_is_text(status, "budget")) return true;
    if (!thk_is_text(status, "found")) return complain("WRONG: %s has a plan", problem->name);
    thk_to_float(thk_get(result, "cost"), &outcome->cost);
    outcome->is_proved = thk_get(result, "optimal").as.boolean;
    return replay_recipes(problem->source, problem->goal, thk_get(result, "steps")) ==
               outcome->cost ||
           complain("WRONG: the plan for %s does not replay", problem->name);
}

/* Where the least cost is not known, the cheaper of the two plans stands for it. */
static double least_cost_of(const Problem *problem) {
    return problem->least_cost ? problem->least_cost
                               : fmin(problem->outcomes[0].cost, problem->outcomes[1].cost);
}

static bool check_cost(const Problem *problem, const Outcome *outcome) {
    double least = least_cost_of(problem);
    return (outcome->is_proved ? outcome->cost == least : outcome->cost >= least) ||
           complain("WRONG: %s: cost %g, and the least is %g", problem->name, outcome->cost, least);
}

/* Every run goes through all the problems, so that the CPU is not trained on one. A search that
 * used up its budget is not repeated. */
static bool measure(Crafting *crafting, bool fast) {
    size_t count = crafting->problems.count;
    for (size_t n = 0; n < count * crafting->settings->runs; n++) {
        Problem *problem = &crafting->problems.items[n % count];
        if (problem->outcomes[fast].work < ACHIEVE_WORK && !plan_once(crafting, problem, fast))
            return false;
    }
    return true;
}

static void print_outcome(const Problem *problem, const Outcome *outcome) {
    printf("  %10.0f us %10.0f work  cost %4g of %4g%s %-6s  %s\n", samples_median(&outcome->us),
           outcome->work, outcome->cost, least_cost_of(problem), problem->least_cost ? " " : "?",
           outcome->is_proved ? "proved" : "", problem->name);
}

static bool report_search(Crafting *crafting, bool fast) {
    size_t count = crafting->problems.count;
    double *us = NEW_ARRAY(&crafting->arena, double, count);
    double solved = 0, proved = 0, worst = 0, total_us = 0, work = 0;
    bool is_right = true;
    report_heading("%s, %s search", crafting->name, fast ? "fast" : "default");
    for (size_t i = 0; i < count; i++) {
        const Problem *problem = &crafting->problems.items[i];
        const Outcome *outcome = &problem->outcomes[fast];
        if (crafting->settings->each) print_outcome(problem, outcome);
        is_right &= check_cost(problem, outcome);
        total_us += us[i] = samples_median(&outcome->us);
        work += outcome->work;
        if (outcome->cost == INFINITY) continue;
        solved++;
        proved += outcome->is_proved;
        worst = fmax(worst, outcome->cost / least_cost_of(problem));
    }
    report((Figure){"solved", solved, "problems", .target = (double)count, .is_least = true});
    report((Figure){"proved cheapest", 100 * proved / (double)count, "%", .target = fast ? 0 : 90,
                    .is_least = true});
    report((Figure){"cost of the worst plan", worst, "x the least", .target = fast ? 1.1 : 0});
    report((Figure){"median", quantile(us, count, 0.5), "us", .target = fast ? 100 : 1000});
    report((Figure){"longest", quantile(us, count, 1), .unit = "us"});
    report((Figure){"a unit of work", total_us * 1e3 / work, .unit = "ns"});
    return is_right;
}

bool bench_crafting(const Settings *settings, const char *name, const char *const *files) {
    Crafting crafting = {settings, name, .planner = thk_planner_create()};
    bool is_right = true;
    for (; is_right && *files; files++) is_right = load_file(&crafting, *files);
    is_right = is_right && measure(&crafting, false) && measure(&crafting, true) &&
               report_search(&crafting, false) && report_search(&crafting, true);
    thk_planner_destroy(crafting.planner);
    for (size_t i = 0; i < crafting.problems.count; i++)
        brain_files_free(&crafting.problems.items[i].files);
    scratch_free(&crafting.arena);
    return is_right;
}

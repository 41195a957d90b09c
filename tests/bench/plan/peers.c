#include "peers.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include <thicket/plan.h>

#include "common/report.h"
#include "common/subprocess.h"
#include "pddl/pddl.h"
#include "support/brain_files.h"
#include "support/system.h"

enum { WORK_BETWEEN_LOOKS = 2000000 };

/* Those of `thicket plan`. */
#define SEARCH_BUDGET UINT64_C(100000000000)
#define SEARCH_MEMORY ((size_t)2 << 30)

typedef struct {
    char *paths[2];         /* of the domain and the problem */
    double peer_seconds;    /* of its search; INFINITY if it found no plan */
    double began;           /* the processor time at which reading began */
    double reading_seconds; /* from the files to the compiled brain */
    double seconds;         /* from the goal's text to the result */
    bool is_solved;
    const char *outcome;
} Row;

typedef struct {
    const Settings *settings;
    Arena arena;
    thk_registry *registry;
    VECTOR(Row) rows;
} Contest;

/* The limit is on processor time, so that a busy machine solves the same problems. */
static double processor_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / NS_PER_SECOND;
}

static bool is_in_time(const Contest *contest, const Row *row) {
    return processor_seconds() - row->began <= contest->settings->limit;
}

/* Replays the plan against the PDDL files, so that the translator is checked too. */
static bool check_plan(Contest *contest, const Row *row, thk_value result) {
    const char *path = scratch_format(&contest->arena, "%s/plan", contest->settings->folder);
    FILE *file = fopen(path, "we");
    if (!file) return complain("cannot write %s", path);
    thk_value steps = thk_get(result, "steps");
    fprintf(file, "%.17g\n", thk_get(result, "cost").as.real);
    for (uint32_t i = 0; i < steps.count; i++) {
        thk_value action = thk_get(thk_item(steps, i), "action");
        fprintf(file, "%.*s\n", TEXT(action));
    }
    const char *command = scratch_format(&contest->arena, "%s../support/pddl_check.py '%s' '%s' %s",
                                         PYTHON, row->paths[0], row->paths[1], path);
    return fclose(file) == 0 && run_for_numbers(command, NULL, 0);
}

static bool search(Contest *contest, Row *row, thk_planner *planner, thk_plan_request request) {
    request.fast = true;
    request.budget = SEARCH_BUDGET;
    request.memory = SEARCH_MEMORY;
    thk_error error;
    thk_value result;
    double began = processor_seconds();
    row->reading_seconds = began - row->began;
    if (thk_planner_start(planner, &request, &error) != THK_OK)
        return complain("%s", error.message);
    bool has_ended = false;
    while (!has_ended && is_in_time(contest, row))
        has_ended = thk_planner_run(planner, WORK_BETWEEN_LOOKS, NULL);
    if (has_ended && thk_planner_result(planner, &result, &error) != THK_OK)
        return complain("%s", error.message);
    row->seconds = processor_seconds() - began;
    if (!has_ended || !is_in_time(contest, row)) return true;
    thk_value status = thk_get(result, "status");
    row->outcome = scratch_format(&contest->arena, "%.*s", TEXT(status));
    if (thk_is_text(status, "none") && row->peer_seconds < INFINITY)
        return complain("the planner says that there is no plan, but the peer found one");
    if (!thk_is_text(status, "found")) return true;
    row->outcome = scratch_format(&contest->arena, "%u steps", thk_get(result, "steps").count);
    row->is_solved = check_plan(contest, row, result);
    return row->is_solved;
}

/* A problem that the translator refuses counts as not solved. */
static bool solve(Contest *contest, Row *row) {
    row->began = processor_seconds();
    row->outcome = "out of time";
    BrainFiles pddl = {0}, brain = {0};
    PddlBrain translated = {0};
    PddlError error;
    bool is_right = foreign_files_read(&pddl, row->paths, 2);
    bool is_refused =
        is_right && !pddl_translate(&pddl.sources[0], &pddl.sources[1], &translated, &error);
    row->reading_seconds = processor_seconds() - row->began;
    if (is_refused) {
        row->outcome = scratch_format(&contest->arena, "refused: %s", error.text);
    } else if (is_right && is_in_time(contest, row)) {
        brain = brain_files_of_text(row->paths[1], translated.source);
        brain.hides_warnings = true;
        is_right = brain_files_compile_with(&brain, contest->registry);
        thk_plan_request request = thk_plan_request_default();
        request.brain = brain.brain;
        request.goal = thk_string(translated.goal);
        thk_planner *planner = thk_planner_create();
        is_right = is_right && search(contest, row, planner, request);
        thk_planner_destroy(planner);
    }
    free(translated.source);
    free(translated.goal);
    brain_files_free(&brain);
    brain_files_free(&pddl);
    if (!is_right) row->outcome = "wrong";
    return is_right || complain("WRONG: %s", row->paths[1]);
}

/* After a heading, each line has the domain's file, the problem's, and the peer's seconds or "-".
 * Tabs separate them, and further columns are ignored. */
static bool read_rows(Contest *contest, const char *path) {
    size_t size;
    char *text = read_file(path, &size), *rest = text;
    if (!text) return false;
    strsep(&rest, "\n");
    bool is_read = true;
    for (int number = 2; is_read && rest && *rest; number++) {
        char *line = strsep(&rest, "\n");
        Row row = {.peer_seconds = INFINITY};
        for (size_t i = 0; line && i < COUNT_OF(row.paths); i++)
            row.paths[i] = scratch_format(&contest->arena, "%s/%s", contest->settings->competition,
                                          strsep(&line, "\t"));
        const char *seconds = line ? strsep(&line, "\t") : "";
        if (strcmp(seconds, "-") != 0) row.peer_seconds = strtod(seconds, NULL);
        is_read = row.peer_seconds > 0 ||
                  complain("%s:%d: expected two files, and seconds above 0 or \"-\"", path, number);
        PUSH_IN(&contest->arena, contest->rows, row);
    }
    free(text);
    return is_read;
}

static void report_rows(Contest *contest, PeerTargets targets) {
    double solved = 0, by_peer = 0, seconds = 0, peer_seconds = 0;
    double *shares = NEW_ARRAY(&contest->arena, double, contest->rows.count);
    size_t by_both = 0;
    for (size_t i = 0; i < contest->rows.count; i++) {
        const Row *row = &contest->rows.items[i];
        solved += row->is_solved;
        by_peer += row->peer_seconds < INFINITY;
        if (!row->is_solved || row->peer_seconds == INFINITY) continue;
        seconds += row->seconds;
        peer_seconds += row->peer_seconds;
        shares[by_both++] = row->seconds / row->peer_seconds;
    }
    report((Figure){"solved by the peer", by_peer, .unit = "problems"});
    report((Figure){"solved", solved, "problems", .target = by_peer + targets.more_solved,
                    .is_least = true});
    report((Figure){"solved by both", (double)by_both, .unit = "problems"});
    if (!by_both) return;
    report((Figure){"the peer's search for those", peer_seconds * 1e3, .unit = "ms"});
    report((Figure){"search for those", seconds * 1e3, "ms", peer_seconds * 1e3,
                    targets.share_of_time});
    report((Figure){"search for the median one", 100 * quantile(shares, by_both, 0.5),
                    .unit = "% of the peer's"});
}

static bool run_table(Contest *contest, const char *path, PeerTargets targets) {
    if (!read_rows(contest, path)) return false;
    report_heading("%s: %zu problems, %g s each", path, contest->rows.count,
                   contest->settings->limit);
    bool is_right = true;
    for (size_t i = 0; i < contest->rows.count; i++) {
        Row *row = &contest->rows.items[i];
        is_right &= solve(contest, row);
        if (contest->settings->each)
            printf("  read %7.1f ms, search %7.1f ms, peer %7.1f ms  %s: %s\n",
                   row->reading_seconds * 1e3, row->seconds * 1e3, row->peer_seconds * 1e3,
                   row->paths[1], row->outcome);
    }
    report_rows(contest, targets);
    return is_right;
}

bool bench_beside_peer(const Settings *settings, const char *table, PeerTargets targets) {
    Contest contest = {settings, .registry = thk_registry_create()};
    thk_registry_allow_large_brains(contest.registry);
    const char *path = scratch_format(&contest.arena, "%s/%s", settings->competition, table);
    bool is_right = run_table(&contest, path, targets);
    thk_registry_destroy(contest.registry);
    scratch_free(&contest.arena);
    return is_right;
}

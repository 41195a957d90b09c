#include "feature_run.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <thicket/wire/methods.h>

#include "support/diagnostics.h"
#include "support/system.h"

void feature_run_begin(FeatureRun *run) {
    run->registry = thk_registry_create();
    run->workspace = thk_workspace_create();
    run->planner = thk_planner_create();
}

void feature_run_end(FeatureRun *run) {
    thk_planner_destroy(run->planner);
    thk_world_destroy(run->world);
    if (run->brain) thk_brain_release(run->brain);
    thk_workspace_destroy(run->workspace);
    thk_registry_destroy(run->registry);
    thk_buffer_free(&run->requests);
}

/* Records a request that the engine has just performed. `began` is when that started. */
static void record_request(FeatureRun *run, thk_method_id method, thk_params params,
                           TimingMode mode, int64_t began) {
    if (mode == TIMED) run->embedded.ns += (double)(now_ns() - began);
    run->has_timed_requests |= mode == TIMED;
    thk_pack_array(&run->requests, 3);
    thk_pack(&run->requests, thk_string(thk_methods[method].name));
    thk_pack_params(&run->requests, thk_methods[method].params, &params);
    thk_pack(&run->requests, thk_bool(mode == TIMED));
}

static thk_params about_world(void) { return (thk_params){.world = thk_string("w")}; }

static bool is_ok(thk_status status, const thk_error *error) {
    return status == THK_OK || complain("%s", error->message);
}

bool feature_run_write(const FeatureRun *run, const char *name, const char *bytes, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", run->folder, name);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) || complain("cannot write %s", path);
}

bool feature_run_load(FeatureRun *run, const char *source, TimingMode mode) {
    thk_source file = {NULL, source, strlen(source)};
    if (!feature_run_write(run, "b.brain", source, file.size)) return false;
    int64_t began = now_ns();
    thk_diagnostics diagnostics;
    thk_brain *brain = thk_brain_compile(run->registry, &file, 1, &diagnostics);
    for (size_t i = 0; i < diagnostics.count; i++) diagnostic_print(&diagnostics.items[i]);
    thk_diagnostics_free(&diagnostics);
    if (!brain) return false;
    if (run->brain) thk_brain_release(run->brain);
    run->brain = brain;
    if (run->world) {
        thk_reload *reload =
            thk_reload_create(thk_world_brain(run->world), brain, &(thk_reload_def){0});
        thk_error error;
        bool fits =
            is_ok(thk_reload_check(reload, run->world, run->workspace, NULL, &error), &error);
        if (fits) thk_reload_apply(reload, run->world, run->workspace);
        thk_reload_destroy(reload);
        if (!fits) return false;
    }
    thk_params params = {.brain = thk_string("b"), .source = thk_string(source)};
    record_request(run, THK_METHOD_BRAIN_LOAD, params, mode, began);
    return true;
}

void feature_run_create(FeatureRun *run) {
    thk_world_def def = thk_world_def_default();
    run->world = thk_world_create(run->brain, &def);
    thk_params params = about_world();
    params.brain = thk_string("b");
    record_request(run, THK_METHOD_WORLD_CREATE, params, UNTIMED, 0);
}

bool feature_run_tick(FeatureRun *run, thk_tick_input input, thk_tick_output *output,
                      TimingMode mode) {
    thk_params params = about_world();
    params.tick = input;
    params.tick.dt = 0.05;
    thk_error error;
    int64_t began = now_ns();
    if (!is_ok(thk_world_tick(run->world, run->workspace, &params.tick, output, &error), &error))
        return false;
    record_request(run, THK_METHOD_WORLD_TICK, params, mode, began);
    run->embedded.starts += output->start.count;
    if (output->error_count) return complain("%.*s", TEXT(output->errors[0].message));
    return !output->rejected_count || complain("%.*s", TEXT(output->rejected[0].message));
}

bool feature_run_save_and_restore(FeatureRun *run, TimingMode saving, TimingMode restoring) {
    int64_t began = now_ns();
    thk_image image = thk_world_save(run->world, run->workspace);
    record_request(run, THK_METHOD_WORLD_SAVE, about_world(), saving, began);
    thk_world_destroy(run->world);
    run->world = NULL;
    record_request(run, THK_METHOD_WORLD_DROP, about_world(), UNTIMED, 0);

    thk_world_def def = thk_world_def_default();
    thk_error error;
    began = now_ns();
    thk_status status =
        thk_world_restore(run->brain, &def, run->workspace, image, &run->world, &error);
    /* The sender adds the image that world.save last returned. */
    record_request(run, THK_METHOD_WORLD_RESTORE, about_world(), restoring, began);
    free((void *)image.bytes);
    return is_ok(status, &error);
}

bool feature_run_inspect(FeatureRun *run, uint64_t agent) {
    thk_params params = about_world();
    params.agent = agent;
    thk_value report;
    thk_error error;
    int64_t began = now_ns();
    thk_status status = thk_world_inspect(run->world, run->workspace, agent, &report, &error);
    record_request(run, THK_METHOD_AGENT_INSPECT, params, TIMED, began);
    return is_ok(status, &error);
}

bool feature_run_plan(FeatureRun *run, uint64_t agent, const char *goal) {
    thk_params params = about_world();
    thk_plan_request request = thk_plan_request_default();
    request.world = run->world;
    params.agent = request.agent = agent;
    params.goal = request.goal = thk_string(goal);
    thk_value result = thk_nil();
    thk_error error;
    int64_t began = now_ns();
    thk_status status = thk_planner_start(run->planner, &request, &error);
    while (status == THK_OK && !thk_planner_run(run->planner, request.budget, NULL)) continue;
    if (status == THK_OK) status = thk_planner_result(run->planner, &result, &error);
    record_request(run, THK_METHOD_PLAN, params, TIMED, began);
    run->embedded.starts += thk_get(result, "steps").count;
    return is_ok(status, &error) && (thk_is_text(thk_get(result, "status"), "found") ||
                                     complain("%.*s", TEXT(thk_get(result, "reason"))));
}

#include "trial.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <thicket/wire/methods.h>

#include "support/system.h"

void trial_begin(Trial *trial) {
    trial->registry = thk_registry_create();
    trial->workspace = thk_workspace_create();
    trial->planner = thk_planner_create();
}

void trial_end(Trial *trial) {
    thk_planner_destroy(trial->planner);
    thk_world_destroy(trial->world);
    if (trial->brain) thk_brain_release(trial->brain);
    thk_workspace_destroy(trial->workspace);
    thk_registry_destroy(trial->registry);
    thk_buffer_free(&trial->tape);
}

/* Notes a request that the engine has just done, starting at `began`. */
static void note(Trial *trial, const char *method, const thk_param *table, thk_params params,
                 Clock clock, int64_t began) {
    if (clock == TIMED) trial->embedded.ns += (double)(now_ns() - began);
    trial->has_requests |= clock == TIMED;
    thk_pack_array(&trial->tape, 3);
    thk_pack(&trial->tape, thk_string(method));
    thk_pack_params(&trial->tape, table, &params);
    thk_pack(&trial->tape, thk_bool(clock == TIMED));
}

static thk_params about_world(void) { return (thk_params){.world = thk_string("w")}; }

static bool is_ok(thk_status status, const thk_error *error) {
    return status == THK_OK || complain("%s", error->message);
}

bool trial_write(const Trial *trial, const char *name, const char *bytes, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", trial->folder, name);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) || complain("cannot write %s", path);
}

bool trial_load(Trial *trial, const char *source, Clock clock) {
    thk_source file = {NULL, source, strlen(source)};
    if (!trial_write(trial, "b.brain", source, file.size)) return false;
    int64_t began = now_ns();
    thk_diagnostics diagnostics;
    thk_brain *brain = thk_brain_compile(trial->registry, &file, 1, &diagnostics);
    for (size_t i = 0; i < diagnostics.count; i++) diagnostic_print(&diagnostics.items[i]);
    thk_diagnostics_free(&diagnostics);
    if (!brain) return false;
    if (trial->brain) thk_brain_release(trial->brain);
    trial->brain = brain;
    if (trial->world) {
        thk_world *moved;
        thk_error error;
        if (!is_ok(thk_world_migrate(trial->world, brain, trial->workspace, &moved, &error),
                   &error))
            return false;
        thk_world_destroy(trial->world);
        trial->world = moved;
    }
    thk_params params = {.brain = thk_string("b"), .source = thk_string(source)};
    note(trial, "brain.load", thk_brain_load_params, params, clock, began);
    return true;
}

void trial_create(Trial *trial) {
    thk_world_def def = thk_world_def_default();
    trial->world = thk_world_create(trial->brain, &def);
    thk_params params = about_world();
    params.brain = thk_string("b");
    note(trial, "world.create", thk_world_create_params, params, UNTIMED, 0);
}

bool trial_tick(Trial *trial, thk_tick_input input, thk_tick_output *output, Clock clock) {
    thk_params params = about_world();
    params.tick = input;
    params.tick.dt = 0.05;
    thk_error error;
    int64_t began = now_ns();
    if (!is_ok(thk_world_tick(trial->world, trial->workspace, &params.tick, output, &error),
               &error))
        return false;
    note(trial, "world.tick", thk_world_tick_params, params, clock, began);
    trial->embedded.starts += output->start.count;
    if (output->error_count) return complain("%.*s", TEXT(output->errors[0].message));
    return !output->rejected_count || complain("%.*s", TEXT(output->rejected[0].message));
}

bool trial_save_and_restore(Trial *trial, Clock saving, Clock restoring) {
    int64_t began = now_ns();
    thk_image image = thk_world_save(trial->world, trial->workspace);
    note(trial, "world.save", thk_world_save_params, about_world(), saving, began);
    thk_world_destroy(trial->world);
    trial->world = NULL;
    note(trial, "world.drop", thk_world_drop_params, about_world(), UNTIMED, 0);

    thk_world_def def = thk_world_def_default();
    thk_error error;
    began = now_ns();
    thk_status status =
        thk_world_restore(trial->brain, &def, trial->workspace, image, &trial->world, &error);
    /* A player adds the image that it was last given. */
    note(trial, "world.restore", thk_world_drop_params, about_world(), restoring, began);
    free((void *)image.bytes);
    return is_ok(status, &error);
}

bool trial_inspect(Trial *trial, uint64_t agent) {
    thk_params params = about_world();
    params.agent = agent;
    thk_value report;
    thk_error error;
    int64_t began = now_ns();
    thk_status status = thk_world_inspect(trial->world, trial->workspace, agent, &report, &error);
    note(trial, "agent.inspect", thk_agent_inspect_params, params, TIMED, began);
    return is_ok(status, &error);
}

bool trial_plan(Trial *trial, uint64_t agent, const char *goal) {
    thk_params params = about_world();
    thk_plan_request request = thk_plan_request_default();
    request.world = trial->world;
    params.agent = request.agent = agent;
    params.goal = request.goal = thk_string(goal);
    thk_value result = thk_nil();
    thk_error error;
    int64_t began = now_ns();
    thk_status status = thk_planner_start(trial->planner, &request, &error);
    while (status == THK_OK && !thk_planner_run(trial->planner, request.budget, NULL)) continue;
    if (status == THK_OK) status = thk_planner_result(trial->planner, &result, &error);
    note(trial, "plan", thk_plan_params, params, TIMED, began);
    trial->embedded.starts += thk_get(result, "steps").count;
    return is_ok(status, &error) && (thk_is_text(thk_get(result, "status"), "found") ||
                                     complain("%.*s", TEXT(thk_get(result, "reason"))));
}

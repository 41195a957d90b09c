/* Moves a world to an edited brain, in place. A check comes first and changes nothing, so that a
 * caller can move several worlds all together or not at all. */
#include "engine/reload.h"

#include "engine/late_results.h"
#include "engine/limited_call.h"
#include "engine/request.h"
#include "engine/settle.h"
#include "engine/workspace.h"
#include "library/achieve/plan_queue.h"
#include "state/sleep.h"

static Converter converter_for(thk_world *world, thk_workspace *workspace) {
    return (Converter){&world->entities, &world->heap, &workspace->buffers};
}

static void settle_for_next_tick(thk_world *world, thk_workspace *workspace) {
    settle_changes(world, workspace);
    pending_output_keep(&world->pending_output, workspace);
}

static thk_status copy_world(thk_world *world, thk_workspace *workspace, thk_world **copy,
                             thk_error *error) {
    thk_image image = thk_world_save(world, workspace);
    thk_status status = thk_world_restore(world->brain, &world->def, workspace, image, copy, error);
    free((void *)image.bytes);
    return status;
}

static void run_deferred(const BrainEdit *edit, thk_world *world, thk_workspace *workspace) {
    sleep_free(world);
    workspace_begin(workspace, world);
    Converter converter = converter_for(world, workspace);
    if (reload_run_deferred(edit, workspace, &converter)) settle_for_next_tick(world, workspace);
    converter_free(&converter);
}

/* Whether deferred work may write a value that the edit loses. */
static bool needs_trial(const BrainEdit *edit, thk_world *world, thk_workspace *workspace) {
    if (!edit->losses.count) return false;
    workspace_begin(workspace, world);
    Converter converter = converter_for(world, workspace);
    bool has_deferred = reload_has_deferred(edit, workspace, &converter);
    converter_free(&converter);
    return has_deferred;
}

typedef struct {
    BrainEdit *edit;
    thk_world *world;
    thk_world *checked; /* `world`, or a copy of it in which the deferred work has run */
    thk_workspace *workspace;
    thk_world_stats after;
    bool is_refused;
} CheckCall;

static void check(void *context) {
    CheckCall *call = context;
    thk_world *world = call->world;
    workspace_begin(call->workspace, call->checked);
    Converter converter = converter_for(call->checked, call->workspace);
    reload_check_values(call->edit, call->checked, &converter);
    reload_check_blocks(call->edit, call->workspace, &converter, &call->after);
    call->is_refused = converter.has_forbidden_loss;
    converter_free(&converter);
    if (call->after.bytes > world->heap.bytes)
        memory_limit_take(&world->heap, call->after.bytes - world->heap.bytes);
}

thk_status thk_reload_check(thk_reload *reload, thk_world *world, thk_workspace *workspace,
                            thk_world_stats *after, thk_error *error) {
    assert(world->brain == reload->from);
    CheckCall call = {reload, world, world, workspace, thk_world_get_stats(world)};
    if (after) *after = call.after;
    if (needs_trial(reload, world, workspace)) {
        thk_status copied = copy_world(world, workspace, &call.checked, error);
        if (copied != THK_OK) return copied;
        run_deferred(reload, call.checked, workspace);
    }
    limited_call_begin(workspace, world, WORLD_MAY_CHANGE);
    thk_status status = limited_call_run(workspace, check, &call, error);
    if (call.checked != world) thk_world_destroy(call.checked);
    if (after) *after = call.after;
    return status == THK_OK && call.is_refused ? thk_reload_verdict(reload, error) : status;
}

void thk_reload_apply(const thk_reload *reload, thk_world *world, thk_workspace *workspace) {
    assert(world->brain == reload->from);
    run_deferred(reload, world, workspace);
    workspace_begin(workspace, world);
    Converter converter = converter_for(world, workspace);
    Adoptions adoptions = reload_move_blocks(reload, workspace, &converter);
    settle_for_next_tick(world, workspace);

    reload_move_values(reload, workspace, &converter);
    late_results_follow_edit(world, reload, &converter);
    converter_free(&converter);
    if (!reload->has_same_node_ids) tickets_renumber_nodes(&world->tickets, reload->node_ids);

    workspace_begin(workspace, world);
    reload_finish_blocks(reload, workspace, adoptions);
    FREE_ON(&workspace->buffers, adoptions);
    planning_follow_edit(workspace, reload);
    settle_for_next_tick(world, workspace);
}

thk_status thk_world_migrate(thk_world *world, thk_brain *brain, thk_workspace *workspace,
                             thk_world **moved, thk_error *error) {
    thk_status status = copy_world(world, workspace, moved, error);
    if (status != THK_OK) return status;
    thk_reload *reload = thk_reload_create(world->brain, brain, &(thk_reload_def){0});
    status = thk_reload_check(reload, *moved, workspace, NULL, error);
    if (status == THK_OK) {
        thk_reload_apply(reload, *moved, workspace);
    } else {
        thk_world_destroy(*moved);
        *moved = NULL;
    }
    thk_reload_destroy(reload);
    return status;
}

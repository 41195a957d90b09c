/* Moves a world to another brain. The agents whose trees have changed are interrupted in a copy
 * under the old brain, which knows what their memory means; that copy's image is then restored
 * under the new one. */
#include "base/error.h"
#include "engine/image.h"
#include "engine/limited_call.h"
#include "engine/request.h"
#include "engine/settle.h"
#include "engine/workspace.h"
#include "library/achieve/plan_queue.h"

/* Sets one flag in `is_changed` per tree of the old brain. Returns whether any agent has a changed
 * tree. */
static bool find_changed_trees(const thk_world *world, const thk_brain *brain, bool *is_changed) {
    for (size_t i = 1; i < world->brain->trees.count; i++) {
        const Tree *old = world->brain->trees.items[i],
                   *new = names_find(&brain->tree_names, old->name);
        is_changed[i] = !new || tree_shape(world->brain, old) != tree_shape(brain, new);
    }
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        if (world->blocks.all[i] && is_changed[world->blocks.all[i]->tree->index]) return true;
    }
    return false;
}

static void interrupt_changed(thk_world *world, thk_workspace *workspace, const bool *is_changed) {
    workspace_begin(workspace, world);
    planning_forget(world, workspace);
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        Block *block = world->blocks.all[i];
        if (block && is_changed[block->tree->index])
            node_interrupt(tick_enter_block(workspace, block), block->tree->root, block->occupied);
    }
    thk_tick_output output;
    settle(world, workspace, &output);
    pending_output_keep(&world->pending_output, &world->heap, &output);
}

/* Holds all that must be freed if the memory limit stops the migration. */
typedef struct {
    thk_world *source;
    thk_world *copy; /* under the old brain; NULL if no agent must be interrupted */
    thk_world *moved;
    thk_workspace *workspace;
    bool *is_changed;
    StreamWriter writer;
    const char *problem;
} Migration;

static void copy_through_image(Migration *migration, thk_world *from, thk_world *to,
                               const bool *is_fresh) {
    image_save(&migration->writer, from, migration->workspace, is_fresh);
    const Bytes *bytes = &migration->writer.bytes;
    migration->problem =
        image_restore(to, migration->workspace, (thk_image){bytes->items, bytes->count}, true);
    writer_free(&migration->writer);
}

static void migrate(void *context) {
    Migration *migration = context;
    thk_world *from = migration->source;
    if (migration->copy) {
        copy_through_image(migration, from, migration->copy, NULL);
        if (migration->problem) return;
        interrupt_changed(migration->copy, migration->workspace, migration->is_changed);
        from = migration->copy;
    }
    copy_through_image(migration, from, migration->moved, migration->is_changed);
}

thk_status thk_world_migrate(thk_world *world, thk_brain *brain, thk_workspace *workspace,
                             thk_world **moved, thk_error *error) {
    Migration migration = {
        .source = world,
        .moved = thk_world_create(brain, &world->def),
        .workspace = workspace,
        .is_changed = memory_zeroed(world->brain->trees.count * sizeof *migration.is_changed)};
    if (find_changed_trees(world, brain, migration.is_changed) || world->view.planner_count)
        migration.copy = thk_world_create(world->brain, &world->def);
    limited_call_begin(workspace, migration.moved, WORLD_MAY_CHANGE);
    thk_status status = limited_call_run(workspace, migrate, &migration, error);
    if (migration.problem) status = error_set(error, THK_IN_USE, "%s", migration.problem);

    writer_free(&migration.writer);
    thk_world_destroy(migration.copy);
    free(migration.is_changed);
    if (status != THK_OK) thk_world_destroy(migration.moved);
    *moved = status == THK_OK ? migration.moved : NULL;
    return status;
}

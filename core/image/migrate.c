/* Moves a world to another brain. The agents whose trees have changed are interrupted in a copy
 * under the old brain, which knows what their memory means; that copy's image is then restored
 * under the new one. */
#include "image/image.h"
#include "plan/budget.h"

/* By the old brain's trees. Returns whether any agent has such a tree. */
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
    unsent_keep(&world->unsent, &output);
}

static const char *carry_over(thk_world *from, thk_world *to, thk_workspace *workspace,
                              const bool *is_fresh) {
    thk_image image = image_save(from, workspace, is_fresh);
    const char *problem = image_restore(to, workspace, image, true);
    free((void *)image.bytes);
    return problem;
}

thk_status thk_world_migrate(thk_world *world, thk_brain *brain, thk_workspace *workspace,
                             thk_world **moved, thk_error *error) {
    bool *is_changed = memory_zeroed(world->brain->trees.count * sizeof *is_changed);
    bool needs_copy = find_changed_trees(world, brain, is_changed) || world->blocks.planners;
    thk_world *copy = needs_copy ? thk_world_create(world->brain, &world->def) : NULL;
    const char *problem = copy ? carry_over(world, copy, workspace, NULL) : NULL;
    if (copy && !problem) interrupt_changed(copy, workspace, is_changed);
    *moved = thk_world_create(brain, &world->def);
    if (!problem) problem = carry_over(copy ? copy : world, *moved, workspace, is_changed);
    thk_world_destroy(copy);
    free(is_changed);
    if (!problem) return THK_OK;
    thk_world_destroy(*moved);
    *moved = NULL;
    return world_fail(error, THK_IN_USE, "%s", problem);
}

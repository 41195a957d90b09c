/* Checks and moves the vars and the node memory of a world's blocks in a reload. A block whose tree
 * keeps its layout stays where it is, and only the cells that change are touched. */
#include "engine/reload.h"

#include "eval/action_state.h"
#include "planner/grounding/avoidance.h"
#include "state/side_table.h"
#include "state/signals.h"
#include "state/vars.h"
#include "state/written.h"

static const TreeEdit *edit_of_block(const BrainEdit *edit, const Block *block) {
    return &edit->trees[block->tree->index];
}

static bool needs_running_edit(const TreeEdit *tree, const Block *block) {
    return tree->from->root &&
           (tree->may_interrupt || !tree->has_same_layout || block->reload_notes);
}

/* ---- Checking ---- */

/* The lanes in which the node has kept memory that the new brain has a place for, if `stays`, or
 * else has no place for. */
static Lanes lanes_with_kept_memory(const Tick *tick, const NodeEdit *edit, bool stays) {
    const Node *node = edit->from;
    Block *block = tick->cursor.block;
    Lanes lanes = 0;
    for (size_t i = 0; i < node->flags.count; i++) {
        if ((edit->flags[i] != NO_MATCH) == stays && node->flags.items[i].lifetime == LIFE_KEPT &&
            !node->flags.items[i].child)
            lanes |= *node_flag(tick, node, i);
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        if ((edit->cells.items[i]->to != NULL) != stays || cell->lifetime != LIFE_KEPT) continue;
        if (cell->role == ROLE_VAR) lanes |= *written_lanes(block, cell);
        FOR_EACH_LANE (lane, cell->role == ROLE_VAR ? 0 : block->occupied) {
            const Cell *value = block_value(block, cell, lane);
            bool is_set = cell->type == &time_type
                              ? value->i > tick->now
                              : memcmp(value, cell->initial, cell->type->width * sizeof(Cell)) != 0;
            lanes |= (Lanes)is_set << lane;
        }
    }
    return lanes;
}

/* Returns how many of the block's tickets the edit closes. */
static size_t check_running(BrainEdit *edit, Tick *tick, const TreeEdit *tree,
                            Converter *converter) {
    RunningEdit running_edit = running_edit_find(tick, tree, converter);
    size_t tickets = 0;
    atomic_fetch_add(&edit->interrupted_agents, count_lanes(running_edit.interrupted));
    for (size_t i = 0; i < running_edit.stopped.count; i++) {
        NodeLanes stopped = running_edit.stopped.items[i];
        atomic_fetch_add(&tree_edit_node(tree, stopped.node)->interrupted,
                         count_lanes(stopped.lanes));
        tickets += actions_count_open(tick, stopped.node, stopped.lanes);
    }
    scratch_reset(tick->temporaries);
    return tickets;
}

static void check_memory(Tick *tick, const TreeEdit *tree, Converter *converter) {
    Block *block = tick->cursor.block;
    if (tree->loss) loss_add(converter, tree->loss, count_lanes(block->occupied));
    for (size_t i = 0; i < tree->cells_with_loss.count; i++) {
        const VariableEdit *var = tree->cells_with_loss.items[i];
        loss_add(converter, var->loss,
                 count_lanes(values_unfit(converter, var, block_cells(block, var->from->offset),
                                          *written_lanes(block, var->from))));
    }
    for (size_t i = 0; i < tree->forgetting.count; i++)
        atomic_fetch_add(
            &tree->forgetting.items[i]->forgotten,
            count_lanes(lanes_with_kept_memory(tick, tree->forgetting.items[i], false)));
    for (size_t i = 0; i < tree->doubtful.count; i++)
        atomic_fetch_add(&tree->doubtful.items[i]->doubted,
                         count_lanes(lanes_with_kept_memory(tick, tree->doubtful.items[i], true)));
    for (size_t i = 0; i < tree->counting.count; i++)
        tree->counting.items[i]->from->type->reload.count_losses(tick, tree->counting.items[i],
                                                                 converter);
}

static size_t all_block_bytes(const Tree *tree, uint32_t width) {
    return block_bytes(tree) + block_cell_bytes(tree, width);
}

static size_t leaving_bytes(const TreeEdit *tree, Block *block) {
    size_t bytes = 0;
    for (size_t i = 0; i < tree->leaving_vars.count; i++) {
        const Variable *var = tree->leaving_vars.items[i];
        Lanes lanes = variable_is_declared(var) ? *written_lanes(block, var)
                      : var->role == ROLE_SIGNAL && var->lifetime != LIFE_KEPT ? block->signalled
                                                                               : block->occupied;
        bytes += count_lanes(lanes) * side_bytes_per_value(var);
    }
    return bytes;
}

void reload_check_blocks(BrainEdit *edit, thk_workspace *workspace, Converter *converter,
                         thk_world_stats *after) {
    const Blocks *blocks = &workspace->world->blocks;
    for (uint32_t i = 0; i < blocks->count; i++) {
        Block *block = blocks->all[i];
        if (!block) continue;
        const TreeEdit *tree = edit_of_block(edit, block);
        Tick *tick = tick_enter_block(workspace, block);
        size_t cancels =
            needs_running_edit(tree, block) ? check_running(edit, tick, tree, converter) : 0;
        check_memory(tick, tree, converter);
        reload_check_signals(edit, tick, converter);
        after->open_tickets -= cancels;
        after->agents -= tree->loss ? count_lanes(block->occupied) : 0;
        after->bytes += cancels * (sizeof(IdRecord) + sizeof(LateResult)) +
                        leaving_bytes(tree, block) + all_block_bytes(tree->to, block->width) -
                        all_block_bytes(tree->from, block->width);
    }
}

/* ---- Moving ---- */

static Lanes all_lanes(const Block *block) { return ~(Lanes)0 >> (LANE_COUNT - block->width); }

static void copy_cells(thk_world *world, const TreeEdit *tree, Block *old, Block *block) {
    for (size_t i = 0; i < tree->cells.count; i++) {
        const VariableEdit *cell = tree->cells.items[i];
        const Type *type = cell->from->type;
        Cell *values = block_cells(old, cell->from->offset);
        if (cell->to && (cell->from->is_overlaid || cell->to->is_overlaid)) {
            FOR_EACH_LANE (lane, old->words[cell->from->running_word])
                block_cells(block, cell->to->offset)[lane] = values[lane];
        } else if (cell->to) {
            memcpy(block_cells(block, cell->to->offset), values,
                   sizeof(Cell) * old->width * type->width);
        }
        for (size_t lane = 0; !cell->to && type->is_object && lane < old->width; lane++)
            object_release(&world->heap, type, values[lane].object);
    }
    for (size_t i = 0; i < tree->new_cells.count; i++) {
        const Variable *cell = tree->new_cells.items[i];
        FOR_EACH_LANE (lane, block->occupied)
            cells_copy(block_value(block, cell, lane), cell->initial, cell->type->width);
    }
}

/* The side table converts the values that leave the block, together with its own. */
static void move_vars_out(thk_world *world, const BrainEdit *edit, const TreeEdit *tree,
                          Block *block) {
    for (size_t i = 0; edit->has_first_rules && i < edit->vars.count; i++) {
        const VariableEdit *var = edit->vars.items[i];
        FOR_EACH_LANE (lane, var->keeps_old_default ? block->occupied : 0)
            variable_set_written(world, var->from, block->slots[lane], true);
    }
    for (size_t i = 0; i < tree->leaving_vars.count; i++) {
        FOR_EACH_LANE (lane, block->occupied)
            var_move_to_side(world, block, tree->leaving_vars.items[i], lane);
    }
}

/* Replaces the block with one that has the new tree's layout. */
static Block *lay_out_again(thk_world *world, const TreeEdit *tree, Block *old,
                            NodeLanesList running) {
    Block *block = block_allocate(&world->heap, tree->to, old->width);
    Cell *cells = block->cells;
    memcpy(block, old, sizeof *block);
    block->cells = cells;
    copy_cells(world, tree, old, block);
    for (size_t i = 0; i < tree->words.count; i++)
        block->words[tree->words.items[i].to] = old->words[tree->words.items[i].from];
    for (size_t i = 0; i < tree->newly_resetting.count; i++)
        block->words[tree->newly_resetting.items[i]->visit_word + 1] = block->occupied;
    for (size_t i = 0; i < running.count; i++) {
        const Node *node = running.items[i].node;
        block->words[node->word] = running.items[i].lanes;
        FOR_EACH_LANE (lane, node->type->has_ticket ? running.items[i].lanes : 0)
            block_cells(block, node->ticket_cell)[lane] =
                block_cells(old, tree_edit_source(tree, node)->from->ticket_cell)[lane];
    }
    block_free(&world->heap, old);
    return world->blocks.all[block->index] = block;
}

/* A child that is gone is replaced by the first child. */
static void follow_chosen_children(Block *block, const NodeEdit *edit) {
    for (size_t i = 0; i < edit->cells.count; i++) {
        const Variable *cell = edit->cells.items[i]->to;
        FOR_EACH_LANE (
            lane, cell && cell->holds_child ? lanes_with_chosen_child(block, edit->to, cell) : 0) {
            Cell *index = block_value(block, cell, lane);
            index->i = edit->children[index->i] == NO_MATCH ? 0 : edit->children[index->i];
        }
    }
}

static void move_values(const TreeEdit *tree, Block *block, Converter *converter) {
    for (size_t i = 0; i < tree->cells_with_work.count; i++) {
        const VariableEdit *cell = tree->cells_with_work.items[i];
        Lanes *written = variable_is_declared(cell->to) ? written_lanes(block, cell->to) : NULL;
        if (written && cell->keeps_old_default) *written |= block->occupied;
        /* A free lane may hold the old default too. */
        Lanes lanes =
            cell->to->is_overlaid ? block->words[cell->to->running_word] : all_lanes(block);
        values_move(converter, cell, block_cells(block, cell->to->offset), lanes, written);
    }
    for (size_t i = 0; i < tree->choosing.count; i++)
        follow_chosen_children(block, tree->choosing.items[i]);
}

Adoptions reload_move_blocks(const BrainEdit *edit, thk_workspace *workspace,
                             Converter *converter) {
    thk_world *world = workspace->world;
    Adoptions adoptions = {0};
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        Block *block = world->blocks.all[i];
        if (!block) continue;
        const TreeEdit *tree = edit_of_block(edit, block);
        RunningEdit running_edit = {0};
        if (needs_running_edit(tree, block)) {
            running_edit = running_edit_find(tick_enter_block(workspace, block), tree, converter);
            running_edit_interrupt(workspace, tree, &running_edit);
        }
        move_vars_out(world, edit, tree, block);
        if (!tree->has_same_layout) block = lay_out_again(world, tree, block, running_edit.running);
        block->tree = tree->to;
        move_values(tree, block, converter);
        /* The list has children first, and a child's arguments may read its parent's. */
        for (size_t k = running_edit.running.count; k-- > 0;) {
            NodeLanes running = running_edit.running.items[k];
            const NodeEdit *source = tree_edit_source(tree, running.node);
            if (running.node->type->reload.adopt && (!source || source->needs_adoption))
                PUSH_ON(&workspace->buffers, adoptions, (Adoption){i, running, source});
        }
        if (running_edit.going_on) scratch_reset(&workspace->temporaries);
    }
    return adoptions;
}

/* ---- Under the new brain ---- */

/* Lists the old roles whose `avoid_after_failure` has another duration now. */
static Symbols find_changed_roles(const BrainEdit *edit, Arena *arena) {
    Symbols roles = {0};
    for (size_t i = 0; i < edit->from->roles.count && !edit->has_first_rules; i++) {
        const PlanRole *role = edit->from->roles.items[i];
        Symbol *old = names_find(&edit->from->declared.values, role->name);
        if (edit_variable(edit, role->avoided) &&
            role->avoid->constant->f != edit_symbol(edit, old)->role->avoid->constant->f)
            PUSH_IN(arena, roles, old);
    }
    return roles;
}

static void move_vars_in(thk_world *world, const TreeEdit *tree, Block *block) {
    for (size_t i = 0; i < tree->arriving_vars.count; i++) {
        const Variable *var = tree->arriving_vars.items[i];
        FOR_EACH_LANE (lane, side_column(world, var->original) ? block->occupied : 0)
            var_move_from_side(world, block, var, lane);
    }
}

static void follow_role(thk_world *world, Tick *tick, const PlanRole *old, const PlanRole *role) {
    FOR_EACH_LANE (lane, tick->cursor.block->occupied) {
        uint32_t slot = tick->cursor.block->slots[lane];
        if (variable_value(world, role->avoided, slot)->object)
            role_follow_edit(tick, old, role, variable_cells(world, role->avoided, slot));
    }
}

void reload_finish_blocks(const BrainEdit *edit, thk_workspace *workspace, Adoptions adoptions) {
    thk_world *world = workspace->world;
    const Blocks *blocks = &world->blocks;
    Symbols roles = find_changed_roles(edit, &workspace->results);
    const TreeEdit **by_new_tree =
        NEW_ARRAY(&workspace->results, const TreeEdit *, edit->to->trees.count);
    bool has_work = roles.count || !edit->has_same_signals;
    for (size_t i = 0; i < edit->from->trees.count; i++) {
        by_new_tree[edit->trees[i].to->index] = &edit->trees[i];
        has_work |= edit->trees[i].hooked.count || edit->trees[i].arriving_vars.count;
    }
    for (uint32_t i = 0; has_work && i < blocks->count; i++) {
        if (!blocks->all[i]) continue;
        Tick *tick = tick_enter_block(workspace, blocks->all[i]);
        const TreeEdit *tree = by_new_tree[blocks->all[i]->tree->index];
        move_vars_in(world, tree, blocks->all[i]);
        for (size_t k = 0; k < tree->hooked.count; k++)
            tree->hooked.items[k]->to->type->reload.apply(tick, tree->hooked.items[k]);
        for (size_t k = 0; k < roles.count; k++)
            follow_role(world, tick, roles.items[k]->role, edit_symbol(edit, roles.items[k])->role);
        if (!edit->has_same_signals &&
            (blocks->all[i]->signalled || tree->from->kept_signals.count))
            signals_recount(world, tick, true);
        scratch_reset(tick->temporaries);
    }
    for (size_t i = 0; i < adoptions.count; i++) {
        NodeLanes adopter = adoptions.items[i].adopter;
        adopter.node->type->reload.adopt(
            tick_enter_block(workspace, blocks->all[adoptions.items[i].block]), adopter.node,
            adopter.lanes, adoptions.items[i].source);
        scratch_reset(&workspace->temporaries);
    }
}

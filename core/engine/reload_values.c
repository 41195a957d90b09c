/* Checks and moves a world's columns, side table, globals, tags and ranges in a reload. A column
 * whose variable is unchanged is not read. */
#include "engine/reload.h"

#include "state/columns.h"
#include "state/ranges.h"
#include "state/written.h"

/* A column is handled in parts of 64 rows, which have one word of written bits each. */
static size_t part_count_of(ColumnRows rows) { return ((size_t)rows.count + 63) / 64; }

static Cell *column_part(ColumnRows rows, const Variable *variable, size_t part) {
    return &rows.cells[part * 64 * variable->type->width];
}

static Lanes rows_in_part(ColumnRows rows, size_t part) {
    size_t left = rows.count - part * 64;
    return left >= 64 ? ~(Lanes)0 : lane_bit((unsigned)left) - 1;
}

/* ---- Checking ---- */

static void check_tags(const BrainEdit *edit, const thk_world *world, Converter *converter) {
    for (uint32_t tag = 0; tag < edit->from->tags.count; tag++) {
        size_t members = 0;
        for (uint32_t slot = 1; edit->tag_losses[tag] && slot < world->entities.end; slot++)
            members += tags_has(&world->view, slot, tag);
        loss_add(converter, edit->tag_losses[tag], members);
    }
}

static void check_columns(const VariableEdits *edits, const thk_world *world,
                          Converter *converter) {
    for (size_t i = 0; i < edits->count; i++) {
        const VariableEdit *column = edits->items[i];
        ColumnRows rows = column_rows(world, column->from);
        for (size_t part = 0; column->loss && part < part_count_of(rows); part++)
            loss_add(
                converter, column->loss,
                count_lanes(values_unfit(converter, column, column_part(rows, column->from, part),
                                         rows.written[part])));
    }
}

void reload_check_values(const BrainEdit *edit, const thk_world *world, Converter *converter) {
    check_columns(&edit->columns, world, converter);
    check_columns(&edit->vars, world, converter);
    for (size_t i = 0; i < edit->globals.count; i++) {
        const VariableEdit *global = edit->globals.items[i];
        if (global->loss)
            loss_add(
                converter, global->loss,
                count_lanes(values_unfit(converter, global, &world->globals[global->from->offset],
                                         variable_is_written(world, global->from, 0))));
    }
    check_tags(edit, world, converter);
}

/* ---- Moving. Each of these runs while the world still has the old brain. ---- */

static void move_column(thk_world *world, const VariableEdit *column, Converter *converter) {
    const Entities *entities = &world->entities;
    bool writes_all = column->keeps_old_default && column->from->storage == STORAGE_COLUMN;
    if (writes_all) entities_column(world, column->from->offset);
    ColumnRows rows = column_rows(world, column->from);
    for (uint32_t slot = 1; writes_all && slot < entities->end; slot++)
        bit_set_put(rows.written, slot, slot_in_use(entities, slot));
    for (size_t part = 0; part < part_count_of(rows); part++)
        values_move(converter, column, column_part(rows, column->from, part),
                    rows_in_part(rows, part), rows.written ? &rows.written[part] : NULL);
}

/* The column of a var is the one in the side table. */
static void move_columns(thk_world *world, const VariableEdits *edits, Converter *converter) {
    for (size_t i = 0; i < edits->count; i++) {
        const VariableEdit *column = edits->items[i];
        if (!column->to) column_free(world, column->from);
        else if (column_rows(world, column->from).cells && variable_edit_has_work(column))
            move_column(world, column, converter);
        SparseColumn *sparse = side_column(world, column->from);
        if (sparse) sparse->variable = column->to;
    }
}

static bool keeps_ranges(const VariableEdits *edits) {
    for (size_t i = 0; i < edits->count; i++) {
        const Variable *from = edits->items[i]->from, *to = edits->items[i]->to;
        if (!from->has_min && !from->has_max) continue;
        if (!to || edits->items[i]->checks_values || range_key(from) != range_key(to) ||
            range_signature(from) != range_signature(to))
            return false;
    }
    return true;
}

static void move_ranges(thk_world *world, const BrainEdit *edit, Arena *arena) {
    Cell *column = world->arrays.columns[COLUMN_RANGES];
    if (!column || (keeps_ranges(&edit->columns) && keeps_ranges(&edit->vars))) return;
    for (uint32_t slot = 1; slot < world->entities.end; slot++) {
        const Object *old = column[slot].object;
        if (!old) continue;
        Cell ranges[MAX_WIDTH] = {{.object = list_temporary(arena, &vec_type, old->count)}};
        ranges->object->count = 0;
        for (size_t i = 0; i < old->count; i++) {
            Cell *range = &ranges->object->cells[(size_t)ranges->object->count * VEC_WIDTH];
            cells_copy(range, &old->cells[i * VEC_WIDTH], VEC_WIDTH);
            const Variable *from = range_variable(edit->from, range[RANGE_VARIABLE].i);
            ranges->object->count +=
                range_assign(range, range_signature(from), edit_variable(edit, from));
        }
        value_store(&world->heap, &polygon_type, &column[slot], ranges);
        scratch_reset(arena);
    }
}

static void move_globals(thk_world *world, const BrainEdit *edit, Converter *converter) {
    Heap *heap = &world->heap;
    Cell *old = world->globals;
    const uint64_t *old_written = world->written_globals;
    globals_create(world, edit->to);
    for (size_t i = 0; i < edit->globals.count; i++) {
        const VariableEdit *global = edit->globals.items[i];
        const Type *type = global->from->type;
        Cell *value = &old[global->from->offset];
        Lanes written = bit_set_has(old_written, global->from->offset) || global->keeps_old_default;
        if (!global->to) {
            if (type->is_object) object_release(heap, type, value->object);
            continue;
        }
        values_move(converter, global, value, 1, &written);
        cells_copy(&world->globals[global->to->offset], value, type->width);
        bit_set_put(world->written_globals, global->to->offset, written);
    }
    heap_free(heap, old, globals_bytes(edit->from));
}

/* Takes the tags off all entities. Returns each slot's tags in the new brain's numbers. */
static uint64_t *take_tags(thk_world *world, const BrainEdit *edit, Arena *arena) {
    size_t words = tags_word_count(edit->to);
    uint64_t *tags = NEW_ARRAY(arena, uint64_t, world->entities.end * words);
    groups_free(world);
    for (uint32_t word = 0; word < tags_word_count(edit->from); word++) {
        const Cell *column = world->entities.columns[edit->from->first_tag_column + word];
        for (uint32_t slot = 1; column && slot < world->entities.end; slot++) {
            FOR_EACH_LANE (bit, column[slot].bits) {
                uint32_t tag = edit->tags[(size_t)word * 64 + bit];
                if (tag != NO_MATCH) bit_set_put(&tags[slot * words], tag, true);
            }
        }
        column_free(world, edit->from->columns.items[edit->from->first_tag_column + word]);
    }
    return tags;
}

/* Gives each column that is left its place among the new brain's. */
static void renumber_columns(thk_world *world, const BrainEdit *edit) {
    EntityArrays old = world->arrays;
    columns_create_table(world, edit->to);
    for (size_t i = 0; i < edit->columns.count; i++) {
        const VariableEdit *column = edit->columns.items[i];
        if (!column->to) continue;
        world->arrays.columns[column->to->offset] = old.columns[column->from->offset];
        world->arrays.written[column->to->offset] = old.written[column->from->offset];
    }
    for (size_t word = 0; edit->has_same_tags && word < tags_word_count(edit->from); word++)
        world->arrays.columns[edit->to->first_tag_column + word] =
            old.columns[edit->from->first_tag_column + word];
    columns_free_table(&world->heap, &old, edit->from);
    side_renumber(world, edit->to);
}

static bool drops_a_tree(const BrainEdit *edit) {
    for (size_t i = 0; i < edit->from->trees.count; i++) {
        if (edit->trees[i].loss && edit->trees[i].loss->is_permitted) return true;
    }
    return false;
}

void reload_move_values(const BrainEdit *edit, thk_workspace *workspace, Converter *converter) {
    thk_world *world = workspace->world;
    move_ranges(world, edit, &workspace->temporaries);
    move_columns(world, &edit->columns, converter);
    move_columns(world, &edit->vars, converter);
    move_globals(world, edit, converter);
    queue_index_drop(world);
    const uint64_t *tags = edit->has_same_tags ? NULL : take_tags(world, edit, &workspace->results);
    bool renews_groups = tags || drops_a_tree(edit);
    if (renews_groups && !tags) groups_free(world);
    renumber_columns(world, edit);
    heap_free(&world->heap, world->blocks.not_full, edit->from->trees.count * sizeof(Block *));

    thk_brain_release(world->brain);
    world->view.brain = world->brain = thk_brain_retain(edit->to);
    blocks_index(world);
    if (renews_groups) groups_create(world);
    for (uint32_t slot = 1; tags && slot < world->entities.end; slot++)
        tags_assign(world, slot, &tags[slot * tags_word_count(edit->to)]);
}

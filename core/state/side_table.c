/* Adds and removes the rows of sparse columns. */
#include "state/side_table.h"

#include "state/written.h"

static size_t row_bytes(const Variable *variable) {
    return variable->type->width * sizeof(Cell) + sizeof(SparseColumn *) + sizeof(uint32_t);
}

size_t side_bytes_per_value(const Variable *variable) { return 3 * row_bytes(variable); }

/* All arrays of a column are one allocation, which begins with the cells. */
static size_t table_bytes(const SparseColumn *column) {
    return column->row_count * row_bytes(column->variable) + bit_set_bytes(column->row_count);
}

static void clear_row(SparseColumn *column, uint32_t row) {
    column->slots[row] = 0;
    cells_copy(sparse_cells(column, row), column->variable->initial, column->variable->type->width);
    bit_set_put(column->written, row, false);
}

static void copy_row(SparseColumn *to, uint32_t to_row, const SparseColumn *from, uint32_t row) {
    to->slots[to_row] = from->slots[row];
    to->next[to_row] = from->next[row];
    cells_copy(sparse_cells(to, to_row), sparse_cells(from, row), to->variable->type->width);
    bit_set_put(to->written, to_row, bit_set_has(from->written, row));
}

static void rehash(Heap *heap, SparseColumn *column, size_t row_count) {
    SparseColumn grown = *column;
    grown.row_count = (uint32_t)row_count;
    grown.cells = heap_zeroed(heap, table_bytes(&grown));
    grown.next = (SparseColumn **)sparse_cells(&grown, grown.row_count);
    grown.written = (uint64_t *)&grown.next[row_count];
    grown.slots = (uint32_t *)((char *)grown.written + bit_set_bytes(row_count));
    for (uint32_t row = 0; row < grown.row_count; row++) clear_row(&grown, row);
    for (uint32_t row = 1; row < column->row_count; row++) {
        if (column->slots[row])
            copy_row(&grown, sparse_row(&grown, column->slots[row]), column, row);
    }
    heap_free(heap, column->cells, table_bytes(column));
    *column = grown;
}

static void create_columns(thk_world *world, const thk_brain *brain) {
    SideTable *side = world->arrays.side;
    side->columns = heap_zeroed(&world->heap, brain->numbered_count * sizeof(SparseColumn *));
    world->entities.sparse = (const SparseColumn *const *)side->columns;
}

SparseColumn *side_reserve(thk_world *world, const Variable *variable, size_t count) {
    if (!world->arrays.side) {
        world->arrays.side = heap_zeroed(&world->heap, sizeof(SideTable));
        create_columns(world, world->brain);
        side_resize(world, 0, world->entities.capacity);
    }
    SparseColumn **column = &world->arrays.side->columns[variable->number];
    if (!*column) {
        *column = heap_zeroed(&world->heap, sizeof **column);
        (*column)->variable = variable;
    }
    /* At most half of the rows are used, which keeps the searches short. */
    size_t needed = 2 * count + 2, grown = (size_t)(*column)->row_count * 3 / 2;
    if (needed > (*column)->row_count)
        rehash(&world->heap, *column, needed > grown ? needed : grown);
    return *column;
}

static SparseColumn **list_head(const thk_world *world, const Variable *variable, uint32_t slot) {
    return &world->arrays.side
                ->first[slot][variable->role == ROLE_SIGNAL ? SIDE_SIGNALS : SIDE_VALUES];
}

uint32_t side_add_row(thk_world *world, const Variable *variable, uint32_t slot) {
    SparseColumn *column = side_column(world, variable);
    uint32_t row = column ? sparse_row(column, slot) : 0;
    if (column && column->slots[row]) return row;
    column = side_reserve(world, variable, column ? column->used_count + 1 : 1);
    row = sparse_row(column, slot);
    column->slots[row] = slot;
    column->used_count++;
    SparseColumn **head = list_head(world, variable, slot);
    column->next[row] = *head;
    *head = column;
    return row;
}

/* Later rows move back into the gap, so that no search ends before it has reached its slot. */
static void remove_row(Heap *heap, SparseColumn *column, uint32_t gap) {
    const Type *type = column->variable->type;
    if (type->is_object) object_release(heap, type, column->cells[gap].object);
    for (uint32_t row = sparse_next_row(column, gap); column->slots[row];
         row = sparse_next_row(column, row)) {
        uint32_t home = sparse_home(column, column->slots[row]);
        bool starts_after_gap = gap < row ? gap < home && home <= row : gap < home || home <= row;
        if (starts_after_gap) continue;
        copy_row(column, gap, column, row);
        gap = row;
    }
    clear_row(column, gap);
    column->used_count--;
}

void side_remove_rows(thk_world *world, uint32_t slot, SideList list) {
    if (!world->arrays.side) return;
    for (SparseColumn **link = &world->arrays.side->first[slot][list]; *link;) {
        SparseColumn *column = *link;
        uint32_t row = sparse_row(column, slot);
        *link = column->next[row];
        remove_row(&world->heap, column, row);
    }
}

void side_free_column(thk_world *world, const Variable *variable) {
    SparseColumn *column = side_column(world, variable);
    if (!column) return;
    for (uint32_t row = 1; row < column->row_count; row++) {
        uint32_t slot = column->slots[row];
        if (!slot) continue;
        SparseColumn **link = list_head(world, variable, slot);
        while (*link != column) link = &(*link)->next[sparse_row(*link, slot)];
        *link = column->next[row];
        if (variable->type->is_object)
            object_release(&world->heap, variable->type, column->cells[row].object);
    }
    heap_free(&world->heap, column->cells, table_bytes(column));
    heap_free(&world->heap, column, sizeof *column);
    world->arrays.side->columns[variable->number] = NULL;
}

void side_resize(thk_world *world, size_t old_capacity, size_t capacity) {
    SideTable *side = world->arrays.side;
    if (side)
        side->first = heap_resize(&world->heap, side->first, old_capacity * sizeof *side->first,
                                  capacity * sizeof *side->first);
}

void side_renumber(thk_world *world, const thk_brain *brain) {
    SideTable *side = world->arrays.side;
    if (!side) return;
    SparseColumn **old = side->columns;
    create_columns(world, brain);
    for (uint32_t i = 0; i < world->brain->numbered_count; i++) {
        if (old[i]) side->columns[old[i]->variable->number] = old[i];
    }
    heap_free(&world->heap, old, world->brain->numbered_count * sizeof(SparseColumn *));
}

/* Allocates the columns of fields, and chooses the form of each. */
#include "state/columns.h"

#include "state/written.h"

/* A column is dense if at least one slot in this many has a value. A dense column then takes at
 * most 64 bytes for each number that it holds, and a sparse column takes about 50. */
enum { SLOTS_PER_DENSE_VALUE = 8 };

static bool should_be_dense(const thk_brain *brain, const Variable *field, size_t count,
                            size_t capacity) {
    return field->offset <= COLUMN_RANGES || field->offset >= brain->first_tag_column ||
           capacity <= LANE_COUNT || count * SLOTS_PER_DENSE_VALUE >= capacity;
}

ColumnRows column_rows(const thk_world *world, const Variable *variable) {
    const SparseColumn *sparse = side_column(world, variable);
    if (sparse)
        return (ColumnRows){sparse->cells, variable_is_declared(variable) ? sparse->written : NULL,
                            sparse->row_count};
    if (variable->storage != STORAGE_COLUMN || !world->arrays.columns[variable->offset])
        return (ColumnRows){0};
    return (ColumnRows){world->arrays.columns[variable->offset],
                        world->arrays.written[variable->offset], world->entities.capacity};
}

/* ---- Dense columns ---- */

/* A vectorised loop reads 64 values starting at any slot, so a column has extra slots at its
 * end. */
static size_t dense_bytes(const Variable *field, uint32_t capacity) {
    return capacity ? ((size_t)capacity + LANE_COUNT) * field->type->width * sizeof(Cell) : 0;
}

static void resize_dense(thk_world *world, const Variable *field, uint32_t from, uint32_t to) {
    size_t width = field->type->width;
    Cell *cells = heap_resize(&world->heap, world->arrays.columns[field->offset],
                              dense_bytes(field, from), dense_bytes(field, to));
    for (size_t slot = from; slot < to; slot++)
        cells_copy(&cells[slot * width], field->initial, field->type->width);
    world->arrays.columns[field->offset] = cells;
    uint64_t **written = &world->arrays.written[field->offset];
    if (variable_is_declared(field))
        *written = heap_resize(&world->heap, *written, bit_set_bytes(from), bit_set_bytes(to));
}

static void free_dense(thk_world *world, const Variable *field) {
    Cell *cells = world->arrays.columns[field->offset];
    uint32_t capacity = world->entities.capacity;
    for (uint32_t slot = 0; cells && field->type->is_object && slot < capacity; slot++)
        object_release(&world->heap, field->type, cells[slot].object);
    heap_free(&world->heap, cells, dense_bytes(field, capacity));
    heap_free(&world->heap, world->arrays.written[field->offset], bit_set_bytes(capacity));
    world->arrays.columns[field->offset] = NULL;
    world->arrays.written[field->offset] = NULL;
}

Cell *entities_column(thk_world *world, uint32_t column) {
    if (world->arrays.columns[column]) return world->arrays.columns[column];
    const Variable *field = world->brain->columns.items[column];
    resize_dense(world, field, 0, world->entities.capacity);
    Cell *cells = world->arrays.columns[column];
    uint64_t *written = world->arrays.written[column];
    const SparseColumn *sparse = side_column(world, field);
    for (uint32_t row = 1; sparse && row < sparse->row_count; row++) {
        size_t slot = sparse->slots[row];
        if (!slot) continue;
        value_store(&world->heap, field->type, &cells[slot * field->type->width],
                    sparse_cells(sparse, row));
        if (written) bit_set_put(written, slot, bit_set_has(sparse->written, row));
    }
    side_free_column(world, field);
    return cells;
}

/* Of the 64 slots from `first` on, those that have been given a value. */
static Lanes slots_with_value(ColumnRows dense, uint32_t first) {
    if (dense.written) return dense.written[first / 64];
    Lanes found = 0;
    for (uint32_t i = 0; i < 64 && first + i < dense.count; i++)
        found |= (Lanes)(dense.cells[first + i].bits != 0) << i;
    return found;
}

void column_compact(thk_world *world, const Variable *field, size_t capacity) {
    if (!world->arrays.columns[field->offset] || should_be_dense(world->brain, field, 0, capacity))
        return;
    ColumnRows dense = column_rows(world, field);
    size_t count = 0;
    for (uint32_t first = 0; first < dense.count; first += 64)
        count += count_lanes(slots_with_value(dense, first));
    if (should_be_dense(world->brain, field, count, capacity)) return;
    SparseColumn *sparse = side_reserve(world, field, count);
    for (uint32_t first = 0; first < dense.count; first += 64) {
        FOR_EACH_LANE (lane, slots_with_value(dense, first)) {
            uint32_t slot = first + (uint32_t)lane, row = side_add_row(world, field, slot);
            value_store(&world->heap, field->type, sparse_cells(sparse, row),
                        &dense.cells[(size_t)slot * field->type->width]);
            bit_set_put(sparse->written, row, dense.written != NULL);
        }
    }
    free_dense(world, field);
}

/* ---- Either form ---- */

void column_reserve(thk_world *world, const Variable *field, size_t count) {
    if (world->arrays.columns[field->offset]) return;
    if (should_be_dense(world->brain, field, count, world->entities.capacity))
        entities_column(world, field->offset);
    else side_reserve(world, field, count);
}

static uint32_t add_row(thk_world *world, const Variable *field, uint32_t slot) {
    if (world->arrays.columns[field->offset]) return slot;
    const SparseColumn *sparse = side_column(world, field);
    uint32_t row = sparse ? sparse_row(sparse, slot) : 0;
    if (sparse && sparse->slots[row]) return row;
    column_reserve(world, field, sparse ? sparse->used_count + 1 : 1);
    return world->arrays.columns[field->offset] ? slot : side_add_row(world, field, slot);
}

Cell *column_cells(thk_world *world, const Variable *field, uint32_t slot) {
    size_t row = add_row(world, field, slot);
    Cell *dense = world->arrays.columns[field->offset];
    return &(dense ? dense : side_column(world, field)->cells)[row * field->type->width];
}

uint32_t *column_add_rows(thk_world *world, const Variable *field, uint32_t *slots, size_t count,
                          Arena *arena) {
    column_reserve(world, field, count);
    if (world->arrays.columns[field->offset]) return slots;
    uint32_t *rows = TAKE_ARRAY(arena, uint32_t, count);
    /* The rows are looked up again if adding some of them has moved the others. */
    for (uint32_t row_count = 0; row_count != column_rows(world, field).count;) {
        row_count = column_rows(world, field).count;
        for (size_t i = 0; i < count; i++) rows[i] = slots[i] ? add_row(world, field, slots[i]) : 0;
    }
    return world->arrays.columns[field->offset] ? slots : rows;
}

void column_free(thk_world *world, const Variable *field) {
    if (field->storage == STORAGE_COLUMN) free_dense(world, field);
    side_free_column(world, field);
}

/* ---- All columns ---- */

/* The pointers to the written bits follow the pointers to the cells. */
static size_t table_bytes(const thk_brain *brain) {
    return brain->columns.count * (sizeof(Cell *) + sizeof(uint64_t *));
}

void columns_create_table(thk_world *world, const thk_brain *brain) {
    world->arrays.columns = heap_zeroed(&world->heap, table_bytes(brain));
    world->arrays.written = (uint64_t **)&world->arrays.columns[brain->columns.count];
    world->entities.columns = (const Cell *const *)world->arrays.columns;
}

void columns_free_table(Heap *heap, const EntityArrays *arrays, const thk_brain *brain) {
    heap_free(heap, arrays->columns, table_bytes(brain));
}

void columns_resize(thk_world *world, uint32_t capacity) {
    const Variables *fields = &world->brain->columns;
    for (size_t i = 0; i < fields->count; i++) {
        column_compact(world, fields->items[i], capacity);
        if (world->arrays.columns[i])
            resize_dense(world, fields->items[i], world->entities.capacity, capacity);
    }
    side_resize(world, world->entities.capacity, capacity);
}

void columns_clear_slot(thk_world *world, uint32_t slot) {
    const Variables *fields = &world->brain->columns;
    for (size_t i = 0; i < fields->count; i++) {
        Cell *cells = world->arrays.columns[i];
        if (!cells) continue;
        const Variable *field = fields->items[i];
        value_store(&world->heap, field->type, &cells[(size_t)slot * field->type->width],
                    field->initial);
        if (world->arrays.written[i]) bit_set_put(world->arrays.written[i], slot, false);
    }
    for (SideList list = 0; list < SIDE_LISTS; list++) side_remove_rows(world, slot, list);
}

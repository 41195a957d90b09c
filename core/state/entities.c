/* Creates and removes entities, and allocates their columns and the globals. */
#include "state/tick.h"
#include "state/written.h"

/* A vectorised loop reads 64 values starting at any slot, so a column has extra slots at its
 * end. */
static size_t column_slots(uint32_t capacity) {
    return capacity ? (size_t)capacity + LANE_COUNT : 0;
}

static void resize_column(thk_world *world, uint32_t column, uint32_t from, uint32_t to) {
    const Variable *field = world->brain->columns.items[column];
    size_t width = field->type->width;
    Cell *cells = heap_resize(&world->heap, world->arrays.columns[column],
                              column_slots(from) * width * sizeof(Cell),
                              column_slots(to) * width * sizeof(Cell));
    for (size_t slot = from; slot < to; slot++)
        cells_copy(&cells[slot * width], field->initial, field->type->width);
    world->arrays.columns[column] = cells;
    if (variable_is_declared(field))
        world->arrays.written[column] = heap_resize(&world->heap, world->arrays.written[column],
                                                    bit_set_bytes(from), bit_set_bytes(to));
}

void entities_free_column(thk_world *world, uint32_t column) {
    const Type *type = world->brain->columns.items[column]->type;
    Cell *cells = world->arrays.columns[column];
    uint32_t capacity = world->entities.capacity;
    for (uint32_t slot = 0; cells && type->is_object && slot < capacity; slot++)
        object_release(&world->heap, type, cells[slot].object);
    heap_free(&world->heap, cells, column_slots(capacity) * type->width * sizeof(Cell));
    heap_free(&world->heap, world->arrays.written[column], bit_set_bytes(capacity));
    world->arrays.columns[column] = NULL;
    world->arrays.written[column] = NULL;
}

static void resize(thk_world *world, uint32_t capacity) {
    Entities *entities = &world->entities;
    size_t from = entities->capacity, to = capacity;
    world->arrays.ids = heap_resize(&world->heap, world->arrays.ids, from * sizeof(uint64_t),
                                    to * sizeof(uint64_t));
    world->arrays.generations = heap_resize(&world->heap, world->arrays.generations,
                                            from * sizeof(uint32_t), to * sizeof(uint32_t));
    world->arrays.lane_addresses =
        heap_resize(&world->heap, world->arrays.lane_addresses, from * sizeof(LaneAddress),
                    to * sizeof(LaneAddress));
    for (uint32_t column = 0; column < world->brain->columns.count; column++) {
        if (world->arrays.columns[column])
            resize_column(world, column, entities->capacity, capacity);
    }
    entities->ids = world->arrays.ids;
    entities->generations = world->arrays.generations;
    entities->lane_addresses = world->arrays.lane_addresses;
    entities->capacity = capacity;
}

void entities_create_column_table(thk_world *world, const thk_brain *brain) {
    world->arrays.columns = heap_zeroed(&world->heap, brain->columns.count * sizeof(Cell *));
    world->arrays.written = heap_zeroed(&world->heap, brain->columns.count * sizeof(uint64_t *));
    world->entities.columns = (const Cell *const *)world->arrays.columns;
}

void globals_create(thk_world *world, const thk_brain *brain) {
    world->view.globals = world->globals =
        heap_zeroed(&world->heap, brain->global_cells * sizeof(Cell));
    world->written_globals = heap_zeroed(&world->heap, bit_set_bytes(brain->global_cells));
    for (size_t i = 0; i < brain->globals.count; i++) {
        const Variable *global = brain->globals.items[i];
        cells_copy(&world->globals[global->offset], global->initial, global->type->width);
    }
}

void entities_init(thk_world *world) {
    entities_create_column_table(world, world->brain);
    world->entities.end = 1;
    resize(world, NARROW_LANES);
}

Cell *entities_column(thk_world *world, uint32_t column) {
    if (!world->arrays.columns[column]) resize_column(world, column, 0, world->entities.capacity);
    return world->arrays.columns[column];
}

void entities_reserve(thk_world *world, size_t count) {
    Entities *entities = &world->entities;
    if (count <= entities->free_count) return;
    size_t needed = entities->end + count - entities->free_count;
    size_t grown = entities->capacity + entities->capacity / 4;
    if (needed > entities->capacity) resize(world, (uint32_t)(needed > grown ? needed : grown));
}

uint32_t entity_create(thk_world *world, uint64_t id) {
    Entities *entities = &world->entities;
    entities_reserve(world, 1);
    uint32_t slot =
        entities->free_count ? world->arrays.free_slots[--entities->free_count] : entities->end++;
    world->arrays.ids[slot] = id;
    world->arrays.generations[slot]++;
    idmap_put(&entities->slots, &world->heap, id, slot);
    return slot;
}

static void free_slot(thk_world *world, uint32_t slot) {
    Entities *entities = &world->entities;
    /* A slot whose generation has reached the maximum is never used again, so that an old handle
     * cannot become valid again. */
    if (++world->arrays.generations[slot] == UINT32_MAX - 1) return;
    if (entities->free_count == entities->free_capacity) {
        size_t from = entities->free_capacity;
        entities->free_capacity = entities->free_capacity * 2 + 4;
        world->arrays.free_slots =
            heap_resize(&world->heap, world->arrays.free_slots, from * sizeof(uint32_t),
                        entities->free_capacity * sizeof(uint32_t));
    }
    world->arrays.free_slots[entities->free_count++] = slot;
}

void entity_destroy(thk_world *world, uint32_t slot) {
    Entities *entities = &world->entities;
    tags_assign(world, slot, NULL);
    for (uint32_t column = 0; column < world->brain->columns.count; column++) {
        const Variable *field = world->brain->columns.items[column];
        Cell *cells = world->arrays.columns[column];
        if (!cells) continue;
        value_store(&world->heap, field->type, &cells[(size_t)slot * field->type->width],
                    field->initial);
        if (variable_is_declared(field)) variable_set_written(world, field, slot, false);
    }
    idmap_remove(&entities->slots, world->arrays.ids[slot]);
    free_slot(world, slot);
}

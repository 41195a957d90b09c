/* Creates and removes entities, and grows their columns. */
#include "state/tick.h"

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

void entities_init(thk_world *world) {
    world->arrays.columns = heap_zeroed(&world->heap, world->brain->columns.count * sizeof(Cell *));
    world->entities.columns = (const Cell *const *)world->arrays.columns;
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
        if (cells)
            value_store(&world->heap, field->type, &cells[(size_t)slot * field->type->width],
                        field->initial);
    }
    idmap_remove(&entities->slots, world->arrays.ids[slot]);
    free_slot(world, slot);
}

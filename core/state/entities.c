/* Creates and removes entities, and allocates the globals. */
#include "state/columns.h"
#include "state/tick.h"
#include "state/written.h"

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
    columns_resize(world, capacity);
    entities->ids = world->arrays.ids;
    entities->generations = world->arrays.generations;
    entities->lane_addresses = world->arrays.lane_addresses;
    entities->capacity = capacity;
}

/* The written bits follow the cells, in one allocation. */
size_t globals_bytes(const thk_brain *brain) {
    return brain->global_cells * sizeof(Cell) + bit_set_bytes(brain->global_cells);
}

void globals_create(thk_world *world, const thk_brain *brain) {
    world->view.globals = world->globals = heap_zeroed(&world->heap, globals_bytes(brain));
    world->written_globals = (uint64_t *)&world->globals[brain->global_cells];
    for (size_t i = 0; i < brain->globals.count; i++) {
        const Variable *global = brain->globals.items[i];
        cells_copy(&world->globals[global->offset], global->initial, global->type->width);
    }
}

void entities_init(thk_world *world) {
    columns_create_table(world, world->brain);
    world->entities.end = 1;
    resize(world, NARROW_LANES);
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
    columns_clear_slot(world, slot);
    idmap_remove(&entities->slots, world->arrays.ids[slot]);
    free_slot(world, slot);
}

/* Drops removed entities from the queues that hold them. */
#include "state/columns.h"

#include "value/collection.h"

static bool queues_entities(const Variable *variable) {
    return variable->type->kind == TYPE_QUEUE && variable->type->element == &entity_type;
}

static uint32_t owner_of(const thk_world *world, const Variable *queue, const Cell *stored) {
    if (queue->storage == STORAGE_WORLD) return 0;
    const SparseColumn *sparse = side_column(world, queue);
    return sparse ? sparse->slots[stored - sparse->cells]
                  : (uint32_t)(stored - world->entities.columns[queue->offset]);
}

void queue_index_drop(thk_world *world) {
    references_free(&world->queue_index.items, &world->heap);
    world->queue_index.is_built = false;
}

void queue_index_add(thk_world *world, const Variable *queue, const Cell *stored,
                     const Cell *item) {
    QueueIndex *index = &world->queue_index;
    if (!index->is_built || !queues_entities(queue)) return;
    references_add(&index->items, &world->heap, handle_slot(item->entity),
                   owner_of(world, queue, stored), 1);
    if (index->items.by_pair.count > index->most_pairs) queue_index_drop(world);
}

void queue_index_subtract(thk_world *world, const Variable *queue, const Cell *stored,
                          const Cell *item) {
    if (queues_entities(queue))
        references_subtract(&world->queue_index.items, &world->heap, handle_slot(item->entity),
                            owner_of(world, queue, stored), 1);
}

void queues_note_removal(thk_world *world, uint32_t slot) {
    references_take(&world->queue_index.items, &world->heap, slot, &world->queue_index.owners);
}

/* If the index is being built, this also adds the queue's items to it. */
static void clean_queue(thk_world *world, const Variable *queue, Cell *stored) {
    QueueIndex *index = &world->queue_index;
    queue_drop_removed(&world->entities, &world->heap, queue->type, stored);
    for (size_t i = 0; !index->is_built && i < object_count(stored->object); i++)
        references_add(&index->items, &world->heap,
                       handle_slot(object_entry(queue->type, stored->object, i)[ENTRY_HEAD].entity),
                       owner_of(world, queue, stored), 1);
}

/* Cleans the queues of the owners from `first` up to `end`. */
static void clean_queues(thk_world *world, uint32_t first, uint32_t end) {
    for (size_t i = 0; !first && i < world->brain->globals.count; i++) {
        const Variable *global = world->brain->globals.items[i];
        if (queues_entities(global)) clean_queue(world, global, &world->globals[global->offset]);
    }
    for (size_t i = 0; i < world->brain->columns.count; i++) {
        const Variable *column = world->brain->columns.items[i];
        if (!queues_entities(column) || !column_rows(world, column).cells) continue;
        for (uint32_t slot = first; slot < end; slot++) {
            if (entity_field(&world->entities, column, slot)->object)
                clean_queue(world, column, column_cells(world, column, slot));
        }
    }
}

void queues_drop_removed(thk_world *world, Arena *scratch) {
    QueueIndex *index = &world->queue_index;
    IdRecords *owners = &index->owners;
    if (index->is_built) {
        records_sort_unique(owners, scratch);
        for (size_t i = 0; i < owners->count; i++)
            clean_queues(world, (uint32_t)owners->items[i].id, (uint32_t)owners->items[i].id + 1);
    } else {
        clean_queues(world, 0, world->entities.end);
        index->most_pairs = 2 * index->items.by_pair.count + world->entities.end;
        index->is_built = true;
    }
    FREE_ON(&world->heap, *owners);
}

/* Knows which queues hold each entity, so that removing an entity need not search all queues.
 *
 * The index is built when the first entity is removed, and is never saved. It may name a queue that
 * no longer holds the entity, because clearing a queue does not update it. */
#ifndef THICKET_STATE_QUEUE_INDEX_H
#define THICKET_STATE_QUEUE_INDEX_H

#include "state/references.h"
#include "state/world_view.h"

typedef struct {
    bool is_built;
    References items;  /* a place is the slot of the queue's owner, or 0 for the world */
    size_t most_pairs; /* with more, many are probably outdated, and the index is dropped */
    IdRecords owners;  /* the places whose queues may hold an entity that has been removed */
} QueueIndex;

/* Call these for each item that is added to the queue in `stored`, or taken from it. */
void queue_index_add(thk_world *world, const Variable *queue, const Cell *stored, const Cell *item);
void queue_index_subtract(thk_world *world, const Variable *queue, const Cell *stored,
                          const Cell *item);

/* Call this if queues may have got items in another way, as in a reload. */
void queue_index_drop(thk_world *world);

/* Call this for each entity that is removed. */
void queues_note_removal(thk_world *world, uint32_t slot);
/* Drops all removed entities from the queues. */
void queues_drop_removed(thk_world *world, Arena *scratch);

#endif

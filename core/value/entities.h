/* The table of a world's entities. An entity keeps one slot (a row number) while it exists, and
 * each field is a column. state/columns.h describes dense and sparse columns.
 *
 * A Handle is a slot together with the slot's generation. For example, the first entity in slot 5
 * has generation 1. Removing that entity makes the generation 2, so its handle no longer matches.
 * The next entity in slot 5 has generation 3. */
#ifndef THICKET_VALUE_ENTITIES_H
#define THICKET_VALUE_ENTITIES_H

#include "base/idmap.h"
#include "value/sparse_column.h"

/* Slot 0 stands for `none`. No entity uses that slot, and its fields have their default values. The
 * arrays are read-only here. A world writes them through its EntityArrays. */
typedef struct {
    IdMap slots; /* from an entity's id to its slot */
    const uint64_t *ids;
    const uint32_t *generations;       /* odd while the slot is in use */
    const uint32_t *lane_addresses;    /* see state/blocks.h; a free slot keeps its last address */
    const Cell *const *columns;        /* the dense columns; NULL for any other */
    const SparseColumn *const *sparse; /* by Variable.number; NULL without a side table */
    uint32_t free_count, free_capacity;
    uint32_t end, capacity; /* slots from `end` on have never been used */
} Entities;

/* The bytes of a slot without its fields: an id, a generation and a lane address. */
enum { ENTITY_BYTES = sizeof(uint64_t) + 2 * sizeof(uint32_t) };

/* An empty table, for working with values that contain no entity other than `none`. */
extern const Entities no_entities;

static inline uint32_t handle_slot(Handle handle) { return (uint32_t)handle; }

static inline Handle entity_handle(const Entities *entities, uint32_t slot) {
    return (Handle)entities->generations[slot] << 32 | slot;
}

static inline bool slot_in_use(const Entities *entities, uint32_t slot) {
    return entities->generations[slot] & 1;
}

static inline Handle entity_if_alive(const Entities *entities, Handle handle) {
    return entities->generations[handle_slot(handle)] == handle >> 32 ? handle : 0;
}

static inline bool slot_has_id(const Entities *entities, uint64_t slot, uint64_t id) {
    return slot < entities->end && entities->ids[slot] == id &&
           slot_in_use(entities, (uint32_t)slot);
}

/* Returns the slot of the entity with this id, or 0. Many games number their entities in order, and
 * slots are also used in order. So the function first guesses the slot from the id, which avoids a
 * cache miss in the map. */
static inline uint32_t entity_find(const Entities *entities, uint64_t id) {
    uint64_t guess = entities->end > 1 ? id - entities->ids[1] + 1 : UINT64_MAX;
    return (uint32_t)(slot_has_id(entities, guess, id) ? guess : idmap_get(&entities->slots, id));
}

static inline const SparseColumn *entity_sparse_column(const Entities *entities,
                                                       const Variable *variable) {
    return entities->sparse ? entities->sparse[variable->number] : NULL;
}

/* The value of a field that has no dense column, or of a var that the entity's tree does not use.
 */
static inline const Cell *entity_side_value(const Entities *entities, const Variable *variable,
                                            uint32_t slot) {
    const SparseColumn *column = entity_sparse_column(entities, variable);
    return column ? &column->cells[(size_t)sparse_row(column, slot) * variable->type->width]
                  : variable->initial;
}

static inline const Cell *entity_field(const Entities *entities, const Variable *field,
                                       uint32_t slot) {
    const Cell *column = entities->columns[field->offset];
    return column ? &column[(size_t)slot * field->type->width]
                  : entity_side_value(entities, field, slot);
}

/* Copies a stored value; an entity that has been removed comes out as `none`. */
static inline void value_read(const Entities *entities, const Type *type, const Cell *stored,
                              Cell *out) {
    cells_copy(out, stored, type->width);
    if (type == &entity_type) out->entity = entity_if_alive(entities, out->entity);
}

static inline void list_read(const Entities *entities, const Type *element, const Object *list,
                             size_t index, Cell *out) {
    value_read(entities, element, &list->cells[index * element->width], out);
}

/* The columns that every brain has. The brain's fields and other internal columns follow them. */
enum {
    COLUMN_POS,
    COLUMN_BOUNDARY,
    COLUMN_THINK_PERIOD,
    COLUMN_NEXT_THINK,
    COLUMN_EVICTIONS,
    COLUMN_RANGES
};

#endif

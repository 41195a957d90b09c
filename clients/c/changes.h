/* The values that consecutive ticks give to entities and globals, without the values that later
 * ticks overwrite. */
#ifndef THICKET_CLIENT_CHANGES_H
#define THICKET_CLIENT_CHANGES_H

#include <thicket/wire/codec.h>
#include <thicket/wire/hash_map.h>

typedef struct thk_change thk_change;

typedef struct {
    uint64_t id;
    uint64_t named_in;   /* the latest tick that updated it, from 1; 0 if none, or removed since */
    uint64_t removed_in; /* likewise, the latest that removed it */
    thk_change *changes;
    UT_hash_handle hh;
} thk_changed_entity;

/* A zeroed struct is empty. */
typedef struct {
    thk_changed_entity *entities; /* in order of first mention */
    thk_change *globals;
    thk_buffer keys; /* an array of thk_value, whose texts are owned */
    thk_buffer scratch;
    bool is_snapshot;    /* a map then replaces the old one */
    size_t bytes;        /* of memory */
    size_t packed_bytes; /* of the values that are not numbers from typed arrays */
} thk_changes;

/* Returns NULL if no tick has mentioned the entity. */
thk_changed_entity *thk_changes_find(const thk_changes *changes, uint64_t id);

/* Finds the entity, or adds it. */
thk_changed_entity *thk_changes_entity(thk_changes *changes, uint64_t id);

/* The ids of a row or a set of columns as a list, which points into it. Nil if it is malformed. */
thk_value thk_update_ids(thk_value update);

/* From a list that holds only ids. */
static inline uint64_t thk_id_at(thk_value ids, size_t index) {
    uint64_t id = 0;
    thk_to_uint(thk_item(ids, index), &id);
    return id;
}

/* `update` is well formed, and belongs to the tick numbered `tick`. */
void thk_changes_add_update(thk_changes *changes, thk_value update, uint64_t tick);
void thk_changes_add_globals(thk_changes *changes, thk_value globals);
void thk_changes_remove(thk_changes *changes, thk_changed_entity *entity, uint64_t tick);

/* These append the items of `update` and the entries of `globals`, and return how many. */
size_t thk_changes_pack_updates(const thk_changes *changes, thk_buffer *out);
size_t thk_changes_pack_globals(const thk_changes *changes, thk_buffer *out);

void thk_changes_free(thk_changes *changes);

#endif

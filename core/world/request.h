/* Checks the shape of a tick's input before any of it is applied, and resolves its keys. */
#ifndef THICKET_WORLD_REQUEST_H
#define THICKET_WORLD_REQUEST_H

#include "world/tick.h"

typedef struct {
    const UpdateKey *key; /* NULL if the brain declares no such thing */
    const thk_entry *entry;
    bool is_column; /* otherwise one value, for every entity of the update */
} UpdatePart;

/* A row, or a set of columns. */
typedef struct {
    thk_value ids;     /* always a list */
    UpdatePart *parts; /* without `id`, and with `tree` first */
    size_t part_count;
    uint32_t *slots; /* per id, once the entities exist; 0 where the id is bad */
} Update;

typedef struct {
    Update *updates;
    size_t update_count;
    size_t id_count; /* over all updates */
    Time step;
} Request;

/* The request lives in `arena`. Nothing in the world changes. */
thk_status request_check(const thk_world *world, const thk_tick_input *input, Arena *arena,
                         Request *request, thk_error *error);

/* Lists a value that was left out. `id` and `field` may be nil. */
void request_reject(thk_workspace *workspace, thk_value id, thk_value field, const char *message);
/* The message for a name that is not among `names`. */
const char *request_unknown(thk_workspace *workspace, const char *what, thk_value name,
                            const Names *names);

/* ---- update.c ---- */

/* Creates the entities that are new, and sets each update's `slots`. */
void updates_create_entities(thk_world *world, thk_workspace *workspace, const Request *request);
void updates_write(thk_world *world, thk_workspace *workspace, const Request *request);

#endif

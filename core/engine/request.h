/* Checks a tick's input and applies it to a world. request.c checks the shape of the input and
 * resolves its keys before anything changes. The receive_*.c files then apply one part each. A
 * single bad value does not fail the request: the value is left out, and the reply lists it as
 * rejected. */
#ifndef THICKET_ENGINE_REQUEST_H
#define THICKET_ENGINE_REQUEST_H

#include "state/tick.h"
#include "value/stream.h"

typedef struct {
    const UpdateKey *key; /* NULL if the brain declares no such thing */
    const thk_entry *entry;
    bool is_column; /* otherwise one value, for every entity of the update */
} UpdatePart;

/* One item of `update`: a row such as {id: 1, hp: 5}, or columns such as {id: [1, 2], hp: [5,
 * 7]}. */
typedef struct {
    thk_value ids;     /* always a list */
    UpdatePart *parts; /* without `id`, and with `tree` first */
    size_t part_count;
    uint32_t *slots; /* per id, once the entities exist; 0 where the id is bad */
    bool is_run;     /* the slots are known to be consecutive */
} Update;

typedef struct {
    Update *updates;
    size_t update_count;
    size_t id_count; /* over all updates */
    Time step;
} Request;

/* The request lives in the workspace's temporaries. Nothing in the world changes. */
thk_status request_check(const thk_world *world, const thk_tick_input *input,
                         thk_workspace *workspace, Request *request, thk_error *error);

static inline size_t part_count(thk_value part) { return part.kind == THK_NIL ? 0 : part.count; }

/* Lists a value as rejected in the reply. `id` and `field` may be nil. */
void request_reject(thk_workspace *workspace, thk_value id, thk_value field, const char *message);
/* The message for a name that is not among `names`. */
const char *request_describe_unknown(thk_workspace *workspace, const char *what, thk_value name,
                                     const Names *names);

/* Returns NULL, or a message about the first key of the map that is not among `keys`, which ends
 * with NULL. */
const char *request_find_unknown_key(Arena *arena, thk_value map, const char *const *keys);

/* ---- receive_values.c ---- */

/* Writes the game's value to `stored`. Returns NULL, or why the value was rejected. For a map or a
 * queue, each bad entry is rejected on its own, under `id`, and the other entries are written. If
 * the world has sleepers and the value may differ from the old one, `*has_changed` is set. */
const char *variable_receive(thk_workspace *workspace, thk_value id, const Variable *variable,
                             Cell *stored, thk_value given, bool *has_changed);
/* Stores a value that has been read from a request. `has_changed` is as above. */
void received_value_store(thk_world *world, const Type *type, Cell *stored, const Cell *value,
                          bool *has_changed);

/* ---- receive_results.c ---- */

/* The value of a success or the reason for a failure. It may name a new entity, so it is written
 * only after the request's entities exist. */
typedef struct {
    Handle agent;
    const Variable *into;
    thk_value value;
} Answer;

typedef VECTOR(Answer) Answers;

void results_apply(thk_workspace *workspace, thk_value results, bool succeeded, Answers *answers);
void answers_write(thk_workspace *workspace, const Answers *answers);

/* ---- receive_updates.c ---- */

/* A lower bound for the bytes that the request's new entities will add to the world. */
size_t updates_least_growth(const thk_world *world, const Request *request);
/* Creates the entities that are new, and sets each update's `slots`. */
void updates_create_entities(thk_world *world, thk_workspace *workspace, const Request *request);
void updates_write(thk_world *world, thk_workspace *workspace, const Request *request);

/* ---- The game's claims, signals and ranges ---- */

/* Applies one item of a request's `claims`, or lists it as rejected. */
void claim_receive(thk_workspace *workspace, thk_value given);
/* Applies one item of a request's `signals`, or lists it as rejected. */
void signal_receive(thk_workspace *workspace, thk_value given);
/* Writes an update's `ranges`. Returns NULL, or why it was left out. */
const char *ranges_receive(thk_workspace *workspace, uint32_t slot, thk_value given);

/* ---- pending_output.c ---- */

/* Copies the cancels and the ended claims of a settled outbox into `pending`. */
void pending_output_keep(PendingOutput *pending, thk_workspace *workspace);
/* Adds the pending output to the tick whose input has just been applied, and empties `pending`. */
void pending_output_deliver(PendingOutput *pending, thk_workspace *workspace,
                            const thk_tick_input *input);
void pending_output_save(StreamWriter *writer, const PendingOutput *pending);
void pending_output_restore(StreamReader *reader, PendingOutput *pending, Heap *heap);

#endif

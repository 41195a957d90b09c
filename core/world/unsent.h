/* What a reload has decided between two ticks, and the next reply must still tell the game. */
#ifndef THICKET_WORLD_UNSENT_H
#define THICKET_WORLD_UNSENT_H

#include "base/record.h"

#include <thicket/core.h>

typedef struct {
    uint64_t agent, entity;
    uint64_t amount; /* 0 for a whole entity */
    char *of;        /* may be empty */
} EndedClaim;

/* Its memory is in the world's heap. All zero is nothing. */
typedef struct {
    Records cancels;
    VECTOR(EndedClaim) claims;
} Unsent;

static inline bool unsent_is_empty(const Unsent *unsent) {
    return !unsent->cancels.count && !unsent->claims.count;
}

struct Writer;
struct Reader;

/* Takes the output's cancels and claims. */
void unsent_keep(Unsent *unsent, Heap *heap, const thk_tick_output *output);
/* Adds it to the tick that has just been applied, and empties it. */
void unsent_deliver(Unsent *unsent, thk_workspace *workspace, const thk_tick_input *input);
void unsent_save(struct Writer *writer, const Unsent *unsent);
void unsent_restore(struct Reader *reader, Unsent *unsent, Heap *heap);

#endif

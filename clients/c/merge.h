/* Merges consecutive ticks of one world into one tick that leaves the world with the same values.
 * The merge does not know the brain, so it drops a value only if a later value overwrites it for
 * every possible type. */
#ifndef THICKET_CLIENT_MERGE_H
#define THICKET_CLIENT_MERGE_H

#include <thicket/wire/methods.h>

typedef struct thk_merge thk_merge;

thk_merge *thk_merge_create(void);

/* Accepts NULL. */
void thk_merge_destroy(thk_merge *merge);

/* Copies `input` in. False, with nothing changed, if it must be a tick of its own: because its
 * meaning or that of an earlier one would change, or because it is malformed. */
bool thk_merge_add(thk_merge *merge, const thk_tick_input *input);

/* Roughly the memory that it holds. */
size_t thk_merge_bytes(const thk_merge *merge);

/* Appends the map of parameters: those in `head`, whose tick is empty, and the merged tick. */
void thk_merge_pack(const thk_merge *merge, thk_params head, thk_buffer *out);

#endif

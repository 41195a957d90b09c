/* A brain's files as one string of bytes, which is how they are stored and sent. */
#ifndef THICKET_REPLAY_SOURCE_H
#define THICKET_REPLAY_SOURCE_H

#include <thicket/core.h>
#include <thicket/wire/methods.h>

void source_add_file(thk_buffer *source, thk_source_file file);

/* False at the end, or where the source is damaged; the cursor then stays. */
bool source_next_file(thk_cursor *cursor, thk_source_file *file);

/* The size of the source's texts and file names together. */
size_t source_size(thk_value source);

/* Whether the files have the same texts. Their names do not matter. */
bool source_has_same_texts(thk_value a, thk_value b);

/* Returns NULL, with the first error in `error`, if it doesn't compile. The caller frees
 * `diagnostics`, unless that is NULL. */
thk_brain *source_compile(const thk_registry *registry, thk_value source,
                          thk_diagnostics *diagnostics, thk_error *error);

/* Like source_compile, but fails with THK_LIMIT if `check` refuses the memory that the compiler
 * needs. See thk_brain_compile_within. */
thk_brain *source_compile_within(const thk_registry *registry, thk_value source,
                                 thk_memory_check *check, void *context,
                                 thk_diagnostics *diagnostics, thk_error *error);

#endif

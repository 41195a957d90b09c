/* Text in spreadsheets: finding a name however it was typed, and writing source. */
#ifndef THICKET_CLI_SHEETS_TEXT_H
#define THICKET_CLI_SHEETS_TEXT_H

#include <containers/names.h>

/* A copy of the `size` bytes, without the white space at their ends. */
char *text_trimmed(Arena *arena, const char *text, size_t size);
/* A short copy that is safe in a message. */
const char *text_shown(Arena *arena, const char *text);
/* Leaves out letter case, spaces, '_' and '-'. "Flee At" and "flee_at" both give "fleeat". */
const char *text_folded(Arena *arena, const char *text);

/* A table from names to pointers. A name is found by its own spelling, or else by any text that
 * folds as it does and as no other name does. A zeroed table is empty. */
typedef struct {
    Names exact, folded;
} Spellings;

/* Borrows `name`. A name that is in the table already keeps its value. */
void spellings_add(Spellings *spellings, Arena *arena, const char *name, const void *value);
const void *spellings_find(const Spellings *spellings, Arena *arena, const char *text);

/* Source that is being written. It has no terminating zero. */
typedef struct {
    Arena *arena;
    VECTOR(char) bytes;
} SourceText;

void source_add_bytes(SourceText *source, const char *bytes, size_t size);
void source_add(SourceText *source, const char *text);
/* Adds a string if `quote` is '"', or a name if it is '`', with the escapes that it needs. */
void source_add_quoted(SourceText *source, char quote, const char *text);

#endif

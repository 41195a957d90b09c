/* Text that comes from outside: checking it, quoting it and guessing what it meant. */
#ifndef THICKET_BASE_TEXT_H
#define THICKET_BASE_TEXT_H

#include "base/memory.h"

#include <stdbool.h>

bool text_is_utf8(const char *text, size_t size);

/* A copy that is safe in a message: control characters and broken bytes become U+FFFD, and what is
 * past `most` characters becomes an ellipsis. */
const char *text_printable(Arena *arena, const char *text, size_t size, size_t most);

/* Finds the name that a misspelling most likely meant. Set `wanted`, then offer each candidate. */
typedef struct {
    const char *wanted;
    const char *best; /* NULL while nothing is close */
    size_t distance;
} Guess;

void guess_offer(Guess *guess, const char *candidate);
/* The end of a message: "; did you mean 'x'?", or "". */
const char *guess_suffix(const Guess *guess, Arena *arena);

#endif

/* Checks text from outside, makes it printable, and suggests names for misspelt ones. */
#ifndef THICKET_CONTAINERS_TEXT_H
#define THICKET_CONTAINERS_TEXT_H

#include <containers/arena.h>

#include <stdbool.h>

bool text_is_utf8(const char *text, size_t size);

/* The size of the byte order mark at the start of the text: 3, or 0 if there is none. */
size_t text_bom_size(const char *text, size_t size);

/* A copy that is safe in a message: control characters and broken bytes become U+FFFD, and what is
 * past `most` characters becomes an ellipsis. */
const char *text_printable(Arena *arena, const char *text, size_t size, size_t most);

/* Finds the name that a misspelling most likely meant. Set `wanted`, then offer each candidate.
 * A name that lacks only its prefix is as close as can be: "den" finds "wolves.den". */
typedef struct {
    const char *wanted;
    const char *best; /* NULL while nothing is close */
    size_t distance;
} Guess;

void guess_offer(Guess *guess, const char *candidate);
/* The end of a message: "; did you mean 'x'?", or "". */
const char *guess_suffix(const Guess *guess, Arena *arena);

#endif

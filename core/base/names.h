/* A table from names to things. All zero is an empty one. */
#ifndef THICKET_BASE_NAMES_H
#define THICKET_BASE_NAMES_H

#include "base/text.h"

#include <string.h>

typedef struct {
    struct NameEntry *entries;
} Names;

/* Borrows `name`, which must not be there yet. All of the table's memory comes from `arena`. */
void names_add(Names *names, Arena *arena, const char *name, void *thing);
void *names_find_sized(const Names *names, const char *name, size_t size);
/* Offers every name, in the order in which they were added. */
void names_offer(const Names *names, Guess *guess);

static inline void *names_find(const Names *names, const char *name) {
    return names_find_sized(names, name, strlen(name));
}

#endif

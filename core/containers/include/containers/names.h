/* A hash table from names to pointers. A zeroed table is empty. */
#ifndef THICKET_CONTAINERS_NAMES_H
#define THICKET_CONTAINERS_NAMES_H

#include <containers/text.h>

#include <string.h>

typedef struct {
    struct NameEntry *entries;
} Names;

/* Borrows `name`, which must not be in the table yet. All of the table's memory comes from `arena`.
 */
void names_add(Names *names, Arena *arena, const char *name, void *value);
/* The same, but if the name is in the table, it replaces the value. */
void names_put(Names *names, Arena *arena, const char *name, void *value);
void *names_find_sized(const Names *names, const char *name, size_t size);
/* Calls `visit` with every name, in the order in which they were added. */
void names_visit(const Names *names, void (*visit)(void *context, const char *name), void *context);
/* Passes every name to guess_offer. */
void names_offer(const Names *names, Guess *guess);

static inline void *names_find(const Names *names, const char *name) {
    return names_find_sized(names, name, strlen(name));
}

#endif

/* Matches declarations by the rules in renames.h. */
#include "reload/renames.h"

#include <containers/names.h>

/* Each name maps to its item in the list. */
static Names index_names(Arena *arena, BindingList list) {
    Names names = {0};
    for (size_t i = 0; i < list.count; i++)
        names_add(&names, arena, list.items[i]->name, (void *)&list.items[i]);
    return names;
}

/* `name` may be NULL. */
static uint32_t find_index(const Names *names, BindingList list, const char *name) {
    const Binding **item = name ? names_find(names, name) : NULL;
    return item ? (uint32_t)(item - list.items) : NO_MATCH;
}

static bool has_same_former_name(const Binding *a, const Binding *b) {
    return a->former_name && b->former_name && strcmp(a->former_name, b->former_name) == 0;
}

uint32_t *match_names(Arena *arena, BindingList from, BindingList to) {
    Names old_names = index_names(arena, from), new_names = index_names(arena, to);
    uint32_t *matches = TAKE_ARRAY(arena, uint32_t, from.count);
    if (!from.count) return matches;
    assert(from.items);
    bool *is_taken = NEW_ARRAY(arena, bool, to.count);
    for (size_t i = 0; i < from.count; i++) matches[i] = NO_MATCH;
    for (uint32_t i = 0; i < to.count; i++) {
        uint32_t renamed = find_index(&old_names, from, to.items[i]->former_name),
                 namesake = find_index(&old_names, from, to.items[i]->name);
        if (renamed == NO_MATCH ||
            (namesake != NO_MATCH && has_same_former_name(from.items[namesake], to.items[i])))
            continue;
        matches[renamed] = i;
        is_taken[i] = true;
    }
    for (int undoes = 0; undoes < 2; undoes++) {
        for (size_t i = 0; i < from.count; i++) {
            const Binding *old = from.items[i];
            uint32_t found = find_index(&new_names, to, undoes ? old->former_name : old->name);
            if (matches[i] != NO_MATCH || found == NO_MATCH || is_taken[found]) continue;
            matches[i] = found;
            is_taken[found] = true;
        }
    }
    return matches;
}

static BindingList list_of(Arena *arena, const Bindings *bindings) {
    BindingList list = {0};
    for (size_t i = 0; i < bindings->count; i++) PUSH_IN(arena, list, &bindings->items[i]);
    return list;
}

uint32_t *match_bindings(Arena *arena, const Bindings *from, const Bindings *to) {
    return match_names(arena, list_of(arena, from), list_of(arena, to));
}

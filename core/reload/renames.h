/* Decides which declaration of an edited brain is which declaration of the old brain. */
#ifndef THICKET_RELOAD_RENAMES_H
#define THICKET_RELOAD_RENAMES_H

#include "syntax/syntax.h"

#define NO_MATCH UINT32_MAX

typedef VECTOR(const Binding *) BindingList;

/* Gives the index in `to` for each item of `from`, or NO_MATCH. The rules are, in this order:
 *
 * 1. `health was hp` is the old `hp`, unless the old brain says `health was hp` too.
 * 2. A name is the old declaration of that name.
 * 3. `hp` is an old `health was hp` that has no other match, so that a rename can be undone. */
uint32_t *match_names(Arena *arena, BindingList from, BindingList to);
/* The same for an enum's members, or a tree's private vars. */
uint32_t *match_bindings(Arena *arena, const Bindings *from, const Bindings *to);

#endif

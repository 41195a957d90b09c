/* Warns of a `ready` whose constant key no `cooldown` of the brain can have. It is always true. */
#ifndef THICKET_LIBRARY_NODES_UNUSED_KEYS_H
#define THICKET_LIBRARY_NODES_UNUSED_KEYS_H

#include "compiler/compiler.h"

/* These two do nothing in a goal or a query. */
void unused_keys_note_cooldown(Compiler *compiler, const Expr *key);
void unused_keys_note_ready(Compiler *compiler, const Expr *key);
/* Call this after all trees have been checked. */
void unused_keys_report(Compiler *compiler);

#endif

/* Inspects, compares and prints checked expressions, without evaluating them. */
#ifndef THICKET_PROGRAM_EXPR_FORM_H
#define THICKET_PROGRAM_EXPR_FORM_H

#include "program/brain.h"

/* Whether the expression is `[e in list where ...]`. */
bool expr_is_filter(const Expr *expr);
bool expr_reads_local(const Expr *expr, uint32_t local);
/* The first subexpression that draws a random number, or NULL. */
const Expr *expr_find_draw(const Expr *expr);

/* These two use only the structure of an expression, and ignore its position in the source. */
bool expr_is_same(const Expr *a, const Expr *b);
uint64_t expr_hash(const Expr *expr);
/* Adds the expression to `hash` by the names in it, so that the result can be compared between two
 * brains. `expr` may be NULL. */
uint64_t expr_content_hash(const thk_brain *brain, uint64_t hash, const Expr *expr);

/* These two give the text that a brain's source would have. */
const char *expr_text(Arena *arena, const thk_brain *brain, const Expr *expr);
const char *value_text(Arena *arena, const Type *type, const Cell *value);

#endif

/* Looking at checked expressions, without evaluating them. */
#ifndef THICKET_PROGRAM_EXPR_FORM_H
#define THICKET_PROGRAM_EXPR_FORM_H

#include "program/brain.h"

/* Whether it is `[e in list where ...]`. */
bool expr_is_filter(const Expr *expr);
/* The first part of it that draws a random number, or NULL. */
const Expr *expr_find_draw(const Expr *expr);

/* By form: where they are written doesn't count. */
bool expr_is_same(const Expr *a, const Expr *b);
uint64_t expr_hash(const Expr *expr);

/* As a brain would write it. */
const char *expr_text(Arena *arena, const thk_brain *brain, const Expr *expr);
const char *value_text(Arena *arena, const Type *type, const Cell *value);

#endif

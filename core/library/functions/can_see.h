/* Evaluates `can_see`. */
#ifndef THICKET_LIBRARY_FUNCTIONS_CAN_SEE_H
#define THICKET_LIBRARY_FUNCTIONS_CAN_SEE_H

#include "program/expr.h"

/* The operands. Each end is an entity or a vec. */
enum { SIGHT_FROM, SIGHT_TO, SIGHT_AROUND };

Truth can_see(Tick *tick, const Expr *expr, Lanes lanes);

#endif

/* An overlay holds the values that a simulation has changed. An expression that is evaluated
 * through it sees those values, and the real world for all others. For example, after
 * `effect wood += 3` the overlay has the one entry "wood is 5".
 *
 * An overlay never changes. Each write gives a new one, so a simulation can go back by using the
 * old one again. Unlike a PlanState it holds values of any type. */
#ifndef THICKET_PLANNER_GROUNDING_OVERLAY_H
#define THICKET_PLANNER_GROUNDING_OVERLAY_H

#include "state/tick.h"

/* The owner of an entry that is about a field of every entity. */
#define ANY_OWNER UINT64_MAX

typedef struct {
    const Variable *variable;
    Handle owner; /* 0 unless the variable is stored on entities */
    bool is_unknown;
    Cell value[MAX_WIDTH]; /* an object is a constant */
    uint64_t hash;
} OverlayEntry;

/* All zero is empty. */
typedef struct Overlay {
    const OverlayEntry *entries;
    size_t count;
    /* The simulated nodes are not in the agent's tree. So their memory is unknown, unless the
     * overlay has it. */
    bool is_detached;
} Overlay;

/* NULL if the variable has its real value. `owner` is as in an entry. */
const OverlayEntry *overlay_find(const Overlay *overlay, const Variable *variable, Handle owner);
/* The owner of a variable that the agent names without an entity. */
Handle overlay_own_owner(const Tick *tick, unsigned lane, const Variable *variable);

/* `value` is NULL to make the value unknown. If it is an object, it must last as long as `arena`.
 */
Overlay overlay_with(Arena *arena, const Entities *entities, Overlay overlay,
                     const Variable *variable, Handle owner, const Cell *value);
/* Leaves out the variable's entries. */
Overlay overlay_without(Arena *arena, Overlay overlay, const Variable *variable);
/* Equal overlays have equal hashes, in whichever order they were written. */
uint64_t overlay_hash(const Overlay *overlay);

/* Returns an expression that reads through the overlay, for the agent in this lane. It is among the
 * tick's temporaries. A read of an unknown value gives no value, and sets `*has_read_unknown`. */
const Expr *overlay_expr(Tick *tick, unsigned lane, const Overlay *overlay, const Expr *expr,
                         bool *has_read_unknown);

#endif

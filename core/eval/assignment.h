/* How agents change variables: their own at once, and shared ones when the tick is settled. A place
 * is an expression that names a var or a shared value, or one key of a map that is one. */
#ifndef THICKET_EVAL_ASSIGNMENT_H
#define THICKET_EVAL_ASSIGNMENT_H

#include "program/function.h"
#include "state/tick.h"

/* In the order in which shared values take them. */
typedef enum {
    CHANGE_SET,
    CHANGE_CLEAR, /* has no value */
    CHANGE_ADD,   /* to a number or a vec; a list takes an item */
    CHANGE_POST,
    CHANGE_POST_UNIQUE,
    CHANGE_PUT_BACK
} ChangeKind;

/* The place without its key. */
static inline const Expr *target_base(const Expr *target) {
    return expr_calls(target, OP_MAP_VALUE) ? target->operands[0] : target;
}

/* NULL if it is no place, or is the parameter of a tree that is checked on its own. */
static inline const Variable *target_variable(const Expr *target) {
    return target_base(target)->kind == EXPR_VARIABLE ? target_base(target)->variable : NULL;
}

/* Returns the lanes for which it made the change, or will. The others had no value, or one outside
 * the valid range. `priorities` is for a post. */
Lanes target_change(Tick *tick, const Expr *target, ChangeKind kind, Values values,
                    const Cell *priorities);

static inline Lanes target_write(Tick *tick, const Expr *target, Values values) {
    return target_change(tick, target, CHANGE_SET, values, NULL);
}

/* The entities that hold a shared value, into `out`: `none` if it is the world's. */
Values target_owners(Tick *tick, const Expr *target, Lanes lanes, Cell *out);

/* Where a shared value is stored; NULL if its owner has been removed. */
Cell *shared_cells(thk_world *world, const Variable *variable, Handle owner);

/* Returns an entry, as collection.h lays it out, to the queue that it came from. With the serial 0
 * it goes behind its equals. */
void shared_put_back(Tick *tick, unsigned lane, const Variable *queue, Handle owner,
                     const Cell *entry);

/* Stores `values` in a variable of the block, whatever its range. Returns the lanes that had the
 * fuel for it. */
Lanes block_store(Tick *tick, const Variable *variable, Values values, const Site *site);

/* The outbox's writes are in id order. */
void settle_shared_writes(thk_world *world, Tick *tick);

#endif

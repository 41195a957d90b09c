/* Assignments by agents. An agent's own vars change at once. Shared values change when the tick is
 * settled.
 *
 * A "target" is the expression that is assigned to. It names a var or a shared value, or a part of
 * one. In `set(seen[enemy].at, pos)`, the target is `seen[enemy].at` and its base is `seen`. */
#ifndef THICKET_EVAL_ASSIGNMENT_H
#define THICKET_EVAL_ASSIGNMENT_H

#include "program/function.h"
#include "state/change.h"
#include "state/tick.h"

/* Whether the expression is one step of a path: operands[1] is a key into operands[0]. */
static inline bool is_path_step(const Expr *expr) {
    return expr_calls(expr, OP_MAP_VALUE) || expr_calls(expr, OP_RECORD_MEMBER) ||
           (expr_calls(expr, OP_LIST_ITEM) && expr->operands[0]->type->kind == TYPE_LIST);
}

/* The target without its path. */
static inline const Expr *target_base(const Expr *target) {
    while (is_path_step(target)) target = target->operands[0];
    return target;
}

/* The variable that the target changes. NULL if the expression is not a valid target, or is a
 * parameter of a tree that is being checked on its own. */
static inline const Variable *target_variable(const Expr *target) {
    return target_base(target)->kind == EXPR_VARIABLE ? target_base(target)->variable : NULL;
}

typedef enum { CHANGED, NO_SUCH_PART, OUT_OF_RANGE, OVERFLOWED, FULL } ChangeResult;

/* `heap` gets the objects that a change makes. */
typedef struct {
    const Entities *entities;
    Heap *heap;
} Storing;

/* Applies any change except a post to `stored`, which is a value of the change's variable. The only
 * range that it checks is that of a sum which is not shared. */
ChangeResult change_apply(Storing storing, const Change *change, Cell *stored);

/* Returns the lanes for which the change was made, or will be made when the tick is settled. The
 * other lanes had no value, or a value outside the valid range. `priorities` is used only for a
 * post. */
Lanes target_change(Tick *tick, const Expr *target, ChangeKind kind, Values values,
                    const Cell *priorities);

static inline Lanes target_write(Tick *tick, const Expr *target, Values values) {
    return target_change(tick, target, CHANGE_SET, values, NULL);
}

/* Writes to `out` the entities that own a shared value. The owner is `none` if the value belongs to
 * the world. */
Values target_owners(Tick *tick, const Expr *target, Lanes lanes, Cell *out);

/* Where a shared value is stored; NULL if its owner has been removed. */
Cell *shared_cells(thk_world *world, const Variable *variable, Handle owner);
/* A hash of the variable and its owner. The value's address cannot serve, because it may move. */
static inline uint64_t change_target_key(const Change *change) {
    return hash_add(hash_add(0, (uintptr_t)change->variable), change->owner);
}

/* Puts an entry, in the layout of collection.h, back into the queue that it came from. An entry
 * with the serial number 0 goes behind the entries of equal priority. */
void shared_put_back(Tick *tick, unsigned lane, const Variable *queue, Handle owner,
                     const Cell *entry);

/* Requests CHANGE_FINISH_JOB. Only a result that crosses a reload can do that. */
void shared_finish_job(Tick *tick, unsigned lane, const Variable *queue, Handle owner,
                       int64_t serial);
/* Between thinks: changes any var of the agent, or puts a change to a shared value in the outbox.
 */
void change_make(thk_world *world, Tick *tick, unsigned lane, const Change *change);

/* Stores `values` in a variable of the block, without checking the range. Returns the lanes that
 * had enough fuel. */
Lanes block_store(Tick *tick, const Variable *variable, Values values, const Site *site);

/* Applies the outbox's writes, which must be sorted by agent id. */
void settle_shared_writes(thk_world *world, Tick *tick);

#endif

/* A node can end while its parent is not being ticked: an `atomic` whose action gets its result, or
 * a node that starts its child after the root's tick. The node then counts as running, and keeps
 * the status for its parent. That is a pending end.
 *
 * The parent may be interrupted before it learns the status. A node that remembers that its child
 * has ended, as `limit` does, must therefore look for a pending end when it is interrupted. */
#ifndef THICKET_EVAL_PENDING_ENDS_H
#define THICKET_EVAL_PENDING_ENDS_H

#include "eval/life_cycle.h"

typedef enum { WITHOUT_PINS, WITH_PINS } PendingKinds;

/* The lanes in which the running node has nothing left to do but to pass a status up. The status
 * that an `atomic` keeps counts only WITH_PINS. */
Ending node_pending_end(const Tick *tick, const Node *node, Lanes lanes, PendingKinds kinds);
/* Of `lanes`, those in which no node above would catch an error of this node. */
Lanes lanes_without_catch(const Tick *tick, const Node *node, Lanes lanes);
/* The `pending_end` hook of a node that always ends as its running child does. */
Ending end_as_child(const Tick *tick, const Node *node, Ending child);

#endif

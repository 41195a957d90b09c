/* Compiles and reloads a `cooldown` that has a `key`. state/cooldowns.h has the timers. */
#ifndef THICKET_LIBRARY_NODES_KEYED_COOLDOWNS_H
#define THICKET_LIBRARY_NODES_KEYED_COOLDOWNS_H

#include "library/nodes/ticks/cooldown_parts.h"

bool keyed_cooldown_prepare(NodeBuilder *builder);

/* Stores the key, as an entry would. */
void keyed_cooldown_adopt(Tick *tick, const Node *node, Lanes lanes);
/* After a reload, moves the timer that this node has started by `change`, if the key is a constant.
 * A node that had no key gives its timer to the key. Call this before COOLDOWN_UNTIL moves. */
void keyed_cooldown_follow_edit(Tick *tick, const struct NodeEdit *edit, Time change);

#endif

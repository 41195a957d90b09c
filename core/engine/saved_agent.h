/* An agent that crosses between worlds. `agent.save` gives a row of an update, with the entity's
 * written values under their own names. The row's key `kept_memory` has the rest:
 *
 *     {nodes: [[title, construct, size, label, name, text, keeps memory, numbers]],
 *      values: [[node, name, child, value]],
 *      cooldowns: [[enum, key, seconds]]}
 *
 * `nodes` describes the whole tree for reload/tree_diff.h, so that another version of the tree can
 * be matched with it. A time is in seconds from now, since each world has its own clock. */
#ifndef THICKET_ENGINE_SAVED_AGENT_H
#define THICKET_ENGINE_SAVED_AGENT_H

#include "reload/tree_diff.h"
#include "state/tick.h"

/* The places in an item of `nodes`. The construct is doubled, plus 1 for a step of a plan. */
enum {
    SAVED_TITLE,
    SAVED_CONSTRUCT,
    SAVED_SIZE,
    SAVED_LABEL,
    SAVED_NAME,
    SAVED_TEXT,
    SAVED_KEEPS,
    SAVED_NUMBERS,
    SAVED_NODE_ITEMS
};
/* The places in an item of `values`. A flag's value is nil. */
enum { SAVED_NODE, SAVED_SLOT, SAVED_CHILD, SAVED_VALUE, SAVED_VALUE_ITEMS };

/* Interrupts the agent, and replaces its kept memory. Returns NULL, or why `given` was left out. */
const char *kept_memory_receive(thk_workspace *workspace, uint32_t slot, thk_value given);

#endif

/* The `look_ahead` node. It stores no way. Instead, the nodes under it that have a `way_end` look
 * ahead whenever they are entered, and fail if no way leads through them to the end. So a selector
 * skips the children that cannot work, and every node runs as it does elsewhere.
 *
 * The body of a plan's step that expands runs in the same way. */
#ifndef THICKET_LIBRARY_ACHIEVE_LOOK_AHEAD_H
#define THICKET_LIBRARY_ACHIEVE_LOOK_AHEAD_H

#include "program/node.h"

extern const NodeType look_ahead_nodes[];

#endif

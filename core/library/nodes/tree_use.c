/* A use of a tree, which reads its arguments on entry and then runs the tree's body. */
#include "library/nodes/ticks/tree_use.h"
#include "library/nodes/tables.h"

const NodeType tree_use_node = {.construct = CONSTRUCT_TREE_USE,
                                .family = "tree",
                                .opens_scope = true,
                                .simulated_as = SIMULATED_BODY,
                                .tick = tree_use_tick,
                                .children = CHILDREN_BODY,
                                .passes_success = true,
                                .is_tidy = true,
                                .reload.adopt = bound_values_adopt,
                                .wide = &tree_use_tick_wide};

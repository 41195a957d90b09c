/* Lists a brain's trees node by node, for debuggers. */
#include "engine/workspace.h"
#include "library/nodes/tables.h"

#include <thicket/debug.h>

static const char *family_of(const thk_brain *brain, const Node *node) {
    if (node->type->family) return node->type->family;
    const Signature *signature = names_find(&brain->registry->nodes, node->title);
    return signature->family;
}

static void outline_node(const thk_brain *brain, Arena *arena, const Node *node, unsigned depth,
                         WireArray *nodes) {
    WireMap entry = node_describe(arena, node);
    wire_put(arena, &entry, "depth", thk_uint(depth));
    wire_put(arena, &entry, "text", thk_string(node->head ? node->head : node->title));
    wire_put(arena, &entry, "family", thk_string(family_of(brain, node)));
    wire_put(arena, &entry, "file", thk_uint(node->site.source));
    PUSH_IN(arena, *nodes, wire_map(entry));
    FOR_EACH_CHILD (child, node) outline_node(brain, arena, child, depth + 1, nodes);
}

thk_value thk_brain_outline(const thk_brain *brain, thk_workspace *workspace) {
    Arena *arena = &workspace->results;
    workspace_clear(workspace);
    WireArray trees = {0};
    for (size_t i = 1; i < brain->trees.count; i++) {
        WireArray nodes = {0};
        WireMap tree = {0};
        outline_node(brain, arena, brain->trees.items[i]->root, 0, &nodes);
        wire_put(arena, &tree, "name", thk_string(brain->trees.items[i]->name));
        wire_put(arena, &tree, "nodes", wire_array(nodes));
        PUSH_IN(arena, trees, wire_map(tree));
    }
    return wire_array(trees);
}

/* Hashes the structure of a tree. */
#include "program/tree_shape.h"

#include "base/hash.h"

uint64_t tree_shape(const thk_brain *brain, const Tree *tree) {
    uint64_t hash = 0;
    for (uint32_t id = tree->root->id; id <= tree->root->last_id; id++) {
        const Node *node = brain->nodes.items[id];
        hash = hash_text(hash_text(hash_add(hash, node->child_count), node->title), node->subject);
        hash = hash_add(hash, (uint64_t)node->type->has_ticket |
                                  (uint64_t)node->type->opens_scope << 1 |
                                  (uint64_t)(node->label != NULL) << 2);
        for (size_t i = 0; i < node->flags.count; i++) {
            /* The hash must stay what format 1 has stored. */
            if (!node->flags.items[i].first_format)
                hash = hash_add(hash, node->flags.items[i].lifetime);
        }
        for (size_t i = 0; i < node->cells.count; i++) {
            const Variable *cell = node->cells.items[i];
            hash = hash_text(hash_text(hash_add(hash, cell->lifetime), cell->type->name),
                             cell->role == ROLE_VAR ? cell->name : NULL);
        }
    }
    return hash;
}

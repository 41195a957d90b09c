#include "syntax/tree_builder.h"

static const thk_syntax_token *public_token(const TreeBuilder *builder, const Token *token) {
    return builder->tokens + (token - builder->parser_tokens);
}

static void set_end(thk_syntax_node *node, const thk_syntax_token *end) {
    node->token_count = (size_t)(end - node->tokens);
    node->range = site_spanning(node->tokens->range, end[-1].range);
    if (node->name && node->name >= end) node->name = NULL;
}

/* Takes the last root off the list, if it starts at `first` or later. */
static thk_syntax_node *pop_root_from(TreeBuilder *builder, const thk_syntax_token *first) {
    size_t count = builder->roots.count;
    if (!count || builder->roots.items[count - 1]->tokens < first) return NULL;
    return builder->roots.items[--builder->roots.count];
}

static void adopt_children(TreeBuilder *builder, thk_syntax_node *parent) {
    for (thk_syntax_node *child; (child = pop_root_from(builder, parent->tokens));) {
        child->parent = parent;
        child->next_sibling = parent->first_child;
        parent->first_child = child;
        parent->has_error |= child->has_error;
    }
}

void tree_builder_add(TreeBuilder *builder, thk_syntax_kind kind, const Token *first,
                      const Token *end, const Token *name, bool has_error) {
    if (first >= end) return;
    thk_syntax_node *node = NEW(builder->arena, thk_syntax_node);
    *node = (thk_syntax_node){.kind = kind,
                              .has_error = has_error,
                              .name = name ? public_token(builder, name) : NULL,
                              .tokens = public_token(builder, first)};
    set_end(node, public_token(builder, end));
    adopt_children(builder, node);
    PUSH_IN(builder->arena, builder->roots, node);
}

/* Shortens a node that starts before `end`. Returns its last remaining child if it was too long. */
static thk_syntax_node *truncate_node(thk_syntax_node *node, const thk_syntax_token *end) {
    if (node->tokens + node->token_count <= end) return NULL;
    set_end(node, end);
    node->has_error = true;
    thk_syntax_node *last = NULL;
    const thk_syntax_node **link = &node->first_child;
    for (; *link && (*link)->tokens < end; link = &last->next_sibling)
        last = (thk_syntax_node *)*link;
    *link = NULL;
    return last;
}

void tree_builder_truncate(TreeBuilder *builder, const Token *end) {
    const thk_syntax_token *limit = public_token(builder, end);
    while (pop_root_from(builder, limit)) continue;
    size_t count = builder->roots.count;
    for (thk_syntax_node *node = count ? builder->roots.items[count - 1] : NULL; node;)
        node = truncate_node(node, limit);
}

const thk_syntax_node *tree_builder_finish(TreeBuilder *builder, size_t token_count, size_t size) {
    thk_syntax_node *file = NEW(builder->arena, thk_syntax_node);
    *file = (thk_syntax_node){.kind = THK_SYNTAX_FILE,
                              .range = {0, 1, 0, (uint32_t)size},
                              .tokens = builder->tokens,
                              .token_count = token_count};
    adopt_children(builder, file);
    return file;
}

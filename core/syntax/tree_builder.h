/* Builds the syntax tree that tools get, while the parser runs. The compiler does not need that
 * tree, so it parses without a builder.
 *
 * The parser adds a node when it has read the node's last token. The new node becomes the parent of
 * all earlier nodes that start inside it. For `a + b`, the parser adds `a`, `b`, and then the sum.
 */
#ifndef THICKET_SYNTAX_TREE_BUILDER_H
#define THICKET_SYNTAX_TREE_BUILDER_H

#include "syntax/lexer.h"

typedef struct TreeBuilder {
    Arena *arena;
    const Token *parser_tokens;
    const thk_syntax_token *tokens;  /* the public copies of `parser_tokens`, at the same indexes */
    VECTOR(thk_syntax_node *) roots; /* the nodes that have no parent yet, in source order */
} TreeBuilder;

/* Adds a node for the tokens from `first` up to, but without, `end`. `name` may be NULL. If there
 * are no such tokens, it adds nothing. */
void tree_builder_add(TreeBuilder *builder, thk_syntax_kind kind, const Token *first,
                      const Token *end, const Token *name, bool has_error);

/* Removes the tokens from `end` on from all nodes, because the parser will read them again. */
void tree_builder_truncate(TreeBuilder *builder, const Token *end);

/* Gives the node for the whole file, which has `token_count` tokens and `size` bytes. */
const thk_syntax_node *tree_builder_finish(TreeBuilder *builder, size_t token_count, size_t size);

#endif

/* What a node type's `prepare` and `link` hooks see while its node is compiled, and the means to
 * put nodes together. */
#ifndef THICKET_COMPILER_NODE_BUILDER_H
#define THICKET_COMPILER_NODE_BUILDER_H

#include "compiler/compiler.h"
#include "eval/life_cycle.h"

struct NodeBuilder {
    Compiler *compiler;
    Node *node;
    const Signature *signature;
    const Term **terms; /* the arguments as written, by parameter; NULL where left out */
    const Scope *scope; /* `prepare` may add names, which the children see */
    /* If the node is one of its parts. It has been prepared. It is NULL for the parts of a tree
     * that is checked on its own. */
    const Node *parent;
    ChildShape shape; /* `prepare` may change it */
};

/* Reports an error, and returns false. */
#define builder_error(builder, ...) compiler_error((builder)->compiler, __VA_ARGS__)

void builder_add_flag(NodeBuilder *builder, Slot flag);
Variable *builder_add_cell(NodeBuilder *builder, Slot cell);
/* Adds a cell that the node sets on every entry, and gives the children its name. */
Variable *builder_bind(NodeBuilder *builder, const char *name, const Type *type, Site site);
/* Reports an error if the argument is a constant below 0. */
bool builder_refuse_negative(NodeBuilder *builder, size_t parameter);
/* Reports an error if the agent could not read the argument back at once after writing it. */
bool builder_require_var(NodeBuilder *builder, size_t parameter);
/* A `link` hook for a leaf that fails only if an argument has no value. */
bool builder_fail_by_arguments(NodeBuilder *builder);
/* A `link` hook for a decorator that gives only what its child can. */
bool builder_give_as_child(NodeBuilder *builder);

/* The first argument of a binding form: `name in list where condition by key`. */
typedef struct {
    const char *name; /* NULL if the term has another form */
    const Term *list; /* with the condition as its filter */
    const Term *key;  /* may be NULL */
} ItemSyntax;

ItemSyntax item_syntax(Compiler *compiler, const Term *term);

/* A list of nodes that is being built. A node with an error is left out, and sets `broken`. */
typedef struct {
    Node *first, *last;
    uint32_t count;
    bool broken;
} Siblings;

/* Unlinks the node from its earlier siblings, and appends it. NULL stands for a node with an error.
 */
void siblings_append(Siblings *siblings, Node *node);
void siblings_append_all(Siblings *siblings, Siblings more);
/* Gives the only node, or a sequence of all the nodes. Gives NULL if the list is empty. A `let`
 * always gets a sequence, since it continues its parent. */
Node *siblings_as_body(Compiler *compiler, Siblings siblings);

Node *node_new(Compiler *compiler, const NodeType *type, const char *title, Site site);
/* Replaces the parent's children, and computes which statuses the parent may give. */
void node_adopt(Node *parent, Siblings children);
void node_note_write(Compiler *compiler, Node *node, const Expr *place);

void effects_note_writes(NodeBuilder *builder);

#endif

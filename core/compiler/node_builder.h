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
    const Node *parent; /* if the node is one of its parts; it has been prepared */
    ChildShape shape;   /* `prepare` may change it */
};

/* Always false. */
#define builder_error(builder, ...) compiler_error((builder)->compiler, __VA_ARGS__)

void builder_add_flag(NodeBuilder *builder, Slot flag);
Variable *builder_add_cell(NodeBuilder *builder, Slot cell);
/* Refuses a constant below 0. */
bool builder_refuse_negative(NodeBuilder *builder, size_t parameter);
/* Refuses a place that the agent cannot read back at once. */
bool builder_require_var(NodeBuilder *builder, size_t parameter);
/* A `link` hook for a leaf that fails only if an argument has no value. */
bool builder_fail_by_arguments(NodeBuilder *builder);
/* A `link` hook for a decorator that gives only what its child can. */
bool builder_give_as_child(NodeBuilder *builder);

/* Nodes as they are gathered. One that has an error is left out. */
typedef struct {
    Node *first, *last;
    uint32_t count;
    bool broken;
} Siblings;

/* Takes the node out of any earlier company. NULL stands for one with an error. */
void siblings_append(Siblings *siblings, Node *node);
/* One node, or several in a sequence; NULL for none. */
Node *siblings_as_body(Compiler *compiler, Siblings siblings);

Node *node_new(Compiler *compiler, const NodeType *type, const char *title, Site site);
/* Replaces its children, and works out what it may give. */
void node_adopt(Node *parent, Siblings children);
void node_note_write(Compiler *compiler, Node *node, const Expr *place);

void effects_note_writes(NodeBuilder *builder);

#endif

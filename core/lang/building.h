/* What a node type's `prepare` and `link` hooks see while its node is compiled, and the means to
 * put nodes together. */
#ifndef THICKET_LANG_BUILDING_H
#define THICKET_LANG_BUILDING_H

#include "lang/compiler.h"
#include "tree/node.h"

struct Building {
    Compiler *compiler;
    Node *node;
    const Signature *signature;
    const Term **terms; /* the arguments as written, by parameter; NULL where left out */
    const Scope *scope; /* `prepare` may add names, which the children see */
    const Node *parent; /* if the node is one of its parts; it has been prepared */
    ChildShape shape;   /* `prepare` may change it */
};

/* Always false. */
#define building_error(building, ...) compiler_error((building)->compiler, __VA_ARGS__)

void building_add_flag(Building *building, Slot flag);
Variable *building_add_cell(Building *building, Slot cell);
/* Refuses a constant below 0. */
bool building_refuse_negative(Building *building, size_t parameter);
/* Refuses a place that the agent cannot read back at once. */
bool building_require_var(Building *building, size_t parameter);
/* A `link` hook for a leaf that fails only if an argument has no value. */
bool building_fail_by_arguments(Building *building);
/* A `link` hook for a decorator that gives only what its child can. */
bool building_give_as_child(Building *building);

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

#endif

/* What check_tree.c, check_body.c and check_tree_use.c share while they check a tree. */
#ifndef THICKET_COMPILER_TREE_CONTEXT_H
#define THICKET_COMPILER_TREE_CONTEXT_H

#include "compiler/node_builder.h"

typedef struct Frame Frame;

/* The place at which a node is written. */
typedef struct {
    Compiler *compiler;
    Frame *frame;
    const Scope *scope;
    const Node *parent; /* whose braces these are; NULL in a body */
    /* The frame's tree supplies parts, such as tasks, and this place is outside their bodies. */
    bool is_among_parts;
} Context;

/* The tree whose text is being expanded, and the use that led to it. */
struct Frame {
    const Symbol *tree;    /* or an action that expands; NULL for the default of a slot */
    const Match *match;    /* the tree's arguments */
    const NodeSyntax *use; /* NULL for the outermost tree */
    Context caller;        /* where `use` is written */
    uint64_t used_slots;   /* by parameter. A slot is a parameter of the type `tree`. */
};

/* Whether this is the top of a tree of parts that is checked on its own. */
static inline bool takes_any_part(Context context) {
    return context.is_among_parts && !context.parent;
}

/* ---- check_tree.c ---- */

/* The declaration that the node names, or NULL. `parent` may be NULL. */
Symbol *find_declared_node(Compiler *compiler, const Node *parent, const NodeSyntax *syntax);
bool takes_part(const Node *parent, const char *name);
bool check_child_count(Compiler *compiler, const NodeSyntax *syntax, ChildShape shape);
/* Appends the node, or the parts that its tree supplies. */
void check_node(Context context, const NodeSyntax *syntax, Siblings *siblings);

/* ---- check_body.c ---- */

/* Appends the nodes from `first` on, with `children` and slots replaced by what they stand for. */
void check_nodes(Context context, const NodeSyntax *first, Siblings *siblings);
/* Appends one node that runs all the nodes from `first` on. */
void check_body(Context context, const NodeSyntax *first, Siblings *siblings);
/* Appends the parts of `context.parent`, and then the other nodes as one body, if there are any. */
void check_body_and_parts(Context context, const NodeSyntax *first, Siblings *siblings);
/* Whether the node is the word `children`, in its built-in meaning. */
bool is_children(Compiler *compiler, const NodeSyntax *syntax);
/* The index of the tree's slot of this name, or -1. `tree` may be NULL. */
int find_slot(const Symbol *tree, const char *name);
/* Finds the errors in the arguments of the slots that the frame's tree has not used. */
void check_unused_slots(Compiler *compiler, Frame *frame);

/* ---- check_tree_use.c ---- */

bool takes_children(Compiler *compiler, const Symbol *tree);
/* If the tree holds only parts, or nodes that have parts, this is one of those: a part if there is
 * any. Otherwise it is NULL. */
const Signature *held_part(Compiler *compiler, Symbol *tree);
/* Whether the tree can stand only where a parent takes its parts. */
bool holds_only_parts(Compiler *compiler, Symbol *tree);
/* Whether the symbol is a tree that supplies parts to `parent`. Both may be NULL. */
bool supplies_parts(Compiler *compiler, Symbol *symbol, const Node *parent);
/* Appends a use of the tree, or the parts that it supplies. */
void use_tree(Context context, const NodeSyntax *syntax, Symbol *tree, const Match *match,
              Siblings *siblings);
/* Checks a tree that nothing uses. Gives NULL after an error, and for a tree of parts. */
Node *expand_outermost_tree(Compiler *compiler, Symbol *tree, const Match *match);
/* Makes a use of the frame's tree, which reads the tree's arguments on entry. Adds their names to
 * the context. Pass it to finish_tree_use with its body. */
Node *begin_tree_use(Context *context);
/* Gives NULL if the body is broken. */
Node *finish_tree_use(Node *use, Siblings body);

#endif

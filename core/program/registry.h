/* The nodes and functions that brains can use. */
#ifndef THICKET_PROGRAM_REGISTRY_H
#define THICKET_PROGRAM_REGISTRY_H

#include "program/expr.h"
#include "program/function.h"
#include "program/node.h"
#include "program/signature.h"
#include "value/convert.h"

struct thk_registry {
    Arena arena;
    Names nodes, functions; /* of Signature */
    const NodeType *constructs[CONSTRUCT_COUNT];
    VECTOR(const NodeType *) with_passes;     /* those with `after_layout` or `after_trees` */
    const Function *to_float;                 /* converts an int where a float is needed */
    const Signature *by_opcode[OPCODE_COUNT]; /* the overloads of the function with each opcode */
    Lanes (*admit)(Tick *tick, const Node *node, Lanes lanes); /* see NodeType.admit */
    Isa isa;
    bool allows_tracing, allows_large_brains;
    WireArray node_pages, function_pages; /* for thk_registry_describe */
    const char *family;                   /* of the entries that are being added */
    thk_entry description[3];
};

/* `usual` is a limit on a brain's size, such as MAX_DECLARATIONS. */
static inline size_t registry_size_limit(const thk_registry *registry, size_t usual) {
    return registry->allows_large_brains ? THK_LARGE_BRAIN_FACTOR * usual : usual;
}

/* Returns NULL, or what is wrong with `text`. */
const char *registry_parse(thk_registry *registry, const char *text, Signature *signature);
/* `names` is the registry's nodes or functions, and `entry` a NodeType or a Function. */
void registry_add(thk_registry *registry, Names *names, Signature *signature, const void *entry);
/* Makes the name free for a plugin. Returns false if its owner does not yield to plugins. */
bool registry_free_name(thk_registry *registry, Names *names, const char *name);
/* Whether the registry has a node of this name that plans towards a goal. */
bool registry_node_plans(const thk_registry *registry, const char *name);

#endif

/* The nodes and functions that brains can use. */
#ifndef THICKET_TREE_REGISTRY_H
#define THICKET_TREE_REGISTRY_H

#include "expr/expr.h"
#include "lang/signature.h"

struct thk_registry {
    Arena arena;
    Names nodes, functions; /* of Signature */
    Isa isa;
};

#endif

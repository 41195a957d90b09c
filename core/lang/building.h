/* What a node type's `prepare` and `link` hooks see while its node is compiled. */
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
};

/* Always false. */
#define building_error(building, ...) compiler_error((building)->compiler, __VA_ARGS__)

void building_add_flag(Building *building, Slot flag);
Variable *building_add_cell(Building *building, Slot cell);

#endif

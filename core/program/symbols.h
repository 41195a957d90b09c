/* The names that a brain declares. A goal that is compiled later may use any of them. */
#ifndef THICKET_PROGRAM_SYMBOLS_H
#define THICKET_PROGRAM_SYMBOLS_H

#include "program/signature.h"
#include "value/value.h"

/* Something that the brain declares. */
typedef struct {
    const Declaration *declaration;
    bool broken; /* the declaration has an error, so its uses report nothing more */
    bool used;
    Signature signature;
    union {
        const Variable *variable;
        Type *type;
        uint32_t tag;
        const void *action;
        const struct Signal *signal;
        const struct PlanRole *role;
    };
    const Variable *on_entity; /* the column that holds a shared value for each entity */
} Symbol;

typedef VECTOR(Symbol *) Symbols;

/* Two declarations may have the same name only if they are in different name spaces. */
typedef enum { NAME_SPACE_VALUES, NAME_SPACE_NODES, NAME_SPACE_ENUMS, NAME_SPACE_COUNT } NameSpace;

static inline NameSpace name_space_of(DeclarationKind kind) {
    if (kind == DECLARE_ENUM) return NAME_SPACE_ENUMS;
    bool is_node = kind == DECLARE_ACTION || kind == DECLARE_EVENT || kind == DECLARE_TREE;
    return is_node ? NAME_SPACE_NODES : NAME_SPACE_VALUES;
}

typedef struct {
    Symbols symbols;                   /* in source order */
    Names values, nodes, enum_symbols; /* of Symbol: three separate name spaces */
    Names enums, members;              /* of Type, and of MemberOwners */
} SymbolTable;

#endif

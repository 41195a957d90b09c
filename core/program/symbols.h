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
    uint8_t *progress;         /* of a record or a table: see compiler/declare_types.c */
    /* Of a tree: see held_part in compiler/tree_context.h. */
    const Signature *held_part;
    bool knows_held_part;
    const char *why_not_root; /* of a tree that no agent can be given; otherwise NULL */
    struct LetUse *first_use; /* of a `let`: see compiler/lint.c */
} Symbol;

typedef VECTOR(Symbol *) Symbols;

/* Two declarations may have the same name only if they are in different name spaces. */
typedef enum { NAME_SPACE_VALUES, NAME_SPACE_NODES, NAME_SPACE_TYPES, NAME_SPACE_COUNT } NameSpace;

static inline NameSpace name_space_of(DeclarationKind kind) {
    if (kind == DECLARE_ENUM || kind == DECLARE_RECORD) return NAME_SPACE_TYPES;
    bool is_node = kind == DECLARE_ACTION || kind == DECLARE_EVENT || kind == DECLARE_TREE;
    return is_node ? NAME_SPACE_NODES : NAME_SPACE_VALUES;
}

typedef struct {
    Symbols symbols; /* in source order */
    /* The names in these have their module's prefix: see module_names.h. */
    Names values, nodes, type_symbols; /* of Symbol: three separate name spaces */
    Names types, members;              /* of Type, and of MemberOwners */
    Names all_members;                 /* the members of every module's enums, without a prefix */
    Names modules;
} SymbolTable;

#endif

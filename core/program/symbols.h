/* The names that a brain declares. A goal that is compiled later may use any of them. */
#ifndef THICKET_PROGRAM_SYMBOLS_H
#define THICKET_PROGRAM_SYMBOLS_H

#include "program/signature.h"
#include "value/value.h"

/* Something that the brain declares. */
typedef struct {
    const Declaration *declaration;
    bool broken;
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
    const Variable *on_entity; /* a shared value's other home */
} Symbol;

typedef VECTOR(Symbol *) Symbols;

typedef struct {
    Symbols symbols;                   /* in source order */
    Names values, nodes, enum_symbols; /* of Symbol: three separate name spaces */
    Names enums, members;              /* of Type, and of MemberOwners */
} SymbolTable;

#endif

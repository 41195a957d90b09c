/* The parameters of whatever is called: a node, a function, an action, a tree or a `let`. */
#ifndef THICKET_PROGRAM_SIGNATURE_H
#define THICKET_PROGRAM_SIGNATURE_H

#include "syntax/syntax.h"
#include "value/type.h"

typedef struct {
    const char *name;
    const Type *type; /* NULL takes any type */
    Passing passing;
    bool optional;
    bool is_code;            /* the node's own hook compiles it; in a tree, it names a node */
    const TypeSyntax *words; /* one of these; `type` is set if a number will do too */
    const Term *initial;
} Parameter;

/* The constant that stands for the nth of a parameter's words. */
#define WORD(nth) (INT32_MIN + (nth))

typedef struct Signature {
    const char *name;
    Parameter *parameters;
    size_t count;
    size_t positional; /* the later ones can only be given by name */
    const Type *result;
    const void *entry;      /* in the registry: its Function or NodeType */
    const char *family;     /* and where the reference lists it */
    bool yields_to_plugins; /* a built-in that is newer than plugins which may use its name */
    struct Signature *next; /* another overload */
} Signature;

/* Where types are resolved: in a brain, which declares types, or in the registry, which has
 * generics. */
typedef struct {
    Report *report;
    Arena *arena;
    const Names *declared; /* of Type; NULL in the registry */
    bool allows_heatmap;
} TypeContext;

/* A copy in which `syntax` may be `heatmap`, if `allows`. A heatmap is inside no other type. */
TypeContext context_allowing_heatmap(const TypeContext *context, const TypeSyntax *syntax,
                                     bool allows);

/* NULL once it has reported an error. */
const Type *resolve_type(const TypeContext *context, const TypeSyntax *syntax);
bool resolve_signature(const TypeContext *context, const Declaration *declaration,
                       Signature *signature);

#endif

/* The names that a brain declares, with their types and their positions in the source, for tools.
 */
#ifndef THICKET_SYMBOLS_H
#define THICKET_SYMBOLS_H

#include <thicket/syntax.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    THK_TYPE_BOOL,
    THK_TYPE_INT,
    THK_TYPE_FLOAT,
    THK_TYPE_STRING,
    THK_TYPE_ENUM,
    THK_TYPE_VEC,
    THK_TYPE_ENTITY,
    THK_TYPE_POLYGON,
    THK_TYPE_LIST,
    THK_TYPE_MAP,
    THK_TYPE_QUEUE,
    THK_TYPE_RECORD,
    THK_TYPE_HEATMAP
} thk_type_kind;

/* A record's member, or a table's column. */
typedef struct {
    const char *name;
    const struct thk_type *type;
} thk_type_field;

typedef struct thk_type {
    thk_type_kind kind;
    const char *name;               /* as it is written in source, such as "list<int>" */
    const struct thk_type *element; /* the items of a list, polygon or queue; a map's values */
    const struct thk_type *key;     /* the keys of a map; the priorities of a queue */
    const char *const *members;     /* of an enum */
    size_t member_count;
    const thk_type_field *fields; /* of a record or a table; a table is an enum */
    size_t field_count;
} thk_type;

typedef enum {
    THK_SYMBOL_ENUM, /* also a table */
    THK_SYMBOL_TAG,
    THK_SYMBOL_FIELD,
    THK_SYMBOL_GLOBAL,
    THK_SYMBOL_VAR,
    THK_SYMBOL_SHARED,
    THK_SYMBOL_ACTION, /* also one that is declared with `travel` */
    THK_SYMBOL_EVENT,
    THK_SYMBOL_SIGNAL,
    THK_SYMBOL_ROLE,
    THK_SYMBOL_LET,
    THK_SYMBOL_TREE,
    THK_SYMBOL_RECORD
} thk_symbol_kind;

typedef struct {
    const char *name;
    const thk_type *type; /* NULL if the type is left out or has an error */
    thk_range name_range;
} thk_parameter;

typedef struct {
    thk_symbol_kind kind;
    const char *name;
    /* The type of a variable, the enum itself, or the type of an action's result. NULL for other
     * symbols, and where an error hides the type. */
    const thk_type *type;
    thk_range range;                 /* the whole declaration */
    thk_range name_range;            /* the name in the declaration */
    const thk_parameter *parameters; /* for an enum, these are its members */
    size_t parameter_count;
    bool is_incomplete; /* an error in the declaration keeps the brain from using the symbol */
    bool is_built_in;   /* a field that every entity has, such as `pos`; its ranges are all zero */
    bool is_root;       /* a tree that an agent can be given; reliable only if the brain compiles */
} thk_symbol;

/* The built-in fields, and then the declarations in source order. If a name is declared twice, only
 * its first declaration is listed. The list borrows nothing from the brain or the sources. */
typedef struct {
    const thk_symbol *items;
    size_t count;
} thk_symbols;

thk_symbols *thk_brain_symbols(const thk_brain *brain);

/* If the brain declares this tree but no agent can be given it, this is the reason, such as "it
 * takes children". Otherwise it is NULL. The text lives as long as the brain. */
const char *thk_brain_why_not_root(const thk_brain *brain, const char *tree);

/* Compiles the sources as thk_brain_compile does, and gives their symbols even if there are errors.
 * If reading stops, for a reason that thk_document_is_stopped lists, only the built-in symbols are
 * given. The caller frees both the symbols and `diagnostics`. */
thk_symbols *thk_source_symbols(const thk_registry *registry, const thk_source *sources,
                                size_t count, thk_diagnostics *diagnostics);

void thk_symbols_destroy(thk_symbols *symbols);

#ifdef __cplusplus
}
#endif

#endif

/* What reading spreadsheets needs to know of a brain's source: the tables that come from files, and
 * the members of enums and tables. */
#ifndef THICKET_CLI_SHEETS_DECLARATIONS_H
#define THICKET_CLI_SHEETS_DECLARATIONS_H

#include <thicket/syntax.h>

#include "sheets/text.h"

/* The enums, tables and records that have one name, in any module. The compiler decides which of
 * them a column means. */
typedef struct {
    const char *name;
    Spellings members; /* each maps to its own spelling */
    bool is_record;
} NamedType;

typedef enum {
    CELL_BOOL,
    CELL_INT,
    CELL_FLOAT,
    CELL_STRING,
    CELL_VEC,
    CELL_LIST,
    CELL_MAP,
    CELL_NAMED,
    CELL_EXPRESSION /* any other type */
} CellKind;

typedef struct CellType {
    CellKind kind;
    const struct CellType *item; /* of a list, or the values of a map */
    const struct CellType *key;  /* of a map */
    const NamedType *named;
} CellType;

typedef struct {
    const char *name;
    const CellType *type;
    bool has_default;
} Column;

/* A `table ... from "file" { columns }` that has no rows. */
typedef struct {
    NamedType *type;
    const char *file;     /* as the source writes it */
    thk_range file_range; /* with the index of the source */
    uint32_t rows_offset; /* just after the closing brace of the columns */
    VECTOR(Column) columns;
} FileTable;

typedef VECTOR(FileTable) FileTables;

/* In source order. A declaration with a syntax error is left for the compiler to report. The result
 * is in `arena`. */
FileTables find_file_tables(Arena *arena, const thk_source *sources, size_t count);

#endif

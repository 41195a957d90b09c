/* One spreadsheet: where its heading, its rows and the table's columns are. */
#ifndef THICKET_CLI_SHEETS_SHEET_H
#define THICKET_CLI_SHEETS_SHEET_H

#include "sheets/declarations.h"
#include "sheets/grid.h"
#include "sheets/numbers.h"

/* Columns of a sheet count from 0. */
#define NO_COLUMN SIZE_MAX

typedef struct {
    const GridRow *cells;
    const char *name;
} SheetRow;

typedef struct {
    Arena *arena;
    const FileTable *table;
    const char *path;
    void (*print)(const thk_diagnostic *item);
    size_t error_count;
    Grid grid;
    const GridRow *heading;
    size_t name_column;
    size_t former_name_column; /* the one with the heading "was" */
    size_t *columns;           /* for each of the table's columns, the sheet's or NO_COLUMN */
    VECTOR(SheetRow) rows;
    NumberStyle style;
} Sheet;

/* Reads the file's bytes into a sheet that has its first four members, and adds the names of the
 * rows to the table's type. Prints errors and warnings, and returns false after an error. */
bool sheet_read(Sheet *sheet, const char *bytes, size_t size);

/* Prints a message about a cell. With NO_COLUMN it is about the row, and with no row about the
 * whole file. */
void sheet_print(const Sheet *sheet, const GridRow *row, size_t column, bool is_error,
                 const char *message);
/* The same for an error, which it counts. Returns false. */
bool sheet_error(Sheet *sheet, const GridRow *row, size_t column, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Whether it has had so many errors that no more are printed. */
bool sheet_is_stopped(const Sheet *sheet);

#endif

/* Gives each `table ... from "file"` the rows of its spreadsheet, since the compiler reads no file.
 * docs/spreadsheets.md has the rules.
 *
 * The rows are inserted after the table's columns, on the same line, so the source keeps its line
 * numbers. For example, `table Foe from "foes.csv" { hp: int }` becomes
 *
 *     table Foe from "foes.csv" { hp: int } { `rat`(`hp`: 3) `wolf`(`hp`: 20) } */
#ifndef THICKET_CLI_SHEETS_SHEETS_H
#define THICKET_CLI_SHEETS_SHEETS_H

#include <containers/arena.h>
#include <thicket/core.h>

/* The caller sets the first three members. */
typedef struct {
    /* Gives the path of the spreadsheet that `source` calls `file`, just before it is read. */
    const char *(*locate)(void *context, const thk_source *source, const char *file);
    void *context;
    void (*print)(const thk_diagnostic *item);
    VECTOR(struct ExpandedSource) expanded;
} Sheets;

/* Replaces the text of each source that has such tables. Prints errors and warnings, and returns
 * false after an error. All that it makes is in `arena`, and the old texts must last as long. */
bool sheets_insert_rows(Sheets *sheets, Arena *arena, thk_source *sources, size_t count);

/* If a diagnostic is about inserted rows or their line, prints it at its place in the files: in a
 * cell, or in the source as it was written. Returns false for any other diagnostic. */
bool sheets_print_moved(const Sheets *sheets, const thk_diagnostic *item);

#endif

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

#include "support/files.h"

/* A zeroed one has no spreadsheets. */
typedef struct {
    VECTOR(WatchedFile) files; /* also those that could not be read */
    VECTOR(struct ExpandedSource) expanded;
} Sheets;

/* Replaces the text of each source that has such tables. Prints errors and warnings, and returns
 * false after an error. All that it makes is in `arena`, and the old texts must last as long. */
bool sheets_insert_rows(Sheets *sheets, Arena *arena, thk_source *sources, size_t count);

/* Prints a diagnostic about the new texts at its place in the files: in a cell, or in a source as
 * it was written. */
void sheets_print_diagnostic(const Sheets *sheets, const thk_diagnostic *item);

#endif

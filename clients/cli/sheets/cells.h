/* Writes the text of one cell as an expression. Whatever the cell holds, the expression is on one
 * line and its brackets are balanced, so it cannot change the source around it. */
#ifndef THICKET_CLI_SHEETS_CELLS_H
#define THICKET_CLI_SHEETS_CELLS_H

#include "sheets/declarations.h"
#include "sheets/numbers.h"

/* Returns NULL, or what is wrong with the cell. `text` may be empty only for a string or a list. */
const char *cell_write(SourceText *source, const char *text, const CellType *type,
                       NumberStyle style);

/* Whether the text is what a spreadsheet shows for a broken formula, such as "#REF!". */
bool is_formula_error(const char *text);

#endif

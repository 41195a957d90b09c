/* Turns the bytes of a CSV file into rows of cells. */
#ifndef THICKET_CLI_SHEETS_GRID_H
#define THICKET_CLI_SHEETS_GRID_H

#include <containers/arena.h>

typedef struct {
    uint32_t number;            /* from 1, as a spreadsheet shows it */
    VECTOR(const char *) cells; /* without white space at their ends */
} GridRow;

typedef struct {
    char separator;
    VECTOR(GridRow) rows; /* empty rows are left out */
    /* If a quote is misplaced, reading stops at this row and this column, which counts from 0. */
    uint32_t broken_row, broken_column;
} Grid;

/* Gives the text as terminated UTF-8 whose lines end in '\n', or NULL if the bytes are not text. If
 * the encoding had to be guessed, `guessed` gets its name. */
char *decode_text(Arena *arena, const char *bytes, size_t size, const char **guessed);

Grid grid_parse(Arena *arena, const char *text, char separator);

/* A row may have fewer cells than others. The missing cells are empty. */
static inline const char *row_cell(const GridRow *row, size_t column) {
    return column < row->cells.count ? row->cells.items[column] : "";
}

#endif

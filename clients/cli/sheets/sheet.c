#include "sheets/sheet.h"

#include <utf8proc.h>

#include "sheets/cells.h"

enum { MOST_TITLE_ROWS = 50 };

/* ---- The heading ---- */

/* A title is usually in the first cell, so a column's name counts for less there. */
static size_t heading_score(Arena *arena, const Spellings *columns, const GridRow *row) {
    size_t score = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        if (spellings_find(columns, arena, row->cells.items[i])) score += i ? 2 : 1;
    }
    return score;
}

/* Chooses the separator and the row that give the most headings of the table's columns. */
static void find_heading(Sheet *sheet, const Spellings *columns, const char *text) {
    const char *separators = ",;\t|";
    /* Excel reads a first line such as "sep=;", and does not show it as a row. */
    if (strncasecmp(text, "sep=", 4) == 0 && text[4] && text[5] == '\n') {
        separators = scratch_text(sheet->arena, text + 4, 1);
        text += 6;
    }
    size_t best = 0;
    for (const char *separator = separators; *separator; separator++) {
        if (separator != separators && !strchr(text, *separator)) continue;
        Grid grid = grid_parse(sheet->arena, text, *separator);
        if (separator == separators) sheet->grid = grid;
        for (size_t i = 0; i < grid.rows.count && i <= MOST_TITLE_ROWS; i++) {
            size_t score = heading_score(sheet->arena, columns, &grid.rows.items[i]);
            if (score <= best) continue;
            best = score;
            sheet->grid = grid;
            sheet->heading = &grid.rows.items[i];
        }
    }
}

static bool report_no_heading(Sheet *sheet) {
    const char *names = "";
    for (size_t i = 0; i < sheet->table->columns.count; i++)
        names = scratch_format(sheet->arena, "%s%s%s", names, i ? ", " : "",
                               sheet->table->columns.items[i].name);
    return sheet_error(sheet, NULL, NO_COLUMN,
                       "no row has the headings of the table %s, which are: %s",
                       sheet->table->type->name, names);
}

static const GridRow *end_of_rows(const Sheet *sheet) {
    return sheet->grid.rows.items + sheet->grid.rows.count;
}

/* The table need not start in column A. */
static size_t first_used_column(const Sheet *sheet) {
    size_t first = NO_COLUMN;
    for (const GridRow *row = sheet->heading; row < end_of_rows(sheet); row++) {
        size_t column = 0;
        while (column < first && !row->cells.items[column][0]) column++;
        first = column;
    }
    return first;
}

static size_t *place_of_heading(Sheet *sheet, const Spellings *columns, size_t index) {
    const char *heading = sheet->heading->cells.items[index];
    const Column *column = spellings_find(columns, sheet->arena, heading);
    if (!column) return strcasecmp(heading, "was") == 0 ? &sheet->former_name_column : NULL;
    if (index == sheet->name_column && column->type->kind != CELL_STRING)
        sheet_error(
            sheet, sheet->heading, index,
            "the first column must name the rows, but this heading is a column of the table");
    return &sheet->columns[column - sheet->table->columns.items];
}

/* A heading that is nearly the column's name, as "sped" or "speed (m/s)" is for "speed". */
static size_t find_similar_heading(const Sheet *sheet, const Spellings *columns, const char *name) {
    Arena *arena = sheet->arena;
    const char *wanted = text_folded(arena, name);
    for (size_t i = sheet->name_column + 1; i < sheet->heading->cells.count; i++) {
        const char *heading = sheet->heading->cells.items[i];
        if (!heading[0] || i == sheet->former_name_column ||
            spellings_find(columns, arena, heading))
            continue;
        Guess guess = {.wanted = wanted};
        const char *start =
            text_folded(arena, scratch_text(arena, heading, strcspn(heading, "([")));
        guess_offer(&guess, start);
        if (guess.best || strcmp(start, wanted) == 0) return i;
    }
    return NO_COLUMN;
}

static void report_missing_column(Sheet *sheet, const Spellings *columns, const Column *column) {
    size_t similar = find_similar_heading(sheet, columns, column->name);
    const char *message =
        scratch_format(sheet->arena, "no column has the heading '%s'", column->name);
    if (similar != NO_COLUMN)
        sheet_error(sheet, sheet->heading, similar, "%s; is this heading meant to be that?",
                    message);
    else if (!column->has_default) sheet_error(sheet, sheet->heading, NO_COLUMN, "%s", message);
    else
        sheet_print(sheet, sheet->heading, NO_COLUMN, false,
                    scratch_format(sheet->arena, "%s, so every row takes its default", message));
}

static void place_columns(Sheet *sheet, const Spellings *columns) {
    size_t count = sheet->table->columns.count;
    sheet->columns = TAKE_ARRAY(sheet->arena, size_t, count);
    for (size_t i = 0; i < count; i++) sheet->columns[i] = NO_COLUMN;
    sheet->former_name_column = NO_COLUMN;
    for (size_t i = 0; i < sheet->heading->cells.count; i++) {
        size_t *place = place_of_heading(sheet, columns, i);
        if (place && *place != NO_COLUMN)
            sheet_error(sheet, sheet->heading, i, "an earlier column has this heading too");
        if (place) *place = i;
    }
    for (size_t i = 0; i < count; i++) {
        if (sheet->columns[i] == NO_COLUMN)
            report_missing_column(sheet, columns, &sheet->table->columns.items[i]);
    }
}

/* ---- The rows ---- */

static bool has_values(const Sheet *sheet, const GridRow *row) {
    for (size_t i = 0; i < sheet->table->columns.count; i++) {
        if (row_cell(row, sheet->columns[i])[0]) return true;
    }
    return false;
}

static bool check_width(Sheet *sheet, const GridRow *row) {
    for (size_t i = sheet->heading->cells.count; i < row->cells.count; i++) {
        if (row->cells.items[i][0])
            return sheet_error(sheet, row, i,
                               "the row has more cells than the heading; a cell that holds the "
                               "separator must be in double quotes");
    }
    return true;
}

/* A number is refused, because it usually means that the column of names is missing. */
static const char *name_problem(Arena *arena, const char *name) {
    if (!name[0]) return "the row has values, but no name";
    if (is_formula_error(name)) return "the row's name is the error of a formula";
    if (number_marks(arena, name))
        return "the first column names the rows, and a name cannot be a number";
    return NULL;
}

/* Editors write an accented letter as one character, so a name that has it in two parts is joined.
 */
static const char *composed(Arena *arena, const char *name) {
    char *joined = (char *)utf8proc_NFC((const uint8_t *)name);
    const char *kept = scratch_format(arena, "%s", joined ? joined : name);
    free(joined);
    return kept;
}

static void add_row(Sheet *sheet, Names *earlier_rows, const GridRow *row) {
    const char *name = composed(sheet->arena, row_cell(row, sheet->name_column));
    bool is_comment = name[0] == '#' && !is_formula_error(name);
    if (is_comment || (!name[0] && !has_values(sheet, row)) || !check_width(sheet, row)) return;
    const char *problem = name_problem(sheet->arena, name);
    const GridRow *earlier = names_find(earlier_rows, name);
    if (earlier)
        problem = scratch_format(sheet->arena, "row %u has this name too", earlier->number);
    if (problem) {
        sheet_error(sheet, row, sheet->name_column, "%s", problem);
        return;
    }
    if (!has_values(sheet, row) && row->cells.count < sheet->heading->cells.count)
        sheet_print(sheet, row, NO_COLUMN, false,
                    "this is read as a row with no values; if it is a note, start it with '#'");
    names_add(earlier_rows, sheet->arena, name, (void *)row);
    spellings_add(&sheet->table->type->members, sheet->arena, name, name);
    PUSH_IN(sheet->arena, sheet->rows, (SheetRow){row, name});
}

static NumberStyle find_number_style(const Sheet *sheet) {
    char separator = sheet->grid.separator;
    NumberStyle style = {.usual = separator == ','   ? MARK_POINT
                                  : separator == ';' ? MARK_COMMA
                                                     : 0};
    for (size_t i = 0; i < sheet->table->columns.count; i++) {
        CellKind kind = sheet->table->columns.items[i].type->kind;
        for (size_t k = 0; (kind == CELL_INT || kind == CELL_FLOAT) && k < sheet->rows.count; k++) {
            Marks marks =
                number_marks(sheet->arena, row_cell(sheet->rows.items[k].cells, sheet->columns[i]));
            if (marks != MARK_EITHER) style.shown |= marks;
        }
    }
    return style;
}

bool sheet_read(Sheet *sheet, const char *bytes, size_t size) {
    const char *guessed = NULL, *text = decode_text(sheet->arena, bytes, size, &guessed);
    if (!text || strncmp(bytes, "PK\3\4", 4) == 0)
        return sheet_error(sheet, NULL, NO_COLUMN, "this is not text; save the sheet as CSV");
    if (guessed)
        sheet_print(
            sheet, NULL, NO_COLUMN, false,
            scratch_format(sheet->arena,
                           "this is not UTF-8, so it is read as %s, which is a guess; to be "
                           "sure of its accents, save it as \"CSV UTF-8\"",
                           guessed));
    Spellings columns = {0};
    for (size_t i = 0; i < sheet->table->columns.count; i++) {
        const Column *column = &sheet->table->columns.items[i];
        spellings_add(&columns, sheet->arena, column->name, column);
    }
    find_heading(sheet, &columns, text);
    if (sheet->grid.broken_row)
        return sheet_error(sheet, &(GridRow){sheet->grid.broken_row}, sheet->grid.broken_column,
                           "a quote is not closed, or is inside a cell; such a cell must be in "
                           "double quotes, with each of its own quotes doubled");
    if (!sheet->heading) return report_no_heading(sheet);
    sheet->name_column = first_used_column(sheet);
    place_columns(sheet, &columns);
    if (sheet->error_count) return false;

    Names earlier_rows = {0};
    for (const GridRow *row = sheet->heading + 1; row < end_of_rows(sheet); row++)
        add_row(sheet, &earlier_rows, row);
    if (!sheet->error_count && !sheet->rows.count)
        sheet_error(sheet, sheet->heading, NO_COLUMN, "there are no rows below this heading");
    sheet->style = find_number_style(sheet);
    return !sheet->error_count;
}

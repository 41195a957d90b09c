/* Messages that name a place in a spreadsheet. */
#include "sheets/sheet.h"

enum { MOST_ERRORS = 100, LETTERS = 26 };

/* A, B, ..., Z, AA, AB, and so on. */
static const char *column_letters(Arena *arena, size_t column) {
    return scratch_format(arena, "%s%c",
                          column < LETTERS ? "" : column_letters(arena, column / LETTERS - 1),
                          (char)('A' + column % LETTERS));
}

static const char *in_parentheses(Arena *arena, const char *text) {
    return text[0] ? scratch_format(arena, " (%s)", text_shown(arena, text)) : "";
}

/* For example, "row 5 (wolf), column C (speed)". */
static const char *describe_place(const Sheet *sheet, const GridRow *row, size_t column) {
    Arena *arena = sheet->arena;
    const GridRow *heading = sheet->heading;
    bool is_below = heading && row->number > heading->number;
    const char *place =
        scratch_format(arena, "row %u%s", row->number,
                       in_parentheses(arena, is_below ? row_cell(row, sheet->name_column) : ""));
    if (column == NO_COLUMN) return place;
    return scratch_format(arena, "%s, column %s%s", place, column_letters(arena, column),
                          in_parentheses(arena, heading ? row_cell(heading, column) : ""));
}

void sheet_print(const Sheet *sheet, const GridRow *row, size_t column, bool is_error,
                 const char *message) {
    thk_diagnostic item = {is_error, sheet->path, .message = message};
    if (row) {
        item.line = row->number;
        item.column = column == NO_COLUMN ? 1 : (uint32_t)column + 1;
        item.message =
            scratch_format(sheet->arena, "%s: %s", describe_place(sheet, row, column), message);
    }
    sheet->print(&item);
}

bool sheet_is_stopped(const Sheet *sheet) { return sheet->error_count >= MOST_ERRORS; }

bool sheet_error(Sheet *sheet, const GridRow *row, size_t column, const char *format, ...) {
    if (sheet_is_stopped(sheet)) return false;
    va_list arguments;
    va_start(arguments, format);
    sheet_print(sheet, row, column, true, scratch_vformat(sheet->arena, format, arguments));
    va_end(arguments);
    sheet->error_count++;
    return false;
}

/* Reads numbers as spreadsheets write them: "1234.5", "1,234.5", "1.234,5", "1 234,5", "25%". */
#ifndef THICKET_CLI_SHEETS_NUMBERS_H
#define THICKET_CLI_SHEETS_NUMBERS_H

#include <containers/arena.h>
#include <stdbool.h>

/* A set of decimal marks. */
typedef uint8_t Marks;
enum { MARK_POINT = 1, MARK_COMMA = 2, MARK_EITHER = MARK_POINT | MARK_COMMA };

/* What a sheet tells about a number that has two readings, such as "1,234". */
typedef struct {
    Marks shown; /* by the sheet's numbers that have only one reading */
    Marks usual; /* in files with the sheet's separator; none for tabs */
} NumberStyle;

/* The decimal marks with which `text` is a number. "1,5" gives the comma, and "15" both. */
Marks number_marks(Arena *arena, const char *text);

/* Whether the sheet's numbers may have a decimal comma. */
bool may_have_decimal_comma(NumberStyle style);

/* Gives the number as a literal of the brain language. Otherwise it returns NULL, and `problem`
 * says what is wrong with the text, as in "is not a number". */
const char *number_literal(Arena *arena, const char *text, bool is_int, NumberStyle style,
                           const char **problem);

#endif

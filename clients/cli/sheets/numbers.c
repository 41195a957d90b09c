#include "sheets/numbers.h"

#include <string.h>

#define DIGITS "0123456789"

/* "-1,234.50e3 ms" has the whole part "1234" and the fraction "50". */
typedef struct {
    bool is_negative, is_percent, has_exponent;
    const char *whole, *fraction;
    long exponent;
    const char *unit; /* "", "s" or "ms" */
} Number;

static bool take(const char **at, const char *text) {
    size_t size = strlen(text);
    if (strncasecmp(*at, text, size) != 0) return false;
    *at += size;
    return true;
}

/* A space, a no-break space or a narrow no-break space. */
static bool take_space(const char **at) {
    return take(at, " ") || take(at, "\u00a0") || take(at, "\u202f");
}

/* Takes a separator of thousands, if three digits follow it. */
static bool take_group_separator(const char **at, Marks mark) {
    const char *next = *at;
    if (!take(&next, mark == MARK_POINT ? "," : ".") && !take_space(&next) && !take(&next, "'") &&
        !take(&next, "\u2019"))
        return false;
    if (strspn(next, DIGITS) != 3) return false;
    *at = next;
    return true;
}

static const char *take_whole_part(Arena *arena, const char **at, Marks mark) {
    char *digits = scratch_zeroed(arena, strlen(*at) + 1), *end = digits;
    size_t count = strspn(*at, DIGITS);
    bool may_have_groups = count >= 1 && count <= 3 && **at != '0';
    do {
        while (**at >= '0' && **at <= '9') *end++ = *(*at)++;
    } while (may_have_groups && take_group_separator(at, mark));
    return digits;
}

static bool take_minus(const char **at) {
    return !take(at, "+") && (take(at, "-") || take(at, "\u2212"));
}

static bool take_exponent(const char **at, Number *number) {
    enum { MOST_DIGITS = 4 };
    number->has_exponent = take(at, "e");
    if (!number->has_exponent) return true;
    bool is_negative = take_minus(at);
    size_t count = strspn(*at, DIGITS);
    if (count == 0 || count > MOST_DIGITS) return false;
    number->exponent = strtol(*at, NULL, 10) * (is_negative ? -1 : 1);
    *at += count;
    return true;
}

static bool read_number(Arena *arena, const char *at, Marks mark, Number *number) {
    *number = (Number){.is_negative = take_minus(&at), .fraction = ""};
    number->whole = take_whole_part(arena, &at, mark);
    if (take(&at, mark == MARK_POINT ? "." : ",")) {
        number->fraction = scratch_text(arena, at, strspn(at, DIGITS));
        at += strlen(number->fraction);
    }
    if ((!number->whole[0] && !number->fraction[0]) || !take_exponent(&at, number)) return false;
    take_space(&at);
    number->is_percent = take(&at, "%");
    number->unit = number->is_percent ? "" : take(&at, "ms") ? "ms" : take(&at, "s") ? "s" : "";
    return !*at;
}

Marks number_marks(Arena *arena, const char *text) {
    Number number;
    return (read_number(arena, text, MARK_POINT, &number) ? MARK_POINT : 0) |
           (read_number(arena, text, MARK_COMMA, &number) ? MARK_COMMA : 0);
}

bool may_have_decimal_comma(NumberStyle style) {
    return style.shown ? style.shown & MARK_COMMA : style.usual != MARK_POINT;
}

/* For a text such as "1,234", whose mark is either decimal or separates thousands. */
static Marks choose_mark(const char *text, bool is_int, NumberStyle style) {
    if (style.shown) return style.shown;
    Marks written = strchr(text, '.') ? MARK_POINT : MARK_COMMA;
    if (written == style.usual) return written;
    return is_int && style.usual ? style.usual : MARK_EITHER;
}

static const char *int_problem(const Number *number) {
    if (number->has_exponent)
        return "has an exponent, so digits may be lost; format the cell as a plain number";
    if (number->is_percent || number->unit[0]) return "has a unit, but the column is an int";
    return number->fraction[strspn(number->fraction, "0")] ? "is not a whole number" : NULL;
}

static const char *write_literal(Arena *arena, const Number *number, bool is_int) {
    const char *whole = scratch_format(arena, "%s%s", number->is_negative ? "-" : "",
                                       number->whole[0] ? number->whole : "0");
    if (is_int) return whole;
    long exponent = number->exponent - (number->is_percent ? 2 : 0);
    return scratch_format(arena, "%s.%s%s%s", whole, number->fraction[0] ? number->fraction : "0",
                          exponent ? scratch_format(arena, "e%ld", exponent) : "", number->unit);
}

const char *number_literal(Arena *arena, const char *text, bool is_int, NumberStyle style,
                           const char **problem) {
    Marks marks = number_marks(arena, text);
    if (marks == MARK_EITHER)
        marks = strpbrk(text, ".,") ? choose_mark(text, is_int, style) : MARK_POINT;
    if (marks == MARK_EITHER) {
        *problem = "has two readings, because its mark may separate thousands; write it without "
                   "that separator, or with one more decimal place";
        return NULL;
    }
    Number number;
    if (!marks || !read_number(arena, text, marks, &number)) {
        *problem =
            is_int ? "is not a whole number" : "is not a number or a duration, such as 1.5 or 2s";
        return NULL;
    }
    *problem = is_int ? int_problem(&number) : NULL;
    return *problem ? NULL : write_literal(arena, &number, is_int);
}

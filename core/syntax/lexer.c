#include "syntax/lexer.h"

#include "base/limits.h"
#include <containers/text.h>

#include <locale.h>
#include <math.h>
#include <utf8proc.h>

typedef struct {
    Report *report;
    const char *text;
    size_t size, at;
    Site site; /* of the token being read */
    uint32_t line;
    Comments *comments; /* NULL if the caller does not need them */
} Lexer;

/* A symbol must come before any shorter symbol that it starts with. */
static const char *const symbols[] = {"==", "!=", "<=", ">=", "..", "->", "+=", "-=", "(",
                                      ")",  "{",  "}",  "[",  "]",  ",",  ":",  ".",  "?",
                                      "+",  "-",  "*",  "/",  "%",  "<",  ">",  "=",  "|"};

/* What other languages write, and what to write here. */
static const struct {
    const char *text, *advice;
} foreign_spellings[] = {
    {"&&", "write 'and' for '&&'"},
    {"||", "write 'or' for '||'"},
    {"//", "a comment starts with '#'"},
    {"/*", "a comment starts with '#'"},
    {";", "nothing is needed between nodes or declarations: leave the ';' out"}};

static char peek(const Lexer *lexer, size_t ahead) {
    if (lexer->at + ahead >= lexer->size) return 0;
    return lexer->text[lexer->at + ahead];
}

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
static bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

static bool take(Lexer *lexer, const char *text) {
    size_t size = 0;
    for (; text[size]; size++) {
        if (peek(lexer, size) != text[size]) return false;
    }
    lexer->at += size;
    return true;
}

/* The next character, which is -1 where the bytes are not UTF-8. */
static int32_t decode(const Lexer *lexer, size_t *bytes) {
    int32_t character = -1;
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)lexer->text + lexer->at,
                         (utf8proc_ssize_t)(lexer->size - lexer->at), &character);
    *bytes = size > 0 ? (size_t)size : 1;
    return character;
}

static void skip_line(Lexer *lexer) {
    while (lexer->at < lexer->size && !is_line_end(peek(lexer, 0))) lexer->at++;
}

static void read_comment(Lexer *lexer) {
    Site comment = {lexer->site.source, lexer->line, (uint32_t)lexer->at, 0};
    skip_line(lexer);
    comment.size = (uint32_t)lexer->at - comment.offset;
    if (lexer->comments) PUSH_IN(lexer->report->arena, *lexer->comments, comment);
}

static bool take_line_end(Lexer *lexer) {
    return take(lexer, "\r\n") || take(lexer, "\n") || take(lexer, "\r");
}

static void skip_blanks(Lexer *lexer) {
    for (size_t bytes = 0; lexer->at < lexer->size;) {
        int32_t character = decode(lexer, &bytes);
        if (character == '#') {
            read_comment(lexer);
        } else if (take_line_end(lexer)) {
            lexer->line++;
        } else if (character == '\t' || character == '\f' || character == 0xfeff ||
                   utf8proc_category(character) == UTF8PROC_CATEGORY_ZS) {
            lexer->at += bytes;
        } else {
            return;
        }
    }
}

static Token invalid_token(Lexer *lexer, const char *message) {
    lexer->site.size = (uint32_t)lexer->at - lexer->site.offset;
    report_error(lexer->report, lexer->site, "%s", message);
    return (Token){.kind = THK_TOKEN_INVALID};
}

static Token not_utf8(Lexer *lexer) {
    Token token = invalid_token(lexer, "this is not UTF-8 text; save the file as UTF-8");
    lexer->report->stopped = true;
    return token;
}

/* Letters, marks and digits of any script, and '_'. */
static size_t take_name_characters(Lexer *lexer) {
    size_t begin = lexer->at;
    for (size_t bytes = 0; lexer->at < lexer->size; lexer->at += bytes) {
        int32_t character = decode(lexer, &bytes);
        utf8proc_category_t category = utf8proc_category(character);
        if (character != '_' &&
            (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NL))
            break;
    }
    return lexer->at - begin;
}

static Token name(Lexer *lexer, const char *text, size_t size, bool quoted) {
    Arena *arena = lexer->report->arena;
    if (size == 0 || size > MAX_NAME_BYTES)
        return invalid_token(lexer,
                             scratch_format(arena, "a name has 1 to %d bytes", MAX_NAME_BYTES));
    return (Token){
        .kind = THK_TOKEN_NAME, .quoted = quoted, .text = scratch_text(arena, text, size)};
}

static void skip_digits(Lexer *lexer) {
    while (is_digit(peek(lexer, 0))) lexer->at++;
}

static Token integer(Lexer *lexer, const char *digits) {
    uint64_t value = strtoull(digits, NULL, 10);
    if (value > (uint64_t)INT64_MAX + 1)
        return invalid_token(lexer, "this number is too big for an int");
    return (Token){.kind = THK_TOKEN_INT, .integer = value};
}

/* The host program's locale must not change what a decimal point is. */
static double read_decimal(const char *digits) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    double value = strtod_l(digits, NULL, plain);
    freelocale(plain);
    return value;
}

static Token number(Lexer *lexer) {
    size_t begin = lexer->at;
    skip_digits(lexer);
    size_t whole_end = lexer->at;
    if (peek(lexer, 0) == '.' && peek(lexer, 1) != '.') {
        lexer->at++;
        bool has_fraction = is_digit(peek(lexer, 0));
        skip_digits(lexer);
        if (!has_fraction || whole_end == begin)
            return invalid_token(lexer,
                                 "a float has digits on both sides of its point, as in 0.5 or 1.0");
    }
    size_t sign = peek(lexer, 1) == '-' || peek(lexer, 1) == '+';
    if ((peek(lexer, 0) == 'e' || peek(lexer, 0) == 'E') && is_digit(peek(lexer, 1 + sign))) {
        lexer->at += 1 + sign;
        skip_digits(lexer);
    }
    const char *digits = scratch_text(lexer->report->arena, lexer->text + begin, lexer->at - begin);
    const char *unit = lexer->text + lexer->at;
    thk_value suffix = thk_text(unit, take_name_characters(lexer));
    if (lexer->at == whole_end) return integer(lexer, digits);

    double value = read_decimal(digits);
    if (thk_is_text(suffix, "ms")) value /= 1000;
    else if (suffix.count && !thk_is_text(suffix, "s"))
        return invalid_token(lexer, "a number ends in nothing, or in the unit 's' or 'ms'");
    if (!isfinite(value)) return invalid_token(lexer, "this number is too big for a float");
    return (Token){.kind = THK_TOKEN_FLOAT, .real = value};
}

/* A string, or a name in backticks. */
static Token quoted(Lexer *lexer, char quote) {
    const char *begin = lexer->text + ++lexer->at;
    while (peek(lexer, 0) != quote) {
        if (!peek(lexer, 0) || is_line_end(peek(lexer, 0)))
            return invalid_token(lexer, "this quote is not closed on its line");
        lexer->at +=
            peek(lexer, 0) == '\\' && peek(lexer, 1) && !is_line_end(peek(lexer, 1)) ? 2 : 1;
    }
    const char *end = lexer->text + lexer->at++;
    if (!text_is_utf8(begin, (size_t)(end - begin))) return not_utf8(lexer);

    static const char escapes[] = "nrt\\\"`", meanings[] = "\n\r\t\\\"`";
    char *text = scratch_zeroed(lexer->report->arena, (size_t)(end - begin) + 1);
    size_t size = 0;
    for (const char *at = begin; at < end; at++) {
        const char *meant = at;
        if (*at == '\\') {
            const char *escape = strchr(escapes, *++at);
            if (!escape)
                return invalid_token(lexer, "the escapes are \\n, \\r, \\t, \\\\, \\\" and \\`");
            meant = &meanings[escape - escapes];
        }
        if (quote == '`' && (unsigned char)*meant < ' ')
            return invalid_token(lexer, "a name cannot hold a control character");
        text[size++] = *meant;
    }
    if (quote == '`') return name(lexer, text, size, true);
    if (size > MAX_STRING_BYTES)
        return invalid_token(lexer,
                             scratch_format(lexer->report->arena, "a string has at most %d bytes",
                                            MAX_STRING_BYTES));
    return (Token){.kind = THK_TOKEN_STRING, .text = text};
}

static Token unexpected_character(Lexer *lexer) {
    size_t bytes = 0;
    int32_t character = decode(lexer, &bytes);
    lexer->at += bytes;
    if (character <= 0) return not_utf8(lexer);
    if (character == '!') return invalid_token(lexer, "write 'not' for '!'");
    utf8proc_category_t category = utf8proc_category(character);
    if (character == '\'' || category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF)
        return invalid_token(lexer, "a string goes between straight double quotes: \"like this\"");
    return invalid_token(lexer, scratch_format(lexer->report->arena, "unexpected character U+%04X",
                                               (unsigned)character));
}

static Token next(Lexer *lexer) {
    char first = peek(lexer, 0);
    if (is_digit(first) || (first == '.' && is_digit(peek(lexer, 1)))) return number(lexer);
    if (first == '"' || first == '`') return quoted(lexer, first);
    const char *begin = lexer->text + lexer->at;
    size_t size = take_name_characters(lexer);
    if (size) return name(lexer, begin, size, false);
    for (size_t i = 0; i < COUNT_OF(foreign_spellings); i++) {
        if (!take(lexer, foreign_spellings[i].text)) continue;
        Token token = invalid_token(lexer, foreign_spellings[i].advice);
        if (first == '/') skip_line(lexer);
        return token;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (take(lexer, symbols[i])) return (Token){.kind = THK_TOKEN_SYMBOL, .text = symbols[i]};
    }
    return unexpected_character(lexer);
}

/* Once the report has stopped, the rest of the text becomes one token. */
static Token rest_of_text(Lexer *lexer) {
    while (lexer->at < lexer->size) {
        if (take_line_end(lexer)) lexer->line++;
        else lexer->at++;
    }
    return (Token){.kind = THK_TOKEN_INVALID};
}

const Token *lex(Report *report, uint32_t source) {
    return lex_with_comments(report, source, NULL);
}

const Token *lex_with_comments(Report *report, uint32_t source, Comments *comments) {
    const thk_source *input = &report->sources[source];
    Lexer lexer = {.report = report,
                   .text = input->text,
                   .size = input->size,
                   .site = {source},
                   .line = 1,
                   .comments = comments};
    VECTOR(Token) tokens = {0};
    Site end = {source, 1, (uint32_t)source_bom_size(input), 0};
    for (skip_blanks(&lexer); lexer.at < lexer.size; skip_blanks(&lexer)) {
        size_t begin = lexer.at;
        lexer.site = (Site){source, lexer.line, (uint32_t)begin, 0};
        Token token = report->stopped ? rest_of_text(&lexer) : next(&lexer);
        token.site = lexer.site;
        token.site.size = (uint32_t)(lexer.at - begin);
        token.starts_line = begin == 0 || is_line_end(lexer.text[begin - 1]);
        PUSH_IN(report->arena, tokens, token);
        end = (Site){source, lexer.line, (uint32_t)lexer.at, 0};
    }
    PUSH_IN(report->arena, tokens, (Token){.kind = THK_TOKEN_END, .site = end});
    return tokens.items;
}

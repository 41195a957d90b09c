#include "sheets/cells.h"

typedef struct {
    SourceText *source;
    Arena *arena;
    NumberStyle style;
} CellWriter;

typedef VECTOR(const char *) Items;

static const char *write_value(const CellWriter *writer, const char *text, const CellType *type);

/* A problem with this part of the cell, such as "'fast' is not a number". */
static const char *about(const CellWriter *writer, const char *text, const char *problem) {
    return scratch_format(writer->arena, "'%s' %s", text_shown(writer->arena, text), problem);
}

/* ---- Single values ---- */

static const char *write_bool(const CellWriter *writer, const char *text) {
    /* A spreadsheet saves TRUE and FALSE in the language of its user. */
    static const char *const words[][2] = {{"true", "false"},
                                           {"yes", "no"},
                                           {"1", "0"},
                                           {"y", "n"},
                                           {"wahr", "falsch"},
                                           {"vrai", "faux"},
                                           {"vero", "falso"},
                                           {"verdadero", "falso"},
                                           {"verdadeiro", "falso"},
                                           {"waar", "onwaar"},
                                           {"prawda", "fa\u0142sz"},
                                           {"sant", "falskt"}};
    const char *folded = text[0] == '-' ? text : text_folded(writer->arena, text);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (size_t column = 0; column < 2; column++) {
            if (strcmp(folded, words[i][column]) != 0) continue;
            source_add(writer->source, words[0][column]);
            return NULL;
        }
    }
    return about(writer, text, "is not true or false");
}

static const char *write_number(const CellWriter *writer, const char *text, bool is_int) {
    const char *problem = NULL;
    const char *literal = number_literal(writer->arena, text, is_int, writer->style, &problem);
    if (!literal) return about(writer, text, problem);
    source_add(writer->source, literal);
    return NULL;
}

/* Returns NULL if the tokens are one expression, as far as their brackets and commas tell. */
static const char *check_brackets(Arena *arena, thk_syntax_tokens tokens) {
    static const char openers[] = "([{", closers[] = ")]}";
    VECTOR(char) awaited = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        if (tokens.items[i].kind != THK_TOKEN_SYMBOL) continue;
        char symbol = tokens.items[i].text[0];
        const char *opener = strchr(openers, symbol);
        if (opener) PUSH_IN(arena, awaited, closers[opener - openers]);
        else if (symbol == ',' && !awaited.count) return "has a comma outside its brackets";
        else if (strchr(closers, symbol) &&
                 (!awaited.count || awaited.items[--awaited.count] != symbol))
            return "closes a bracket that is not open";
    }
    return awaited.count  ? "has a bracket that is not closed"
           : tokens.count ? NULL
                          : "has no value";
}

/* Copies the tokens, which leaves out comments and line breaks. */
static const char *write_expression(const CellWriter *writer, const char *text) {
    thk_document *document = thk_document_create((thk_source){NULL, text, strlen(text)});
    thk_diagnostics errors = thk_document_diagnostics(document);
    thk_syntax_tokens tokens = thk_document_tokens(document);
    const char *problem =
        errors.count ? scratch_format(writer->arena, "cannot be read: %s", errors.items[0].message)
                     : check_brackets(writer->arena, tokens);
    source_add(writer->source, "(");
    for (size_t i = 0, end = 0; i < tokens.count; i++) {
        thk_range range = tokens.items[i].range;
        if (i && range.offset > end) source_add(writer->source, " ");
        source_add_bytes(writer->source, text + range.offset, range.size);
        end = range.offset + range.size;
    }
    source_add(writer->source, ")");
    thk_diagnostics_free(&errors);
    thk_document_destroy(document);
    return problem ? about(writer, text, problem) : NULL;
}

static const char *write_named(const CellWriter *writer, const char *text, const NamedType *type) {
    const char *member = spellings_find(&type->members, writer->arena, text);
    const char *prefix = scratch_format(writer->arena, "%s.", type->name);
    if (!member && strncmp(text, prefix, strlen(prefix)) == 0)
        member = spellings_find(&type->members, writer->arena, text + strlen(prefix));
    if (member) {
        source_add_quoted(writer->source, '`', member);
        return NULL;
    }
    if (type->is_record || !type->members.exact.entries) return write_expression(writer, text);
    Guess guess = {.wanted = text};
    names_offer(&type->members.exact, &guess);
    return about(writer, text,
                 scratch_format(writer->arena, "is not a member of %s%s", type->name,
                                guess_suffix(&guess, writer->arena)));
}

/* ---- Several values in one cell ---- */

/* The position after the character at `at`, or after all of a quoted text that starts there. */
static const char *step_over(const char *at) {
    if (*at != '"') return at + 1;
    for (const char *end = at + 1; *end; end += *end == '\\' && end[1] ? 2 : 1) {
        if (*end == '"') return end + 1;
    }
    return at + 1;
}

static int bracket_change(char character) {
    return (strchr("([{", character) != NULL) - (strchr(")]}", character) != NULL);
}

/* Removes the brackets if they enclose all of the text, as in "[a, b]" but not in "[a], [b]". */
static const char *without_brackets(Arena *arena, const char *text, const char *pair) {
    if (text[0] != pair[0]) return text;
    const char *at = text + 1;
    for (int depth = 1; *at && (depth += bracket_change(*at)) > 0;) at = step_over(at);
    return *at == pair[1] && !at[1] ? text_trimmed(arena, text + 1, (size_t)(at - text - 1)) : text;
}

/* Splits at each of `separators` that is outside quotes and brackets, and that `follower` follows.
 */
static Items split_at(Arena *arena, const char *text, const char *separators,
                      const char *follower) {
    Items items = {0};
    const char *begin = text, *at = text;
    for (int depth = 0; *at; at = step_over(at)) {
        depth += bracket_change(*at);
        if (depth < 0) depth = 0;
        if (depth || !strchr(separators, *at) || strncmp(at + 1, follower, strlen(follower)) != 0)
            continue;
        PUSH_IN(arena, items, text_trimmed(arena, begin, (size_t)(at - begin)));
        begin = at + 1;
    }
    const char *last = text_trimmed(arena, begin, (size_t)(at - begin));
    if (last[0]) PUSH_IN(arena, items, last);
    return items;
}

/* Commas separate the items only if nothing clearer does, because "1,5; 2,5" has two numbers. */
static const char *split_items(const CellWriter *writer, const char *text, CellKind kind,
                               Items *items) {
    Arena *arena = writer->arena;
    *items = split_at(arena, text, ";|\n", "");
    if (items->count != 1 || strcmp(items->items[0], text) != 0) return NULL;
    bool has_decimal_commas = kind == CELL_FLOAT && may_have_decimal_comma(writer->style);
    if (has_decimal_commas) *items = split_at(arena, text, ",", " ");
    if (items->count > 1) return NULL;
    *items = split_at(arena, text, ",", "");
    if (items->count < 2 || (kind != CELL_INT && kind != CELL_FLOAT)) return NULL;
    if (number_marks(arena, text) & (has_decimal_commas ? MARK_EITHER : MARK_POINT))
        return about(writer, text,
                     "may be one number or several; put a ';' after each number of a list");
    return NULL;
}

static const char *write_item(const CellWriter *writer, const char *text, const CellType *type) {
    if (!text[0]) return "the list has an empty item";
    bool is_quoted_string = type->kind == CELL_STRING && text[0] == '"' && !*step_over(text);
    return is_quoted_string ? write_expression(writer, text) : write_value(writer, text, type);
}

static const char *write_items(const CellWriter *writer, Items items, const CellType *type,
                               const char *opening, const char *closing) {
    const char *problem = NULL;
    source_add(writer->source, opening);
    for (size_t i = 0; !problem && i < items.count; i++) {
        if (i) source_add(writer->source, ", ");
        problem = write_item(writer, items.items[i], type);
    }
    source_add(writer->source, closing);
    return problem;
}

static const char *write_list(const CellWriter *writer, const char *text, const CellType *item) {
    Items items;
    const char *problem =
        split_items(writer, without_brackets(writer->arena, text, "[]"), item->kind, &items);
    return problem ? problem : write_items(writer, items, item, "[", "]");
}

static bool are_all_pairs(Arena *arena, Items items) {
    for (size_t i = 0; i < items.count; i++) {
        if (split_at(arena, items.items[i], ":", "").count != 2) return false;
    }
    return true;
}

/* A comma may also be a decimal mark, as in "fire: 0,5, ice: 1". */
static Items split_pairs(Arena *arena, const char *text) {
    Items pairs = split_at(arena, text, ";|\n", "");
    if (pairs.count != 1) return pairs;
    Items at_commas = split_at(arena, pairs.items[0], ",", "");
    return are_all_pairs(arena, at_commas) ? at_commas : split_at(arena, pairs.items[0], ",", " ");
}

/* Without braces, each key and value is read as a cell of its type. Any other text is source. */
static const char *write_map(const CellWriter *writer, const char *text, const CellType *type) {
    Arena *arena = writer->arena;
    Items sides = split_at(arena, text, ":", "");
    bool is_choice = sides.count && split_at(arena, sides.items[0], "?", "").count > 1;
    if (sides.count < 2 || is_choice) return write_expression(writer, text);
    Items pairs = split_pairs(arena, text);
    const char *problem = NULL;
    source_add(writer->source, "{");
    for (size_t i = 0; !problem && i < pairs.count; i++) {
        sides = split_at(arena, pairs.items[i], ":", "");
        if (sides.count != 2 || !sides.items[0][0]) {
            problem = about(writer, pairs.items[i], "is not a key and a value, as in fire: 1");
            break;
        }
        if (i) source_add(writer->source, ", ");
        problem = write_item(writer, sides.items[0], type->key);
        source_add(writer->source, ": ");
        if (!problem) problem = write_item(writer, sides.items[1], type->item);
    }
    source_add(writer->source, "}");
    return problem;
}

static const char *write_vec(const CellWriter *writer, const char *text) {
    static const CellType number = {CELL_FLOAT};
    Arena *arena = writer->arena;
    const char *inner = strncasecmp(text, "vec(", 4) == 0 ? text + 3 : text;
    inner = without_brackets(arena, without_brackets(arena, inner, "()"), "[]");
    Items items;
    const char *problem = split_items(writer, inner, CELL_FLOAT, &items);
    if (problem) return problem;
    if (items.count < 2 || items.count > 3)
        return about(writer, text, "is not a vec, which is two or three numbers, as in 1; 2");
    return write_items(writer, items, &number, "vec(", ")");
}

static const char *write_value(const CellWriter *writer, const char *text, const CellType *type) {
    switch (type->kind) {
    case CELL_BOOL: return write_bool(writer, text);
    case CELL_INT:
    case CELL_FLOAT: return write_number(writer, text, type->kind == CELL_INT);
    case CELL_STRING: source_add_quoted(writer->source, '"', text); return NULL;
    case CELL_VEC: return write_vec(writer, text);
    case CELL_LIST: return write_list(writer, text, type->item);
    case CELL_MAP: return write_map(writer, text, type);
    case CELL_NAMED: return write_named(writer, text, type->named);
    default: return write_expression(writer, text);
    }
}

bool is_formula_error(const char *text) {
    if (text[0] != '#') return false;
    const char *end = text + 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strcmp(text, "#N/A") == 0 || strcmp(end, "!") == 0 || strcmp(end, "?") == 0;
}

const char *cell_write(SourceText *source, const char *text, const CellType *type,
                       NumberStyle style) {
    CellWriter writer = {source, source->arena, style};
    if (is_formula_error(text)) return about(&writer, text, "is the error of a formula");
    return write_value(&writer, text, type);
}

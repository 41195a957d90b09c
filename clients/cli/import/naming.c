/* Names and strings, as the brain language spells them. */
#include <utf8proc.h>

#include "import/importer.h"

/* Leaves room for a suffix below the language's limit. */
enum { MOST_NAME_BYTES = 240 };

/* A brain's own names hide built-in ones, so those that the output relies on must stay free. */
/* clang-format off */
static const char *const needed_nodes[] = {
    "add", "after", "case", "check", "children", "clear", "default", "error", "fail", "for_each",
    "force_failure", "force_success", "idle", "if", "invert", "latch", "limit", "once", "parallel",
    "reactive_selector", "reactive_sequence", "repeat", "retry", "selector", "sequence", "set",
    "succeed", "switch", "timeout", "wait", "when",
};
/* clang-format on */
static const char *const needed_values[] = {"abs",  "boundary", "false", "id",     "max",   "none",
                                            "now",  "pos",      "range", "ranges", "round", "self",
                                            "tags", "text",     "think", "tree",   "true"};
static const char *const keywords[] = {
    "action", "and",  "const",     "else",   "enum", "event", "field", "for",    "global",
    "in",     "is",   "let",       "live",   "not",  "or",    "role",  "shared", "signal",
    "tag",    "then", "tolerance", "travel", "tree", "var",   "where"};

bool is_among(const char *name, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, words[i]) == 0) return true;
    }
    return false;
}

bool is_reserved_value(const char *name) {
    return is_among(name, needed_values, COUNT_OF(needed_values));
}

void reserve_names(Importer *importer) {
    for (size_t i = 0; i < COUNT_OF(needed_nodes); i++)
        claim_name(importer, importer->node_names, needed_nodes[i]);
    for (size_t i = 0; i < COUNT_OF(needed_values); i++)
        claim_name(importer, importer->value_names, needed_values[i]);
}

const char *claim_name(Importer *importer, Names *table, const char *wanted) {
    Arena *arena = &importer->permanent;
    if (!*wanted) wanted = "unnamed";
    size_t size = strnlen(wanted, MOST_NAME_BYTES);
    while ((wanted[size] & 0xc0) == 0x80) size--;
    char *stem = scratch_text(arena, wanted, size);
    for (char *at = stem; *at; at++) {
        if ((unsigned char)*at < ' ') *at = ' ';
    }
    const char *name = stem;
    size_t *clashes = names_find(table, stem);
    while (clashes && names_find(table, name))
        name = scratch_format(arena, "%s_%zu", stem, ++*clashes + 1);
    names_add(table, arena, name, NEW(arena, size_t));
    return name;
}

void warn_if_renamed(Importer *importer, const char *place, const char *wanted, const char *name) {
    if (strcmp(wanted, name) != 0)
        add_warning(importer, place, "the name '%s' is taken or not valid here, so it becomes '%s'",
                    printable(importer, wanted), printable(importer, name));
}

static const char *escaped(Importer *importer, const char *text, char quote) {
    char *result = scratch_zeroed(&importer->pass, 2 * strlen(text) + 3), *end = result;
    *end++ = quote;
    for (; *text; text++) {
        int letter = *text == '\n' ? 'n' : *text == '\r' ? 'r' : *text == '\t' ? 't' : 0;
        if (letter || *text == '\\' || *text == quote) *end++ = '\\';
        *end++ = (char)(letter ? letter : *text);
    }
    *end = quote;
    return result;
}

static bool is_plain_name(const char *name) {
    if (*name >= '0' && *name <= '9') return false;
    for (const uint8_t *at = (const uint8_t *)name; *at;) {
        int32_t character = -1;
        utf8proc_ssize_t size = utf8proc_iterate(at, -1, &character);
        utf8proc_category_t category = utf8proc_category(character);
        if (character != '_' &&
            (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NL))
            return false;
        at += size;
    }
    return !is_among(name, keywords, COUNT_OF(keywords));
}

const char *spelled(Importer *importer, const char *name) {
    return is_plain_name(name) ? name : escaped(importer, name, '`');
}

const char *quoted(Importer *importer, const char *text) { return escaped(importer, text, '"'); }

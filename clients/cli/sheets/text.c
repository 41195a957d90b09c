#include "sheets/text.h"

#include <utf8proc.h>

enum { MOST_SHOWN_CHARACTERS = 60 };

/* Format characters, such as the zero-width space, are invisible in a cell too. */
static bool is_blank(int32_t character) {
    utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_ZS || character == '\t' || character == '\n' ||
           character == 0x200b || character == 0xfeff;
}

/* The bytes of the character at `text`, which are at least 1. */
static size_t read_character(const char *text, size_t size, int32_t *character) {
    utf8proc_ssize_t bytes =
        utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)size, character);
    return bytes > 0 ? (size_t)bytes : 1;
}

char *text_trimmed(Arena *arena, const char *text, size_t size) {
    size_t begin = 0, end = 0;
    for (size_t at = 0, bytes = 0; at < size; at += bytes) {
        int32_t character = 0;
        bytes = read_character(text + at, size - at, &character);
        if (is_blank(character)) continue;
        if (!end) begin = at;
        end = at + bytes;
    }
    return scratch_text(arena, text + begin, end - begin);
}

const char *text_shown(Arena *arena, const char *text) {
    return text_printable(arena, text, strlen(text), MOST_SHOWN_CHARACTERS);
}

const char *text_folded(Arena *arena, const char *text) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const uint8_t *)text);
    char *kept = scratch_format(arena, "%s", folded ? folded : text), *end = kept;
    for (const char *at = kept; *at; at++) {
        if (!strchr(" \t\n_-", *at)) *end++ = *at;
    }
    *end = 0;
    free(folded);
    return kept;
}

/* The value of a folded name. */
typedef struct {
    const void *value; /* NULL if several names fold to it */
} FoldedName;

void spellings_add(Spellings *spellings, Arena *arena, const char *name, const void *value) {
    if (names_find(&spellings->exact, name)) return;
    names_add(&spellings->exact, arena, name, (void *)value);
    const char *folded = text_folded(arena, name);
    FoldedName *entry = names_find(&spellings->folded, folded);
    if (entry) {
        entry->value = NULL;
        return;
    }
    entry = NEW(arena, FoldedName);
    entry->value = value;
    names_add(&spellings->folded, arena, folded, entry);
}

const void *spellings_find(const Spellings *spellings, Arena *arena, const char *text) {
    const void *value = names_find(&spellings->exact, text);
    if (value || !text[0]) return value;
    const FoldedName *entry = names_find(&spellings->folded, text_folded(arena, text));
    return entry ? entry->value : NULL;
}

void source_add_bytes(SourceText *source, const char *bytes, size_t size) {
    if (!size) return;
    RESERVE_IN(source->arena, source->bytes, size);
    memcpy(source->bytes.items + source->bytes.count, bytes, size);
    source->bytes.count += size;
}

void source_add(SourceText *source, const char *text) {
    source_add_bytes(source, text, strlen(text));
}

void source_add_quoted(SourceText *source, char quote, const char *text) {
    source_add_bytes(source, &quote, 1);
    for (const char *at = text; *at; at++) {
        if (*at == quote || *at == '\\') source_add(source, "\\");
        if (*at == '\n') source_add(source, "\\n");
        else source_add_bytes(source, at, 1);
    }
    source_add_bytes(source, &quote, 1);
}

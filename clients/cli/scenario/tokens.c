/* Statements, keywords and names. */
#include "scenario/reader.h"

static bool is_symbol_among(const thk_syntax_token *token, const char *characters) {
    return token->kind == THK_TOKEN_SYMBOL && strchr(characters, token->text[0]);
}

bool reader_advance(Reader *reader) {
    const thk_syntax_token *token = reader->next = reader->end;
    if (token->kind == THK_TOKEN_END || thk_document_is_stopped(reader->document)) return false;
    int depth = 0;
    do {
        depth += is_symbol_among(token, "([{") - is_symbol_among(token, ")]}");
        token++;
    } while (token->kind != THK_TOKEN_END && (depth > 0 || is_symbol_among(token - 1, ",") ||
                                              token->range.line == token[-1].range.line));
    reader->end = token;
    return true;
}

bool reader_sees(const Reader *reader, size_t ahead, const char *word) {
    if (ahead >= (size_t)(reader->end - reader->next)) return false;
    const thk_syntax_token *token = reader->next + ahead;
    return (token->kind == THK_TOKEN_SYMBOL ||
            (token->kind == THK_TOKEN_NAME && !token->is_quoted)) &&
           strcmp(token->text, word) == 0;
}

bool reader_takes(Reader *reader, const char *word) {
    bool is_next = reader_sees(reader, 0, word);
    reader->next += is_next;
    return is_next;
}

bool reader_error(Reader *reader, thk_range range, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    thk_document_add_error(reader->document, range,
                           scratch_vformat(reader->arena, format, arguments));
    va_end(arguments);
    return false;
}

static thk_range place_of_next(const Reader *reader) {
    if (!reader_is_done(reader)) return reader->next->range;
    thk_range last = reader->next[-1].range;
    return (thk_range){last.source, last.line, last.offset + last.size, 0};
}

bool reader_expected(Reader *reader, const char *wanted) {
    return reader_error(reader, place_of_next(reader), "expected %s", wanted);
}

bool reader_needs(Reader *reader, const char *word) {
    return reader_choose(reader, &word, 1, scratch_format(reader->arena, "'%s'", word)) == 0;
}

const thk_syntax_token *reader_needs_kind(Reader *reader, thk_token_kind kind, const char *wanted) {
    if (!reader_is_done(reader) && reader->next->kind == kind) return reader->next++;
    reader_expected(reader, wanted);
    return NULL;
}

int reader_choose(Reader *reader, const char *const *words, size_t count, const char *wanted) {
    for (size_t i = 0; i < count; i++) {
        if (reader_takes(reader, words[i])) return (int)i;
    }
    bool is_name = !reader_is_done(reader) && reader->next->kind == THK_TOKEN_NAME;
    Guess guess = {.wanted = is_name ? reader->next->text : ""};
    for (size_t i = 0; i < count; i++) guess_offer(&guess, words[i]);
    reader_error(reader, place_of_next(reader), "expected %s%s", wanted,
                 guess_suffix(&guess, reader->arena));
    return -1;
}

static const char *printable_name(Reader *reader, const char *name) {
    return text_printable(reader->arena, name, strlen(name), SIZE_MAX);
}

const char *reader_name_with_module(const Reader *reader) {
    const thk_syntax_token *token = reader->next;
    bool has_two = reader->end - token > 2 && token->kind == THK_TOKEN_NAME &&
                   reader_sees(reader, 1, ".") && token[2].kind == THK_TOKEN_NAME;
    return has_two ? scratch_format(reader->arena, "%s.%s", token->text, token[2].text) : NULL;
}

void *reader_look_up(Reader *reader, const Names *names, const char *what) {
    const char *whole = reader_name_with_module(reader);
    const thk_syntax_token *name = reader_needs_kind(
        reader, THK_TOKEN_NAME, scratch_format(reader->arena, "the %s's name", what));
    if (!name) return NULL;
    /* Otherwise the dot starts a record's member. */
    bool has_module = whole && (names_find(names, whole) || !names_find(names, name->text));
    if (has_module) reader->next += 2;
    reader->name = has_module ? whole : name->text;
    void *thing = names_find(names, reader->name);
    if (thing) return thing;
    const Vocabulary *words = &reader->suite->words;
    const char *reason =
        names == &words->trees ? thk_brain_why_not_root(words->brain, reader->name) : NULL;
    if (reason) {
        reader_error(reader, name->range, "no agent can run the tree '%s': %s",
                     printable_name(reader, reader->name), reason);
        return NULL;
    }
    Guess guess = {.wanted = reader->name};
    names_offer(names, &guess);
    reader_error(reader, name->range, "the brain has no %s '%s'%s", what,
                 printable_name(reader, reader->name), guess_suffix(&guess, reader->arena));
    return NULL;
}

const NamedEntity *reader_find_entity(const Reader *reader, const char *name) {
    const NamedEntity *entity = names_find(&reader->entities, name);
    return entity ? entity : names_find(&reader->setup_entities, name);
}

const NamedEntity *read_entity_name(Reader *reader) {
    const thk_syntax_token *name =
        reader_needs_kind(reader, THK_TOKEN_NAME, "the name of an agent or an entity");
    if (!name) return NULL;
    const NamedEntity *entity = reader_find_entity(reader, name->text);
    if (entity) return entity;
    Guess guess = {.wanted = name->text};
    names_offer(&reader->entities, &guess);
    names_offer(&reader->setup_entities, &guess);
    reader_error(reader, name->range, "no agent or entity '%s' has been declared%s",
                 printable_name(reader, name->text), guess_suffix(&guess, reader->arena));
    return NULL;
}

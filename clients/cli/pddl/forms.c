/* PDDL's words and parentheses, and the reader's memory and errors. */
#include "pddl/reader.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_WORD_BYTES = 200, MAX_DEPTH = 100 };

void *pddl_allocate(PddlReader *reader, size_t count, size_t size) {
    return scratch_zeroed(&reader->task->arena, count * size);
}

void pddl_fail(PddlReader *reader, const PddlForm *where, const char *format, ...) {
    char *text = reader->error->text;
    size_t room = sizeof reader->error->text;
    size_t used = (size_t)snprintf(text, room, "%.250s:%u: ", where->file, where->line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, room - used, format, arguments);
    va_end(arguments);
    longjmp(reader->failure, 1);
}

PddlWord *pddl_word(PddlReader *reader, const char *text, size_t size) {
    PddlWord *word = NULL;
    HASH_FIND(hh, reader->words, text, size, word);
    if (word) return word;
    word = pddl_allocate(reader, 1, sizeof *word + size + 1);
    word->text = memcpy(word + 1, text, size);
    HASH_ADD_KEYPTR(hh, reader->words, word->text, size, word);
    return word;
}

PddlWord *pddl_expect_word(PddlReader *reader, const PddlForm *form, const PddlForm *parent,
                           const char *what) {
    if (!form || !form->word) pddl_fail(reader, form ? form : parent, "expected %s", what);
    return form->word;
}

typedef struct {
    PddlReader *reader;
    const char *at, *end;
    PddlForm here; /* only its file and line */
} Scanner;

/* False at the end of the text. */
static bool skip_blanks(Scanner *scanner) {
    for (bool in_comment = false; scanner->at < scanner->end; scanner->at++) {
        char byte = *scanner->at;
        bool is_crlf = byte == '\r' && scanner->at + 1 < scanner->end && scanner->at[1] == '\n';
        if (byte == '\n' || (byte == '\r' && !is_crlf)) {
            scanner->here.line++;
            in_comment = false;
        } else if (byte == ';') {
            in_comment = true;
        } else if (!in_comment && byte != ' ' && byte != '\t' && byte != '\f' && !is_crlf) {
            return true;
        }
    }
    return false;
}

static bool is_word_byte(char byte) { return byte > ' ' && byte <= '~' && !strchr("();`\\", byte); }

static PddlWord *scan_word(Scanner *scanner) {
    char text[MAX_WORD_BYTES];
    size_t size = 0;
    for (; scanner->at < scanner->end && is_word_byte(*scanner->at); scanner->at++) {
        char byte = *scanner->at;
        if (byte == '?' && size) break;
        if (size == sizeof text)
            pddl_fail(scanner->reader, &scanner->here, "a name has over %d bytes", MAX_WORD_BYTES);
        text[size++] = (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
    }
    if (size) return pddl_word(scanner->reader, text, size);
    if (*scanner->at == ')') pddl_fail(scanner->reader, &scanner->here, "this ')' closes nothing");
    pddl_fail(scanner->reader, &scanner->here, "unexpected byte 0x%02x",
              (unsigned char)*scanner->at);
}

static PddlForm *scan_form(Scanner *scanner, int depth) {
    PddlForm *form = pddl_allocate(scanner->reader, 1, sizeof *form);
    *form = scanner->here;
    if (*scanner->at != '(') {
        form->word = scan_word(scanner);
        return form;
    }
    if (depth == MAX_DEPTH) pddl_fail(scanner->reader, form, "lists nest over %d deep", MAX_DEPTH);
    scanner->at++;
    for (PddlForm **last = &form->first;; last = &(*last)->next) {
        if (!skip_blanks(scanner)) pddl_fail(scanner->reader, form, "this '(' is never closed");
        if (*scanner->at == ')') break;
        *last = scan_form(scanner, depth + 1);
    }
    scanner->at++;
    return form;
}

const PddlForm *pddl_parse(PddlReader *reader, const thk_source *source) {
    Scanner scanner = {reader, source->text, source->text + source->size,
                       .here = {.file = source->name ? source->name : "pddl", .line = 1}};
    if (source->size >= 3 && memcmp(source->text, "\xef\xbb\xbf", 3) == 0) scanner.at += 3;
    if (!skip_blanks(&scanner)) pddl_fail(reader, &scanner.here, "expected (define ...)");
    const PddlForm *form = scan_form(&scanner, 0);
    if (!pddl_is(form->first, "define")) pddl_fail(reader, form, "expected (define ...)");
    if (skip_blanks(&scanner))
        pddl_fail(reader, scan_form(&scanner, 0), "unexpected text after the definition");
    return form;
}

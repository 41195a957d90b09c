/* Lays the drafts out as source. */
#include "import/importer.h"
#include <thicket/syntax.h>

enum { LINE_WIDTH = 100 };

typedef struct {
    Importer *importer;
    FILE *out;
    size_t size;
    Lines *places;
    const char *place;
} Writer;

static void write_line(Writer *writer, int depth, const char *text) {
    if (writer->size > THK_MAX_SOURCE_BYTES) return;
    writer->size += (size_t)fprintf(writer->out, "%*s%s\n", 2 * depth, "", text);
    APPEND(writer->importer, *writer->places, writer->place);
    for (; (text = strchr(text, '\n')); text++)
        APPEND(writer->importer, *writer->places, writer->place);
}

/* Where to break a long line: at the last `separator` that fits and is outside quotes. */
static const char *find_break(const char *text, int room, const char *separator) {
    const char *found = NULL;
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (found && at - text >= room) return found;
        if (quote && *at == '\\') at++;
        else if (quote) quote = (char)(*at == quote ? 0 : quote);
        else if (*separator == ',' && (*at == '"' || *at == '`')) quote = *at;
        else if (*separator == ',' && *at == '#') break;
        else if (strncmp(at, separator, strlen(separator)) == 0) found = at + strlen(separator);
    }
    return NULL;
}

/* Breaks code after commas, or with a `prefix` a comment between words. */
static void write_wrapped(Writer *writer, int depth, const char *prefix, const char *text) {
    Importer *importer = writer->importer;
    const char *lead = prefix ? prefix : "";
    int room = LINE_WIDTH - 2 * depth - 4;
    if (room < LINE_WIDTH / 2) room = LINE_WIDTH / 2;
    for (const char *end; (end = find_break(text, room, prefix ? " " : ", ")); text = end) {
        write_line(writer, depth, FORMAT(importer, "%s%.*s", lead, (int)(end - text - 1), text));
        lead = prefix ? prefix : "    ";
    }
    write_line(writer, depth, FORMAT(importer, "%s%s", lead, text));
}

static bool has_comments(const Draft *draft) { return draft->comment || draft->todos.count; }

/* A body is a sequence already. */
static bool is_redundant(const Draft *draft) {
    return strcmp(draft->head, "sequence") == 0 && !has_comments(draft);
}

/* NULL unless it is a short chain of only children. */
static const char *one_line(Importer *importer, const Draft *draft, int room) {
    if (!draft->children.count) return (int)strlen(draft->head) <= room ? draft->head : NULL;
    const Draft *child = draft->children.items[0];
    if (room < 0 || draft->children.count > 1 || draft->otherwise || has_comments(child))
        return NULL;
    const char *inner = one_line(importer, child, room - (int)strlen(draft->head) - 5);
    return inner ? FORMAT(importer, "%s { %s }", draft->head, inner) : NULL;
}

static void write_draft(Writer *writer, const Draft *draft, int depth, bool is_in_body);

static void write_children(Writer *writer, const Draft *draft, int depth) {
    for (size_t i = 0; i < draft->children.count; i++)
        write_draft(writer, draft->children.items[i], depth, draft->has_body);
}

static void write_marks(Writer *writer, Lines todos, int depth) {
    for (size_t i = 0; i < todos.count; i++)
        write_wrapped(writer, depth, "# ", FORMAT(writer->importer, "TODO: %s.", todos.items[i]));
}

static void write_draft(Writer *writer, const Draft *draft, int depth, bool is_in_body) {
    Importer *importer = writer->importer;
    if (writer->size > THK_MAX_SOURCE_BYTES) return;
    if (draft->place) writer->place = draft->place;
    if (is_in_body && is_redundant(draft)) {
        write_children(writer, draft, depth);
        return;
    }
    if (draft->comment) write_wrapped(writer, depth, "# ", draft->comment);
    write_marks(writer, draft->todos, depth);
    const char *line =
        draft->children.count ? one_line(importer, draft, LINE_WIDTH - 2 * depth - 4) : draft->head;
    write_wrapped(writer, depth, NULL, line ? line : FORMAT(importer, "%s {", draft->head));
    if (line) return;
    write_children(writer, draft, depth + 1);
    if (draft->otherwise) {
        write_line(writer, depth, "} else {");
        write_draft(writer, draft->otherwise, depth + 1, true);
    }
    write_line(writer, depth, "}");
}

static void write_tree(Writer *writer, const DraftTree *tree) {
    writer->place = tree->body->place;
    write_line(writer, 0, "");
    write_wrapped(writer, 0, NULL,
                  FORMAT(writer->importer, "tree %s {",
                         applied(writer->importer, tree->name, tree->parameters)));
    for (size_t i = 0; i < tree->vars.count; i++) write_line(writer, 1, tree->vars.items[i]);
    write_draft(writer, tree->body, 1, true);
    write_line(writer, 0, "}");
    writer->place = NULL;
}

static void write_section(Writer *writer, const char *comment, Lines lines) {
    if (!lines.count) return;
    write_line(writer, 0, "");
    write_line(writer, 0, comment);
    for (size_t i = 0; i < lines.count; i++) write_wrapped(writer, 0, NULL, lines.items[i]);
}

char *write_brain(Importer *importer, Lines *places) {
    char *text = NULL;
    size_t size = 0;
    Writer writer = {importer, open_memstream(&text, &size), .places = places};
    if (!writer.out) abort();
    write_wrapped(&writer, 0, "# ", importer->heading);
    write_marks(&writer, importer->todos, 0);
    Lines calls = {0}, others = {0};
    declare_customs(importer, &calls, &others);
    write_section(&writer, "# Conditions, which the game keeps up to date.", importer->fields);
    write_section(&writer, "# The blackboard. An entry has its type's default until it is set.",
                  importer->vars);
    write_section(&writer, "# What the game does.", calls);
    for (size_t i = 0; i < importer->trees.count; i++)
        write_tree(&writer, importer->trees.items[i]);
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) {
        if (importer->uses[helper]) APPEND(importer, others, helper_source(helper));
    }
    for (size_t i = 0; i < others.count; i++) {
        write_line(&writer, 0, "");
        write_line(&writer, 0, others.items[i]);
    }
    fclose(writer.out);
    return text;
}

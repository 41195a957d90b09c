/* The state of an import: its passes, limits and messages. */
#include "import/importer.h"

enum { MOST_SHOWN_CHARACTERS = 120, MOST_REPEATED_BYTES = 4 << 20 };

Draft *refuse(Importer *importer, const char *place, const char *format, ...) {
    if (!importer->error) {
        va_list arguments;
        va_start(arguments, format);
        const char *message = scratch_vformat(&importer->pass, format, arguments);
        va_end(arguments);
        importer->error = scratch_format(&importer->permanent, "%s: error: %s", place, message);
    }
    Draft *stand_in = NEW(&importer->pass, Draft);
    stand_in->head = "error";
    return stand_in;
}

Draft *refuse_cycle(Importer *importer, const char *place, const char *tree) {
    return refuse(importer, place, "a cycle: the tree '%s' would run inside itself",
                  printable(importer, tree));
}

void refuse_depth(Importer *importer, const char *place) {
    refuse(importer, place, "this is nested deeper than the limit of %d levels", MAX_IMPORT_DEPTH);
}

void add_warning(Importer *importer, const char *place, const char *format, ...) {
    if (!importer->is_final) return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = scratch_vformat(&importer->pass, format, arguments);
    va_end(arguments);
    APPEND(importer, importer->warnings, FORMAT(importer, "%s: warning: %s", place, message));
    APPEND(importer, importer->todos, message);
}

const char *printable(Importer *importer, const char *text) {
    size_t size = strnlen(text, 4 * (MOST_SHOWN_CHARACTERS + 1));
    char *line = scratch_text(&importer->pass, text, size);
    for (char *at = line; (at = strpbrk(at, "\t\r\n"));) *at = ' ';
    return text_printable(&importer->pass, line, size, MOST_SHOWN_CHARACTERS);
}

const char *join(Importer *importer, Lines parts, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < parts.count; i++) size += strlen(parts.items[i]) + strlen(separator);
    char *text = scratch_zeroed(&importer->pass, size), *end = text;
    for (size_t i = 0; i < parts.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), parts.items[i]);
    return text;
}

Names *new_table(Importer *importer) {
    Names *table = NEW(&importer->permanent, Names);
    return table;
}

void begin_pass(Importer *importer, bool is_final) {
    scratch_reset(&importer->pass);
    importer->is_final = is_final;
    importer->has_learned = false;
    importer->node_count = importer->repeated_bytes = 0;
    for (size_t i = 0; i < importer->trees.count; i++) {
        DraftTree *tree = importer->trees.items[i];
        *tree = (DraftTree){.name = tree->name};
    }
}

void count_repeated(Importer *importer, const char *place, size_t bytes) {
    if ((importer->repeated_bytes += bytes) > MOST_REPEATED_BYTES)
        refuse(importer, place,
               "shared nodes, defaults of ports and entries of subtrees, times their uses, are "
               "longer than the limit of %d MiB",
               MOST_REPEATED_BYTES >> 20);
}

bool enter_node(Importer *importer, const char *place, size_t *first_todo) {
    if (importer->depth >= MAX_IMPORT_DEPTH) refuse_depth(importer, place);
    if (++importer->node_count > MAX_IMPORT_NODES)
        refuse(importer, place, "there are more nodes than the limit of %d", MAX_IMPORT_NODES);
    if (importer->error) return false;
    importer->depth++;
    *first_todo = importer->todos.count;
    return true;
}

Draft *leave_node(Importer *importer, const char *place, size_t first_todo, Draft *draft) {
    importer->depth--;
    return take_todos(importer, place, first_todo, draft);
}

Draft *take_todos(Importer *importer, const char *place, size_t first_todo, Draft *draft) {
    if (!draft->place) draft->place = place;
    for (size_t i = first_todo; i < importer->todos.count; i++)
        APPEND(importer, draft->todos, importer->todos.items[i]);
    importer->todos.count = first_todo;
    return draft;
}

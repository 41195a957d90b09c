#include "import/importer.h"
#include <thicket/syntax.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* The first character that isn't blank or part of a byte-order mark, in UTF-8 or in UTF-16. */
static int first_character(const thk_source *file) {
    for (size_t i = 0; i < file->size; i++) {
        if (!strchr(" \t\r\n\xef\xbb\xbf\xff\xfe", file->text[i])) return file->text[i];
    }
    return 0;
}

static void translate(Importer *importer, const thk_source *given, size_t count) {
    thk_source *files = NEW_ARRAY(&importer->permanent, thk_source, count);
    bool is_xml = first_character(&given[0]) == '<';
    size_t total = 0, mark = strlen(byte_order_mark);
    for (size_t i = 0; i < count; i++) {
        thk_source *file = memcpy(&files[i], &given[i], sizeof *file);
        int first = first_character(file);
        if ((total += file->size) > MAX_IMPORT_BYTES)
            refuse(importer, file->name, "there is more input than the limit of %d MiB",
                   MAX_IMPORT_BYTES >> 20);
        else if (!first) refuse(importer, file->name, "the file is empty");
        else if (!strchr("<{[", first))
            refuse(importer, file->name, "this is neither behavior3 JSON nor BehaviorTree.CPP XML");
        else if (is_xml != (first == '<'))
            refuse(importer, file->name, "JSON and XML cannot be imported together");
        if (file->size >= mark && memcmp(file->text, byte_order_mark, mark) == 0)
            *file = (thk_source){file->name, file->text + mark, file->size - mark};
    }
    if (!importer->error) (is_xml ? import_btcpp : import_behavior3)(importer, files, count);
}

/* The compiler has limits of its own, which count every use of a subtree. */
static void verify(Importer *importer, const char *source, Lines places, const char *file) {
    size_t size = strlen(source);
    if (size > THK_MAX_SOURCE_BYTES) {
        refuse(importer, file, "as a brain this is longer than the limit of %d MiB",
               THK_MAX_SOURCE_BYTES >> 20);
        return;
    }
    thk_registry *registry = thk_registry_create();
    thk_diagnostics diagnostics = {0};
    thk_brain *brain =
        thk_brain_compile(registry, &(thk_source){NULL, source, size}, 1, &diagnostics);
    for (size_t i = 0; i < diagnostics.count; i++) {
        const thk_diagnostic *item = &diagnostics.items[i];
        const char *place = item->line - 1 < places.count ? places.items[item->line - 1] : NULL;
        if (item->is_error)
            refuse(importer, place ? place : file, "as a brain this does not compile: %s",
                   item->message);
    }
    if (brain) thk_brain_release(brain);
    thk_diagnostics_free(&diagnostics);
    thk_registry_destroy(registry);
}

char *import_files(const thk_source *files, size_t count, const LeafChoices *choices,
                   FILE *messages) {
    Importer importer = {.choices = choices};
    importer.node_names = new_table(&importer);
    importer.value_names = new_table(&importer);
    importer.custom_by_name = new_table(&importer);
    importer.field_by_meaning = new_table(&importer);
    reserve_names(&importer);
    reserve_helper_names(&importer);
    translate(&importer, files, count);
    char *source = NULL;
    if (!importer.error) {
        Lines places = {0};
        source = write_brain(&importer, &places);
        verify(&importer, source, places, files[0].name);
    }
    if (importer.error) {
        fprintf(messages, "%s\n", importer.error);
        free(source);
        source = NULL;
    }
    for (size_t i = 0; source && i < importer.warnings.count; i++)
        fprintf(messages, "%s\n", importer.warnings.items[i]);
    scratch_free(&importer.pass);
    scratch_free(&importer.permanent);
    return source;
}

#include <stdio.h>
#include <stdlib.h>
#include <thicket/syntax.h>

#include "commands/commands.h"
#include "sheets/text.h"
#include "support/brain_files.h"
#include "support/plugins.h"
#include "support/system.h"

static bool begins_with_module(thk_source source) {
    thk_document *document = thk_document_create(source);
    const thk_syntax_token *first = thk_document_tokens(document).items;
    bool begins = first->kind == THK_TOKEN_NAME && strcmp(first->text, "module") == 0;
    thk_document_destroy(document);
    return begins;
}

/* A section lasts until the next `module` line, so each file must begin with one. */
static void add_file(SourceText *bundle, thk_source source) {
    if (bundle->bytes.count) source_add(bundle, "\n");
    source_add(bundle, "# ");
    source_add(bundle,
               text_printable(bundle->arena, source.name, strlen(source.name), SIZE_MAX / 8));
    source_add(bundle, begins_with_module(source) ? "\n" : "\nmodule root\n");
    size_t bom_size = text_bom_size(source.text, source.size);
    source_add_bytes(bundle, source.text + bom_size, source.size - bom_size);
    if (bundle->bytes.items[bundle->bytes.count - 1] != '\n') source_add(bundle, "\n");
}

static bool print_bundle(BrainFiles *files) {
    SourceText bundle = {&files->arena};
    for (size_t i = 0; i < files->count; i++) add_file(&bundle, files->sources[i]);
    if (bundle.bytes.count > THK_MAX_SOURCE_BYTES)
        return complain("the bundle would pass the limit of %d bytes for a brain's source",
                        THK_MAX_SOURCE_BYTES);
    fwrite(bundle.bytes.items, 1, bundle.bytes.count, stdout);
    return true;
}

static int run(int argc, char **argv) {
    TextList plugin_paths;
    Option options[] = {plugin_option(&plugin_paths), {0}};
    Operands paths = parse_options(&bundle_command.usage, options, argc, argv);
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    BrainFiles files;
    bool printed = brain_files_read(&files, paths.items, paths.count) &&
                   brain_files_compile_with(&files, plugins->registry) && print_bundle(&files);
    brain_files_free(&files);
    plugin_set_destroy(plugins);
    return printed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command bundle_command = {
    {"thicket bundle", "FILE...", "Print a brain's files, folders and spreadsheets as one source.",
     .min_operands = 1, .max_operands = -1},
    run,
};

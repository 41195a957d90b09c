#include "scenario/scenario.h"

#include "scenario/reader.h"
#include "scenario/runner.h"
#include "support/brain_files.h"
#include "support/diagnostics.h"
#include "support/files.h"
#include "support/folders.h"
#include "support/system.h"

static bool read_brain(Reader *reader, const char *file, BrainFiles *files) {
    if (!reader_advance(reader) || !reader_takes(reader, "brain"))
        return reader_error(reader, reader->next->range,
                            "a scenario file begins by naming its brain: brain \"FILE\"");
    VECTOR(char *) paths = {0};
    do {
        const thk_syntax_token *path =
            reader_needs_kind(reader, THK_TOKEN_STRING, "a file in double quotes");
        if (!path) return false;
        PUSH_IN(reader->arena, paths, path_beside(reader->arena, file, path->text));
    } while (reader_takes(reader, ","));
    if (!reader_is_done(reader)) return reader_expected(reader, "',' or the end of the line");
    if (!brain_files_read(files, paths.items, paths.count))
        return reader_error(reader, reader->end[-1].range, "the brain cannot be read");
    files->hides_warnings = true; /* they are for `check`, and would bury the failures */
    return true;
}

static void play_suite(const Suite *suite, const thk_source *source, const ScenarioOptions *options,
                       Tally *tally) {
    thk_workspace *workspace = thk_workspace_create();
    for (size_t i = 0; i < suite->scenarios.count; i++) {
        const Scenario *scenario = &suite->scenarios.items[i];
        if (options->only && !strcasestr(scenario->title, options->only)) continue;
        if (options->traces) {
            show_text(scenario->title);
            putchar('\n');
        }
        bool passed = run_scenario(suite, scenario, source, workspace, options->traces);
        ++*(passed ? &tally->passed : &tally->failed);
    }
    thk_workspace_destroy(workspace);
}

static bool play_source(const thk_source *source, const ScenarioOptions *options, Tally *tally) {
    Arena arena = {0};
    thk_document *document = thk_document_create(*source);
    thk_symbols *symbols = NULL;
    Suite suite = {0};
    BrainFiles files = {0};
    Reader reader = {.document = document, .arena = &arena, .suite = &suite};
    reader.end = thk_document_tokens(document).items;
    bool is_sound = !thk_document_error_count(document) &&
                    read_brain(&reader, source->name, &files) &&
                    brain_files_compile_with(&files, options->registry);
    if (is_sound) {
        symbols = thk_brain_symbols(files.brain);
        vocabulary_fill(&suite.words, files.brain, symbols, &arena);
        read_scenarios(&reader);
        is_sound = !thk_document_error_count(document);
    }
    thk_diagnostics diagnostics = thk_document_diagnostics(document);
    for (size_t i = 0; i < diagnostics.count; i++) diagnostic_print(&diagnostics.items[i]);
    thk_diagnostics_free(&diagnostics);
    if (is_sound) play_suite(&suite, source, options, tally);
    thk_symbols_destroy(symbols);
    thk_document_destroy(document);
    brain_files_free(&files);
    scratch_free(&arena);
    return is_sound;
}

bool scenarios_play(const char *path, const ScenarioOptions *options, Tally *tally) {
    thk_source source = {.name = file_title(path)};
    char *text = read_file(path, &source.size);
    if (!text) return false;
    source.text = text;
    bool is_sound = source.size <= THK_MAX_SOURCE_BYTES
                        ? play_source(&source, options, tally)
                        : complain("%s: a scenario file has at most %d MiB", source.name,
                                   THK_MAX_SOURCE_BYTES >> 20);
    free(text);
    return is_sound;
}

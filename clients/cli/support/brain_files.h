/* Brain source: read from files, compiled here, or sent to a daemon. */
#ifndef THICKET_CLI_BRAIN_FILES_H
#define THICKET_CLI_BRAIN_FILES_H

#include <thicket/client.h>
#include <thicket/core.h>

#include "sheets/sheets.h"
#include "support/files.h"

typedef struct {
    Arena arena;
    thk_source
        *sources; /* with the rows of their spreadsheets; a name may be borrowed from a path */
    size_t count;
    Sheets sheets;
    VECTOR(WatchedFile) sheet_files; /* also those that could not be read */
    thk_registry *registry;          /* its own, if it was compiled without one */
    thk_brain *brain;                /* once compiled */
    bool hides_warnings;
} BrainFiles;

/* Reads the files, the brain files in the folders, and their spreadsheets. Complains of each that
 * cannot be read, and returns false if there is one. Either way the caller frees `files`. */
bool brain_files_read(BrainFiles *files, char *const *paths, size_t count);
/* The same for files in another language, such as PDDL. It takes no folders. */
bool foreign_files_read(BrainFiles *files, char *const *paths, size_t count);
/* One file that is already in memory. Copies `text`, and borrows `name`. */
BrainFiles brain_files_of_text(const char *name, const char *text);
void brain_files_free(BrainFiles *files);

/* Prints errors and warnings to standard error. False if there was an error. */
bool brain_files_compile(BrainFiles *files);
/* The same with more than the built-in nodes. `registry` must outlive `files`. */
bool brain_files_compile_with(BrainFiles *files, const thk_registry *registry);

/* All zero is a plain load. */
typedef struct {
    thk_value discard;
    bool is_dry_run;
} LoadOptions;

/* Calls brain.load, and prints the daemon's errors and warnings about the source likewise. */
thk_status brain_send(thk_client *client, const char *name, const BrainFiles *files,
                      LoadOptions options, thk_reply *reply);

#endif

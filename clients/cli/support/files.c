#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/system.h"

/* Far above any brain; it stops a mistaken path to an endless file from filling memory. */
enum { MAX_FILE_BYTES = 64 << 20 };

bool is_standard_input(const char *path) { return strcmp(path, "-") == 0; }

const char *file_title(const char *path) { return is_standard_input(path) ? "<stdin>" : path; }

/* Reads to the end rather than asking for the size, so that a pipe works too. Returns an errno. */
static int read_stream(FILE *file, char **text, size_t *size) {
    FILE *copy = open_memstream(text, size);
    if (!copy) abort();
    char chunk[BUFSIZ];
    size_t total = 0;
    for (size_t got; total <= MAX_FILE_BYTES && (got = fread(chunk, 1, sizeof chunk, file));)
        total += fwrite(chunk, 1, got, copy);
    int failure = total > MAX_FILE_BYTES ? EFBIG : ferror(file) ? errno : 0;
    fclose(copy);
    return failure;
}

char *read_file(const char *path, size_t *size) {
    char *text = NULL;
    FILE *file = is_standard_input(path) ? stdin : fopen(path, "rb");
    int failure = file ? read_stream(file, &text, size) : errno;
    if (file && file != stdin) fclose(file);
    if (!failure) return text;
    complain("%s: %s", file_title(path), strerror(failure));
    free(text);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_folder(const char *path) { nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS); }

/* The two forms in which a world leaves a daemon: a saved image, and a recording. Each is a
 * signature, a version, its contents and a checksum. docs/storage.md has the layouts. */
#ifndef THICKET_REPLAY_ARCHIVE_H
#define THICKET_REPLAY_ARCHIVE_H

#include <replay/replay.h>

typedef struct {
    thk_value brain;   /* its name */
    thk_value plugins; /* the names of the daemon's, as one text for messages */
    thk_value source, snapshot;
} SavedImage;

/* The caller frees it. */
thk_buffer saved_image_pack(const SavedImage *image);
/* `image` points into `bytes`. */
thk_status saved_image_read(thk_value bytes, SavedImage *image, thk_error *error);

/* A recording is begun in an empty buffer, given its entries, and ended. */
void recording_begin(thk_buffer *out);
void recording_add(thk_buffer *out, const Entry *entry);
void recording_end(thk_buffer *out);

/* It borrows its bytes, and a copy reads on by itself. */
typedef struct {
    History history; /* first, so that it leads back here */
    thk_cursor rest;
} Recording;

thk_status recording_open(Recording *recording, const char *bytes, size_t size, thk_error *error);

#endif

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

/* To write a recording: call recording_begin on an empty buffer, add the entries, and call
 * recording_end. */
void recording_begin(thk_buffer *out);
void recording_add(thk_buffer *out, const Entry *entry);
void recording_end(thk_buffer *out);

/* Reads a recording. It borrows the bytes. A copy of this struct has its own position in them. */
typedef struct {
    History history; /* must be first: callbacks cast it to this struct */
    thk_cursor rest;
} Recording;

thk_status recording_open(Recording *recording, const char *bytes, size_t size, thk_error *error);

#endif

/* Reads, measures and trims a world's history, in any store. */
#ifndef THICKETD_STORAGE_HISTORY_H
#define THICKETD_STORAGE_HISTORY_H

#include "storage/store.h"

/* What a world's images amount to. */
typedef struct {
    ImageInfo newest;
    uint64_t older_bytes; /* of the images and records before the newest image */
    /* Of those, the records that are kept only so that the second newest image can stand in. */
    uint64_t fallback_bytes;
    size_t count;
} ImageSummary;

thk_status history_summarize(Store *store, int64_t world, ImageSummary *summary, thk_error *error);

/* Deletes the oldest history until `older_bytes` is at most `most_older_bytes`. A persistent store
 * always keeps two images, and the records since the older one. */
thk_status history_trim(Store *store, int64_t world, uint64_t most_older_bytes,
                        ImageSummary *summary, thk_error *error);

/* Finds the newest image that is not later than `tick`, or else the oldest. */
thk_status history_find_image(Store *store, int64_t world, uint64_t tick, ImageInfo *image,
                              thk_error *error);

/* Gives a world's history to replay_until. A part that has been trimmed is THK_NOT_FOUND, and a
 * damaged part is THK_BAD_REQUEST. After either, it goes on with the next record that exists. */
typedef struct {
    History history; /* must be first: callbacks cast it to this struct */
    Store *store;
    int64_t world;
    ImageInfo image; /* that comes first; its id is 0 once it has been read, or if there is none */
    uint64_t position, end; /* of the record that was read last, and of the one to end with */
    EntryBuffers buffers;
} StoredHistory;

StoredHistory history_from_image(Store *store, int64_t world, ImageInfo image, uint64_t end);
/* Starts with the record after `position`. */
StoredHistory history_after(Store *store, int64_t world, uint64_t position, uint64_t end);
void history_free(StoredHistory *history);

#endif

/* How worlds share a limit, on memory or on disk, so that large worlds cannot lock small ones out.
 *
 * A world must leave a part of the limit free, and a larger world must leave more. For example,
 * with a limit of 1,000 MiB, a world of 1 MiB may grow until all worlds hold 996 MiB. A world of
 * 100 MiB may grow only until they hold 750 MiB. */
#ifndef THICKETD_FAIR_SHARE_H
#define THICKETD_FAIR_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* Each value is the fraction of the limit that the largest worlds must leave free: 4 is a quarter.
 * A world that may add nothing more still has room to go on playing. */
typedef enum {
    FOR_ADDITIONS = 4, /* new entities in memory, and new values on disk */
    FOR_GROWTH = 6,    /* what trees add by themselves, such as tickets and list items */
    FOR_UPKEEP = 8     /* what is needed for a moment, or to keep what is there */
} SharePurpose;

/* Whether a world may hold `own` bytes, if all worlds together then hold `total`. A world of more
 * than a sixteenth of the limit counts as one of the largest. */
static inline bool share_allows(uint64_t limit, uint64_t total, uint64_t own,
                                SharePurpose purpose) {
    uint64_t weight = own < limit / 16 ? 16 * own : limit;
    return total + weight / purpose <= limit;
}

/* Whether large worlds are near the point at which they may not grow. */
static inline bool share_is_short(uint64_t limit, uint64_t total) { return total > limit / 8 * 5; }

#endif

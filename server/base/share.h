/* How worlds share a limit, on memory or on disk, so that large worlds cannot lock small ones out.
 *
 * A world must leave a part of the limit free, and a larger world must leave more. For example,
 * with a limit of 1,000 MiB, a world of 1 MiB may grow until all worlds hold 996 MiB. A world of
 * 100 MiB may grow only until they hold 750 MiB. */
#ifndef THICKETD_SHARE_H
#define THICKETD_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* Each value is the fraction of the limit that the largest worlds must leave free: 4 is a quarter.
 * Upkeep gets more room than growth, so a world that has stopped growing can still work. */
typedef enum { FOR_GROWTH = 4, FOR_UPKEEP = 8 } SharePurpose;

/* Whether a world may hold `own` bytes, if all worlds together then hold `total`. */
static inline bool share_allows(uint64_t limit, uint64_t total, uint64_t own,
                                SharePurpose purpose) {
    enum { FREE_PER_OWN_BYTE = 4 };
    uint64_t most_free = limit / purpose, wanted_free = FREE_PER_OWN_BYTE * own;
    return total + (wanted_free < most_free ? wanted_free : most_free) <= limit;
}

/* Whether large worlds are near the point at which they may not grow. */
static inline bool share_is_short(uint64_t limit, uint64_t total) { return total > limit / 8 * 5; }

#endif

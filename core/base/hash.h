/* Hash functions. Random draws and the staggering of thinks use them, so a change here would change
 * the agents' decisions. */
#ifndef THICKET_BASE_HASH_H
#define THICKET_BASE_HASH_H

#include <stdint.h>

#define GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15)

/* The SplitMix64 finaliser (Steele, Lea and Flood, 2014). */
static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t hash_add(uint64_t hash, uint64_t more) {
    return scramble((hash + 1) * GOLDEN_RATIO_64 + more);
}

/* `text` may be NULL. */
static inline uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++) hash = hash_add(hash, (uint8_t)*text);
    return hash_add(hash, 0);
}

#endif

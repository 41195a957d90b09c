/* Sets of agents within a wide block, which wide_block.h describes. The operators &, |, ^ and ~
 * work on them as they do on Lanes. */
#ifndef THICKET_EVAL_WIDE_LANES_H
#define THICKET_EVAL_WIDE_LANES_H

#include "base/lanes.h"

#include <stddef.h>
#if defined(__AVX2__)
#include <immintrin.h>
#endif

enum { WIDE_LANE_COUNT = WIDE_BLOCKS * LANE_COUNT };

/* Item n has the lanes of block n. */
typedef Lanes WideLanes __attribute__((vector_size(WIDE_BLOCKS * sizeof(Lanes)), aligned(32)));

/* The lanes of four blocks, which fill one AVX2 register. */
typedef Lanes FourBlocks __attribute__((vector_size(4 * sizeof(Lanes))));

typedef union {
    WideLanes all;
    FourBlocks fours[WIDE_BLOCKS / 4];
} WideParts;

/* Has bit n if item n has a lane. */
static inline unsigned four_blocks_used(FourBlocks four) {
#if defined(__AVX2__)
    return 15 ^ (unsigned)_mm256_movemask_pd((__m256d)(four == 0));
#else
    return (four[0] != 0) | (four[1] != 0) << 1 | (four[2] != 0) << 2 | (four[3] != 0) << 3;
#endif
}

static inline bool wide_has_any(WideLanes lanes) {
    WideParts parts = {lanes};
    FourBlocks any = {0};
    for (size_t i = 0; i < WIDE_BLOCKS / 4; i++) any |= parts.fours[i];
    return four_blocks_used(any) != 0;
}

/* Has bit n if block n has a lane. */
static inline uint64_t wide_lanes_blocks(WideLanes lanes) {
    WideParts parts = {lanes};
    uint64_t blocks = 0;
    for (size_t i = 0; i < WIDE_BLOCKS / 4; i++)
        blocks |= (uint64_t)four_blocks_used(parts.fours[i]) << 4 * i;
    return blocks;
}

static inline size_t wide_count_lanes(WideLanes lanes) {
    size_t count = 0;
    for (size_t block = 0; block < WIDE_BLOCKS; block++) count += count_lanes(lanes[block]);
    return count;
}

/* Reads one word of each block. */
static inline WideLanes wide_lanes_gather(Lanes *const *words, size_t word) {
    WideParts parts;
    for (size_t i = 0; i < WIDE_BLOCKS / 4; i++, words += 4)
        parts.fours[i] =
            (FourBlocks){words[0][word], words[1][word], words[2][word], words[3][word]};
    return parts.all;
}

static inline void wide_lanes_scatter(Lanes *const *words, size_t word, WideLanes lanes) {
    for (size_t block = 0; block < WIDE_BLOCKS; block++) words[block][word] = lanes[block];
}

/* These two take a pointer, so that a lane's word is reached without a copy of the whole set. */
static inline bool wide_has_lane(const WideLanes *lanes, size_t lane) {
    return has_lane((*lanes)[lane / LANE_COUNT], lane % LANE_COUNT);
}

static inline void wide_add_lane_if(WideLanes *lanes, size_t lane, bool condition) {
    (*lanes)[lane / LANE_COUNT] |= (Lanes)condition << lane % LANE_COUNT;
}

/* wide_lanes_list may write past the last lane. */
enum { WIDE_LIST_SIZE = WIDE_LANE_COUNT + 8 };

/* Writes the lanes in order, and returns the end of the list. */
uint16_t *wide_lanes_list(uint16_t list[WIDE_LIST_SIZE], WideLanes lanes);

/* One loop over a list has one mispredicted branch. A loop for each block would have 16. */
#define FOR_EACH_WIDE_LANE(lane, lanes)                                                            \
    for (uint16_t lane##_list[WIDE_LIST_SIZE],                                                     \
         *lane##_at = lane##_list, *lane##_end = wide_lanes_list(lane##_list, lanes), lane;        \
         lane##_at < lane##_end && ((lane) = *lane##_at, 1); lane##_at++)

#endif

/* Sets of agents within a block: one bit per lane. */
#ifndef THICKET_BASE_LANES_H
#define THICKET_BASE_LANES_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Lanes;

enum {
    LANE_COUNT = 64,
    /* Up to this many lanes, a loop over the set bits is faster than a vector loop over all 64. A
     * narrow block has this many, so dense loops never run past its end. */
    NARROW_LANES = 8,
    WIDE_BLOCKS = 16 /* the most that think together: see eval/wide_block.h */
};

/* Code that is also compiled for wide blocks must use these, in place of `0`, `if (lanes)` and a
 * shift. See eval/wide_names.h. */
#define NO_LANES ((Lanes){0})
static inline bool has_any(Lanes lanes) { return lanes != 0; }
static inline void add_lane_if(Lanes *lanes, unsigned lane, bool condition) {
    *lanes |= (Lanes)condition << lane;
}

static inline Lanes lane_bit(unsigned lane) { return (Lanes)1 << lane; }
static inline bool has_lane(Lanes lanes, unsigned lane) { return lanes >> lane & 1; }
static inline unsigned first_lane(Lanes lanes) { return (unsigned)__builtin_ctzll(lanes); }

/* Written out because the builtin is a library call on baseline x86-64. Compilers recognise the
 * pattern wherever they may use the instruction. */
static inline unsigned count_lanes(Lanes lanes) {
    lanes -= lanes >> 1 & 0x5555555555555555U;
    lanes = (lanes & 0x3333333333333333U) + (lanes >> 2 & 0x3333333333333333U);
    return (unsigned)(((lanes + (lanes >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

static inline bool is_dense(Lanes lanes) { return count_lanes(lanes) > NARROW_LANES; }

/* Loops over the set bits. It declares the variable `lane`, and evaluates `lanes` once. */
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (uint64_t lane##_rest = (lanes), lane;                                                     \
         lane##_rest && ((lane) = first_lane(lane##_rest), 1); lane##_rest &= lane##_rest - 1)

#endif

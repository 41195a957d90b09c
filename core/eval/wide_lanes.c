#include "eval/wide_lanes.h"

/* Writes `step` lanes at a time, even if the block has fewer. Then most blocks take one round, and
 * the branch is predicted. */
static inline uint16_t *list_in_steps(uint16_t *list, const WideLanes *lanes, uint64_t blocks,
                                      size_t step) {
    FOR_EACH_LANE (block, blocks) {
        Lanes rest = (*lanes)[block];
        uint16_t *at = list;
        list += count_lanes(rest);
        do {
            for (size_t i = 0; i < step; i++, rest &= rest - 1)
                *at++ =
                    (uint16_t)(block * LANE_COUNT + first_lane(rest | lane_bit(LANE_COUNT - 1)));
        } while (rest);
    }
    return list;
}

uint16_t *wide_lanes_list(uint16_t list[WIDE_LIST_SIZE], WideLanes lanes) {
    uint64_t blocks = wide_lanes_blocks(lanes);
    return count_lanes(blocks) < WIDE_BLOCKS - 2 ? list_in_steps(list, &lanes, blocks, 3)
                                                 : list_in_steps(list, &lanes, blocks, 8);
}

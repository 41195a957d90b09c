/* Each function takes four lanes at a time, with a mask for those that take part. No step has a
 * branch, because the CPU cannot predict which item is the last or the better one. */
#include "library/nodes/list_steps.h"

enum { GROUP = 4 };

typedef int64_t Ints __attribute__((vector_size(GROUP * sizeof(Cell)), aligned(1), may_alias));
typedef uint64_t Bits __attribute__((vector_size(GROUP * sizeof(Cell))));
typedef double Floats __attribute__((vector_size(GROUP * sizeof(Cell))));

/* One more than the last lane. The last group ends within the block, whose width is a multiple of
 * GROUP. */
static inline size_t lanes_end(Lanes lanes) {
    return lanes ? LANE_COUNT - (size_t)__builtin_clzll(lanes) : 0;
}

FOR_EACH_ISA Lanes step_indexes(Cell *indexes, const Cell *ends, Lanes lanes) {
    Bits bits = {1, 2, 4, 8}, ended = {0};
    for (size_t lane = 0, end = lanes_end(lanes); lane < end; lane += GROUP, bits <<= GROUP) {
        Ints next = *(Ints *)&indexes[lane] - ((bits & lanes) == bits);
        *(Ints *)&indexes[lane] = next;
        ended |= (Bits)(next == *(const Ints *)&ends[lane]) & bits;
    }
    return (ended[0] | ended[1] | ended[2] | ended[3]) & lanes;
}

FOR_EACH_ISA void keep_better_items(BestItems best, const Cell *scores, const Cell *indexes,
                                    Lanes lanes) {
    const Cell *lows = best.wants_least ? scores : best.scores,
               *highs = best.wants_least ? best.scores : scores;
    Bits bits = {1, 2, 4, 8};
    for (size_t lane = 0, end = lanes_end(lanes); lane < end; lane += GROUP, bits <<= GROUP) {
        Ints low = *(const Ints *)&lows[lane], high = *(const Ints *)&highs[lane];
        Ints *best_score = (Ints *)&best.scores[lane], *best_index = (Ints *)&best.indexes[lane];
        Ints is_better = (bits & lanes) == bits;
        if (best.is_int) is_better &= low < high;
        else is_better &= (Floats)low < (Floats)high;
        Ints score = *best_score, index = *best_index;
        *best_score = score ^ ((score ^ *(const Ints *)&scores[lane]) & is_better);
        *best_index = index ^ ((index ^ *(const Ints *)&indexes[lane]) & is_better);
    }
}

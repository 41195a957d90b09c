/* The arithmetic that a loop over lists does for each lane in each round. Every array has one cell
 * per lane of the block. */
#ifndef THICKET_LIBRARY_NODES_LIST_STEPS_H
#define THICKET_LIBRARY_NODES_LIST_STEPS_H

#include "base/lanes.h"
#include "value/value.h"

/* Adds 1 to the index of each of these lanes. Returns those that have reached their end. */
Lanes step_indexes(Cell *indexes, const Cell *ends, Lanes lanes);

typedef struct {
    Cell *scores, *indexes;
    bool is_int, wants_least;
} BestItems;

/* Takes the score and the index of each of these lanes if the score is better than the best. */
void keep_better_items(BestItems best, const Cell *scores, const Cell *indexes, Lanes lanes);

#endif

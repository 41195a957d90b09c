/* How new a state is among the earlier states of its kind (Lipovetzky and Geffner, 2017). A state
 * that makes some condition true for the first time is worth exploring, even if its estimate is
 * poor.
 *
 * What has been seen is kept as hashed bits of a fixed size, so a new state can be mistaken for an
 * old one. That only changes the order of the search. */
#ifndef THICKET_SEARCH_NOVELTY_H
#define THICKET_SEARCH_NOVELTY_H

#include "search/bounded_buffer.h"
#include "search/state_view.h"

typedef enum { NOVEL_CONDITION, NOVEL_PAIR, NOT_NOVEL } Novelty;

typedef struct {
    StateView *view;
    BoundedStore *bits;
    uint32_t *true_conditions; /* has room for all conditions */
} SeenConditions;

/* Records the loaded state, which `last_step` has led to. With NULL, all of its conditions count as
 * changed. `kind` is any number. */
Novelty novelty_record(SeenConditions *seen, const GroundOperator *last_step, uint64_t kind);

#endif

/* Seeded brains that use every kind of node. */
#ifndef THICKET_TEST_RANDOM_TREE_H
#define THICKET_TEST_RANDOM_TREE_H

#include "fixture.h"

/* Its trees are `main` and `other`. The game writes the fields a, b, hp, pos and foe, the tag
 * `thing` and the signal `hit`. Unless `is_social`, no agent affects another. The caller frees it.
 */
Text random_brain(uint64_t seed, bool is_social);

enum { MOST_EDITED_PLACES = 1024 };

/* Edits to a random brain. All zero is none. At each place, a version other than 0 adds a branch
 * that no agent enters, or wraps a node in a guard that always holds. Each version gives another
 * branch. */
typedef struct {
    uint8_t versions[MOST_EDITED_PLACES];
    bool are_harmful;      /* nodes are also replaced, and wrapped in nodes that matter */
    unsigned declarations; /* how many unused ones of each kind come first */
    unsigned place_count;  /* set by random_edited_brain */
} BrainEdits;

Text random_edited_brain(uint64_t seed, bool is_social, BrainEdits *edits);

#endif

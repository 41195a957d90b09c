/* Seeded brains that use every kind of node. */
#ifndef THICKET_TEST_RANDOM_TREE_H
#define THICKET_TEST_RANDOM_TREE_H

#include "fixture.h"

/* Its trees are `main` and `other`. The game writes the fields a, b, hp, pos and foe, the tag
 * `thing` and the signal `hit`. Unless `is_social`, no agent affects another. The caller frees it.
 */
Text random_brain(uint64_t seed, bool is_social);

#endif

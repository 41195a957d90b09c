/* The vars and signals of the brain that one tree uses, and their places in the tree's blocks.
 *
 * Expressions name the brain's own Variable, because trees share the expressions of actions and
 * roles. A tree has a copy of that Variable with the tree's offset. For example, `target` may be in
 * cell 1 of a wolf and in cell 4 of a guard, while a sheep has no cell for it. */
#ifndef THICKET_PROGRAM_TREE_VARS_H
#define THICKET_PROGRAM_TREE_VARS_H

#include "base/hash.h"
#include "value/value.h"

typedef VECTOR(const Variable *) Variables;

typedef struct {
    const Variable **table; /* a hash table of the copies, which always has a free entry */
    uint32_t mask;          /* the table's size minus 1 */
    uint32_t cell_count, declared_count;
    Variables all;     /* the copies, in the order of the brain's vars */
    Variables signals; /* those of them that hold signals */
} TreeVars;

/* The table's entry for a var of the brain. The entry is NULL if the tree does not use the var. */
static inline const Variable **tree_vars_entry(const TreeVars *vars, const Variable *var) {
    uint32_t at = (uint32_t)(var->offset * GOLDEN_RATIO_64 >> 40) & vars->mask;
    while (vars->table[at] && vars->table[at]->original != var) at = (at + 1) & vars->mask;
    return &vars->table[at];
}

#endif

/* The difference between two brains: which variable, tag, action and node of the old brain is which
 * of the new brain. It is computed once, and then any number of threads use it to reload worlds. */
#ifndef THICKET_RELOAD_BRAIN_EDIT_H
#define THICKET_RELOAD_BRAIN_EDIT_H

#include "reload/conversion.h"
#include "reload/tree_diff.h"

typedef struct thk_reload BrainEdit;
typedef VECTOR(const VariableEdit *) VariableEdits;

struct thk_reload {
    thk_brain *from, *to; /* retained */
    Arena arena;
    Heap heap;
    /* The reload was stored by release 0.1.0, and follows its rules. A tree keeps all of its memory
     * or none, and timers, defaults and late results are left alone. */
    bool has_first_rules;
    bool discards_all;
    Names discards;

    IdMap symbols;   /* from an old Symbol to the new one, of the same kind or another variable */
    IdMap types;     /* from an old enum's or record's Type to its Conversion */
    IdMap variables; /* from an old Variable to its VariableEdit, for all but node memory */
    VariableEdits columns, globals, vars; /* in the old brain's order; tag columns are left out */

    uint32_t *tags;      /* by old tag: the new one, or NO_MATCH */
    Loss **tag_losses;   /* by old tag; NULL if it stays */
    uint32_t *actions;   /* by old action: the new one, or NO_MATCH */
    IdMap signal_losses; /* from an old signal's count, or the list of a parameter, to its Loss */

    struct TreeEdit *trees; /* by the old tree's index */
    uint32_t *node_ids;     /* by old id: the new id, or 0 */

    bool has_same_tags; /* each keeps its number, and none is new */
    bool has_same_signals, has_same_node_ids;

    IdMap hook_cache; /* what the nodes' `prepare` hooks have computed, by an address in a brain */
    VECTOR(Loss *) losses;
    atomic_size_t interrupted_agents;
};

/* NULL if the new brain lacks it. */
const Symbol *edit_symbol(const BrainEdit *edit, const Symbol *old);
static inline const VariableEdit *edit_of_variable(const BrainEdit *edit, const Variable *old) {
    return idmap_get_pointer(&edit->variables, (uintptr_t)old);
}

/* Takes a declared variable, a private var or one of the engine's own. Returns NULL if the new
 * brain has no place for its values. `old` may be NULL. */
const Variable *edit_variable(const BrainEdit *edit, const Variable *old);

/* Adds `count` waiting signals of an old kind to the losses that they suffer. `lists` has, for each
 * parameter, the list of its values. */
void edit_count_lost_signals(const BrainEdit *edit, const Signal *old, const Cell *const *lists,
                             size_t count, Converter *converter);

/* ---- For tree_edit.c ---- */

/* NULL if values of the one type cannot become values of the other. */
const Conversion *edit_conversion(BrainEdit *edit, const Type *from, const Type *to);
/* `to` may be NULL. If written values may be lost, the edit gets a Loss under `loss_name`, unless
 * that is NULL. */
VariableEdit *edit_add_variable(BrainEdit *brain, const Variable *from, const Variable *to,
                                const char *loss_name);
Loss *edit_add_loss(BrainEdit *edit, const char *name, const char *cause, const char *advice);
/* For a conversion that can fail. Gives a text such as "the member 'angry' of its enum". */
const char *conversion_describe_loss(Arena *arena, const Conversion *conversion);
/* The advice for a name that is no longer declared. */
const char *advice_to_rename(BrainEdit *edit, const char *name);

#endif

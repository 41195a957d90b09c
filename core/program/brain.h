/* A compiled brain. It never changes, so any number of threads may read it. */
#ifndef THICKET_PROGRAM_BRAIN_H
#define THICKET_PROGRAM_BRAIN_H

#include "base/clock.h"
#include "program/expr.h"
#include "program/symbols.h"
#include "program/tree_vars.h"

#include <stdatomic.h>

typedef struct thk_node Node;

/* A tree that an agent can be given, with its subtrees expanded. */
typedef struct {
    const char *name;
    const Node *root;
    uint32_t index;
    uint32_t word_count;   /* masks per block: the nodes' running bits and flags */
    uint32_t written_word; /* the first of the last masks, which say who has written each var */
    uint32_t cell_count;   /* per lane */
    const TreeVars *vars;  /* the first cells of a lane */
    Variables
        variables; /* what a lane holds after those: node memory, then the cells that nodes share */
    VECTOR(const Node *) resuming_nodes;        /* the nodes that have LIFE_RESUME memory */
    VECTOR(const Node *) pinning_nodes;         /* the nodes whose type has `pins` */
    VECTOR(const Node *) planning_nodes;        /* the nodes whose type has `plans` */
    VECTOR(const Node *) removal_watchers;      /* the nodes with a `release_removed` hook */
    VECTOR(const Node *) late_nodes;            /* the nodes with an `after_root` hook */
    VECTOR(const Node *) deferring_nodes;       /* the nodes whose type has `ticks_children_late` */
    VECTOR(const struct Signal *) kept_signals; /* those that it uses, and that have a `keep` */
} Tree;

/* The variable with its place in the tree's blocks. That is the variable itself, unless it is a var
 * of the brain. Returns NULL if the tree does not use that var. */
static inline const Variable *tree_variable(const Tree *tree, const Variable *variable) {
    return variable->is_brain_var ? *tree_vars_entry(tree->vars, variable) : variable;
}

#define KEPT_MEMORY_KEY "kept_memory"

/* A key in one of the game's updates. */
typedef struct {
    enum { KEY_ID, KEY_TREE, KEY_THINK, KEY_TAGS, KEY_RANGES, KEY_KEPT_MEMORY, KEY_VARIABLE } kind;
    thk_value name;
    const Variable *variable;
} UpdateKey;

/* A declared signal. The signals that wait for an agent are stored in hidden vars: one list for
 * each parameter, and a count. */
typedef struct Signal {
    const char *name;
    size_t parameter_count;
    const Variable **parameters; /* these have no storage; their initial values are the defaults */
    const Variable **lists;      /* per parameter */
    const Variable *count;
    bool declares_keep; /* even `keep 0s` */
    Time keep;          /* how long each waits to be handled; 0 for just one think */
    /* Only if `keep` is above 0: see state/kept_signals.h. `since` lists when the agent first
     * thought with each signal. */
    const Variable *since, *dropped, *handled;
} Signal;

/* One way of claiming an entity: whole, or an amount of one of its fields or of a fixed number. */
typedef struct {
    const Variable *field;
    bool is_amount;
    const Variable *by_agents, *by_game; /* columns: how much is held */
    int64_t least_number;                /* of the fixed numbers that the brain's claims are of */
} Pool;

/* The first cell of every lane counts that agent's random draws. */
enum { CELL_DRAWS };

struct thk_brain {
    atomic_size_t references;
    size_t bytes; /* of all its arenas and tables */
    Arena arena;  /* holds all of the rest */
    const char **file_names;
    uint32_t source_count;
    uint64_t source_hash; /* of the files' texts */
    const thk_registry *registry;
    SymbolTable declared;
    Arena syntax; /* the syntax trees that the symbols point to */

    Variables columns, globals, vars; /* by storage; `globals` includes what is shared */
    Variables cooldowns;              /* of `vars`: see state/cooldowns.h */
    uint32_t global_cells;
    uint32_t numbered_count;                             /* the columns and the vars */
    bool has_constant_strings, has_constant_collections; /* a world's values may point to these */
    VECTOR(Type *) types;                                /* its enums and records */
    VECTOR(const char *) tags;
    uint32_t first_tag_column;
    VECTOR(thk_action) actions;
    VECTOR(const Signal *) signals;
    VECTOR(const Pool *) pools; /* the first is for whole entities */
    VECTOR(Tree *) trees; /* the first has no root: it is for entities with vars but no tree */
    VECTOR(const Node *) nodes; /* of all trees, by id */
    uint32_t local_count;
    VECTOR(const struct PlanRole *) roles;
    const struct Travel *travel; /* may be NULL */
    const struct Domain *domain;

    /* Tables for the names that the game sends. A tag maps to a uint32_t: its index. They also
     * have the former names from `was`. */
    Names update_keys, global_names, tag_names, tree_names, signal_names;
    Names former_node_names; /* from the `was` of an action, an event or a tree to its name now */
    thk_value description;
};

#endif

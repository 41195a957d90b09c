/* A search key is a copy of everything that a search can read of one agent and its world. A job
 * that is given a key reads nothing else, so agents with equal keys can share one search.
 *
 * For example, the key of `achieve(warm)` may be the values of `warm`, `wood` and `has_axe`.
 *
 * A problem with roles or places has no key. Its candidates and its ways depend on where the agent
 * stands. Nor has a problem with a step that expands into nodes, which can read anything. */
#ifndef THICKET_PLANNER_GROUNDING_SEARCH_KEY_H
#define THICKET_PLANNER_GROUNDING_SEARCH_KEY_H

#include "planner/grounding/facts.h"

/* What the keys of one problem hold. */
typedef struct {
    /* All refs of the problem and of its subproblems. Only the values of the first `relevant_count`
     * can change a plan. The others are like a score without a maximum, which steps only add to. */
    Refs refs;
    size_t relevant_count;
    /* Every ref names a stored value of its own, and no agent could bind it differently. */
    bool is_fixed;
} KeyLayout;

/* One cell for each ref of the layout, followed by notes on the facts that are unusual. Two keys of
 * one layout are equal if their cells have the same bits. */
typedef struct {
    const KeyLayout *layout;
    const Cell *cells;
    size_t count;
} SearchKey;

/* `steps` are those of the problem and of its subproblems. Returns NULL if the problem has no
 * key. */
const KeyLayout *key_layout_make(Arena *arena, Arena *scratch, const Problem *problem,
                                 const StepSchemas *steps);
/* Whether a key of one layout is also a valid key of the other, which may be of another brain. */
bool key_layouts_agree(const KeyLayout *a, const KeyLayout *b);

/* Reads the key of the agent to which the empty `facts` are attached. The cells are in the facts'
 * arena. Returns false if that takes more than `most_work`. */
bool search_key_read(Facts *facts, const KeyLayout *layout, uint64_t most_work, SearchKey *key);
/* Fills empty facts from the key. From then on they must not read the world. */
void search_key_load(Facts *facts, const SearchKey *key);

void search_key_save(StreamWriter *writer, const SearchKey *key);
/* The cells are in the reader's arena. */
SearchKey search_key_restore(StreamReader *reader, const KeyLayout *layout);

#endif

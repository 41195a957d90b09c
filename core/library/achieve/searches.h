/* A world's searches: those that agents wait for, and the results that later agents can take.
 *
 * A search with a key (search_key.h) is shared. There is one for each `achieve`, stage and key,
 * however many agents need it, and its result is kept for a while. A search without a key belongs
 * to one agent, and is forgotten when it ends.
 *
 * The searches decide in which tick an agent gets its plan. So they are a part of the world's
 * state: they change only while a tick settles, and images hold them. */
#ifndef THICKET_LIBRARY_ACHIEVE_SEARCHES_H
#define THICKET_LIBRARY_ACHIEVE_SEARCHES_H

#include "library/achieve/achieve.h"

/* These numbers are stored. */
typedef enum {
    SEARCH_IS_NEW = 0,   /* it has not had its short try in the queue */
    SEARCH_IS_LONG = 1,  /* it waits for one of the places of the long searches */
    SEARCH_HAS_PLACE = 2 /* it runs in every tick */
} SearchStatus;

typedef struct Search {
    const Tree *tree;
    const Node *node;
    uint32_t stage;
    uint32_t waiter_count;
    SearchOutcome outcome;
    bool is_listed; /* in its world's Searches */

    /* While the outcome is SEARCH_RUNNING. Afterwards the status is SEARCH_IS_NEW again. */
    SearchStatus status;
    PlanJob *job;               /* NULL if it has not begun, or could not be kept */
    size_t job_bytes;           /* what the world's heap has counted for `job` */
    size_t paused_bytes;        /* what Searches.paused_bytes has counted for `job` */
    uint64_t roles_fingerprint; /* from when `job` began */
    uint64_t last_turn;         /* the number of the queue's run that last ran it at its place */

    /* Once a shared search has ended: */
    Object *result; /* the packed moves, or the reason why there are none */
    bool was_long;
    /* The queue's run that last wrote the moves into the search log, and the entry. The index is
     * SearchTurn.is_current. */
    struct {
        uint64_t turn;
        size_t entry;
    } logged[2];

    SearchKey key; /* without a layout if the search is not shared */
    uint64_t hash;
    struct Search *next_with_hash;
    Cell key_cells[];
} Search;

typedef VECTOR(Search *) SearchList;

/* All zero is empty. */
typedef struct Searches {
    SearchList unfinished; /* in no particular order; searches_tidy removes those that have ended */
    SearchList ended;      /* the shared ones, oldest first */
    IdMap by_hash;         /* the shared ones of both lists */
    /* Estimates, which are the same on every machine and after a restore. */
    size_t ended_bytes;
    size_t paused_bytes; /* of the jobs that have no place */
} Searches;

static inline bool search_is_shared(const Search *search) { return search->key.layout; }
static inline bool search_has_ended(const Search *search) {
    return search->outcome != SEARCH_RUNNING;
}

/* ---- One search. Agents that think may use these on a search that is not listed. ---- */

/* A search for the current stage of the agent in this lane. It copies `key`, which may be NULL. */
Search *search_for_agent(Tick *tick, const Node *node, unsigned lane, const SearchKey *key);
Search *search_allocate(Heap *heap, const Tree *tree, const Node *node, uint32_t stage,
                        const SearchKey *key);
/* The search must not be listed, and must have no job. */
void search_free(Heap *heap, Search *search);
/* Starts the search in the workspace's spare job, and returns that job. */
PlanJob *search_begin_job(Tick *tick, const Search *search);
/* Stores the result of a shared search. */
void search_store_result(Tick *tick, Search *search, const Plan *plan, bool was_long);
/* The stored result, without fingerprints. A plan has only its packed moves. */
SearchTurn search_result(Tick *tick, const Search *search);

/* ---- The searches of a world ---- */

/* Returns NULL if there is none. `searches` may be NULL. */
Search *searches_find(const Searches *searches, const Node *node, uint32_t stage,
                      const SearchKey *key);
/* Lists a search. No listed search may have its key. */
void searches_add(thk_world *world, Searches *searches, Search *search);
/* Records the end of a listed search. `plan` may belong to its job, which is left to the caller. */
void searches_end(thk_world *world, Searches *searches, Tick *tick, Search *search,
                  const Plan *plan, bool was_long);

/* Gives the search a job, or counts the growth of the job that it has. Returns false, and leaves
 * the search without a job, if it has no place and the paused searches have no room for it. The job
 * is then the caller's. */
bool searches_keep_job(thk_world *world, Searches *searches, Search *search, PlanJob *job);
/* Leaves the search without a job. The caller takes the job over. */
void searches_release_job(thk_world *world, Searches *searches, Search *search);
void searches_drop_job(thk_world *world, Searches *searches, Search *search);

/* Frees the unfinished searches for which nobody waits, and the oldest results if there are too
 * many. */
void searches_tidy(thk_world *world, Searches *searches);
/* Frees all searches. */
void searches_clear(thk_world *world, Searches *searches);

/* Whether an edit leaves the search's problem as it was. If so, returns the new node. */
const Node *search_node_after(const Search *search, const BrainEdit *edit);
/* Moves the searches to the new brain, and frees those for which search_node_after gives NULL. No
 * agent may wait for these. The jobs still belong to the old brain. */
void searches_follow_edit(thk_world *world, Searches *searches, const BrainEdit *edit);

#endif

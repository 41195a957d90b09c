/* The searches that agents begin while they think.
 *
 * Agents that think may only read the world's searches. So each workspace lists the searches that
 * its agents have used, and settling adds them to the world's in order of id. Two workers may both
 * begin the search for one key. They do the same work and get the same result, and only one of the
 * two is kept and charged. So nothing depends on the number of workers. */
#include "library/achieve/logged_results.h"
#include "library/achieve/plan_queue.h"
#include "library/achieve/plan_queue_state.h"
#include "search/tuning.h"
#include "state/tick_cache.h"

/* One agent's use of a search that has not ended, or that is new in this tick. */
typedef struct {
    uint64_t agent;
    NodeInstance instance;
    Search *search;
    uint64_t fingerprint; /* as Waiter.fingerprint */
    /* How many tries earlier in the list the search was begun, if it is new. The members below are
     * set only in that try. */
    size_t distance;
    Search *begun;
    PlanJob *job; /* NULL unless it has paused */
    uint64_t work;
} FirstTry;

struct FirstTries {
    VECTOR(FirstTry) all;
};

static FirstTry *add_try(Tick *tick, FirstTry first_try) {
    if (!tick->planning->first_tries)
        tick->planning->first_tries = memory_zeroed(sizeof *tick->planning->first_tries);
    struct FirstTries *tries = tick->planning->first_tries;
    PUSH(tries->all, first_try);
    return &tries->all.items[tries->all.count - 1];
}

static FirstTry *note_use(Tick *tick, unsigned lane, Search *search) {
    NodeInstance instance = node_instance(search->node->id, lane_address(tick->cursor.block, lane));
    return add_try(tick, (FirstTry){tick_agent_id(tick, lane), instance, search});
}

/* ---- While agents think ---- */

/* The agent's share of the tick, or 0 if it is to go to the queue at once. Every try may leave a
 * paused job, so only a small world has tries. A try with roles or places must have a good chance
 * to end, because pausing it takes a fingerprint of all candidates. */
static uint64_t share_of_tick(const WorldView *world, const Node *node) {
    if (world->planner_count > MOST_THINKING_PLANNERS) return 0;
    uint64_t share = planning_budget(world) / world->planner_count, most = short_try_work(world);
    if (share > most) share = most;
    bool has_roles = achieve_data(node)->problem->has_roles_or_places;
    return share < (has_roles ? LEAST_SHARE_WITH_ROLES : LEAST_SHARE) ? 0 : share;
}

/* Runs a new search, and leaves its job in `first_try` if it can go on later. */
static const Plan *begin_search(Tick *tick, unsigned lane, uint64_t share, FirstTry *first_try,
                                bool *was_long) {
    PlanJob *job = search_begin_job(tick, first_try->search);
    const Plan *plan = job_run(job, tick, lane, share, RUN_AS_TRY);
    first_try->begun = first_try->search;
    first_try->work = job_progress(job).work + WORK_PER_TRY;
    *was_long = has_failed_slowly(job, plan);
    if (plan->outcome == SEARCH_RUNNING && job_can_go_on(job)) {
        first_try->job = job;
        tick->planning->spare_job = NULL;
    }
    return plan;
}

static SearchTurn try_alone(Tick *tick, const Node *node, unsigned lane, uint64_t share) {
    FirstTry *first_try = note_use(tick, lane, search_for_agent(tick, node, lane, NULL));
    bool was_long = false;
    SearchTurn turn = {*begin_search(tick, lane, share, first_try, &was_long)};
    if (first_try->job || plan_has_failed(&turn.plan))
        turn.fingerprints = achieve_fingerprint_world(tick, node, lane);
    first_try->fingerprint = turn.fingerprints.plain;
    first_try->search->roles_fingerprint = turn.fingerprints.roles_and_places;
    return turn;
}

/* Where this workspace notes which of this tick's tries has begun the search for the key. It holds
 * the try's index plus 1, or 0. */
static size_t *beginner_of(Tick *tick, const Node *node, uint32_t stage, const SearchKey *key) {
    uint64_t head[] = {CACHED_SEARCH, node->id, stage};
    uint64_t *words = TAKE_ARRAY(tick->temporaries, uint64_t, COUNT_OF(head) + key->count);
    memcpy(words, head, sizeof head);
    for (size_t i = 0; i < key->count; i++) words[COUNT_OF(head) + i] = key->cells[i].bits;
    return tick_cache_entry(tick, words, COUNT_OF(head) + key->count, sizeof(size_t));
}

/* For a key that the world has no search for. */
static FirstTry *use_new_search(Tick *tick, const Node *node, unsigned lane, uint64_t share,
                                const SearchKey *key) {
    size_t *beginner = beginner_of(tick, node, (uint32_t)*achieve_stage(tick, node, lane), key);
    Search *search = *beginner ? tick->planning->first_tries->all.items[*beginner - 1].search
                               : search_for_agent(tick, node, lane, key);
    FirstTry *first_try = note_use(tick, lane, search);
    size_t count = tick->planning->first_tries->all.count;
    if (*beginner) {
        first_try->distance = count - *beginner;
        return first_try;
    }
    *beginner = count;
    bool was_long = false;
    const Plan *plan = begin_search(tick, lane, share, first_try, &was_long);
    if (plan->outcome != SEARCH_RUNNING) search_store_result(tick, search, plan, was_long);
    return first_try;
}

static SearchTurn try_shared(Tick *tick, const Node *node, unsigned lane, uint64_t share,
                             const SearchKey *key) {
    Search *search =
        searches_find(tick->world->searches, node, (uint32_t)*achieve_stage(tick, node, lane), key);
    FirstTry *first_try = NULL;
    if (!search) {
        first_try = use_new_search(tick, node, lane, share, key);
        search = first_try->search;
    } else if (!search_has_ended(search)) {
        first_try = note_use(tick, lane, search);
    }
    SearchTurn turn =
        search_has_ended(search) ? search_result(tick, search) : (SearchTurn){{SEARCH_RUNNING}};
    turn.is_current = search->outcome == SEARCH_FOUND;
    if (!turn.is_current) turn.fingerprints = achieve_fingerprint_world(tick, node, lane);
    if (first_try) first_try->fingerprint = turn.fingerprints.plain;
    return turn;
}

/* False if the agent's key alone takes more than its share. */
static bool search_with_share(Tick *tick, const Node *node, unsigned lane, uint64_t share,
                              SearchTurn *turn) {
    const KeyLayout *layout = achieve_data(node)->key_layout;
    if (!layout) {
        *turn = try_alone(tick, node, lane, share);
        return true;
    }
    Facts *facts = fresh_facts(tick, lane);
    SearchKey key;
    bool has_key = search_key_read(facts, layout, share + MOST_OVERRUN_OF_TRY, &key);
    search_log_add_thinking_work(tick, facts->work + WORK_PER_SHARED_TURN);
    if (has_key) *turn = try_shared(tick, node, lane, share, &key);
    return has_key;
}

bool try_while_thinking(Tick *tick, const Node *node, unsigned lane, SearchTurn *turn) {
    if (search_log_is_replaying(tick)) {
        StreamReader content;
        return search_log_take(tick, LOG_TRY, node, lane, &content) &&
               read_turn(tick, LOG_TRY, node, lane, &content, turn);
    }
    uint64_t share = share_of_tick(tick->world, node);
    if (!share) return false;
    /* An entity that the agent has just released stays claimed until the tick settles, so a search
     * now would miss it. */
    if (has_lane(tick->output.has_released, lane) ||
        !search_with_share(tick, node, lane, share, turn)) {
        search_log_add(tick, LOG_TRY, node, lane, true);
        return false;
    }
    log_turn(tick, LOG_TRY, node, lane, turn);
    return true;
}

/* ---- After they have thought ---- */

void planning_merge(Tick *tick, Tick *worker) {
    search_log_merge(tick, worker);
    struct FirstTries *tries = worker->planning->first_tries;
    if (!tries) return;
    for (size_t i = 0; i < tries->all.count; i++) add_try(tick, tries->all.items[i]);
    tries->all.count = 0;
}

/* Makes the try's search one of the world's, or NULL if nobody can use it again. */
static void list_search(thk_world *world, Searches *searches, Tick *tick, FirstTry *first_try) {
    FirstTry *beginner = first_try - first_try->distance;
    Search *search = first_try->search;
    if (search->is_listed) return;
    if (search_is_shared(search)) {
        first_try->search = searches_find(searches, search->node, search->stage, &search->key);
        if (first_try->search) return;
    }
    bool is_useful = search_is_shared(search) || beginner->job;
    first_try->search = is_useful ? search : NULL;
    if (is_useful) searches_add(world, searches, search);
    search_log_add_thinking_work(tick, beginner->work);
    if (beginner->job && searches_keep_job(world, searches, search, beginner->job))
        beginner->job = NULL;
}

/* An agent may have entered a node twice in one think. Then its later search counts. */
static void give_to_waiters(thk_world *world, Tick *tick, IdRecords unfinished) {
    records_sort_unique(&unfinished, tick->temporaries);
    Waiter *waiters = world->plan_queue->waiters.items;
    for (size_t i = world->plan_queue->waiters.count; i-- > 0 && !waiters[i].round;) {
        const IdRecord *found = records_find(&unfinished, waiters[i].instance);
        if (!found) continue;
        const FirstTry *first_try = found->data;
        waiter_take_search(&waiters[i], first_try->search);
        waiters[i].fingerprint = first_try->fingerprint;
    }
}

void first_tries_settle(thk_world *world, Tick *tick) {
    struct FirstTries *tries = tick->planning->first_tries;
    size_t count = tries ? tries->all.count : 0;
    if (!count) return;
    Searches *searches = &planning_create_queue(world)->searches;
    IdRecord *by_agent = TAKE_ARRAY(tick->temporaries, IdRecord, count);
    for (size_t i = 0; i < count; i++)
        by_agent[i] = (IdRecord){tries->all.items[i].agent, .data = &tries->all.items[i]};
    records_sort(by_agent, count, tick->temporaries);
    IdRecords unfinished = {0};
    for (size_t i = 0; i < count; i++) {
        FirstTry *first_try = by_agent[i].data;
        list_search(world, searches, tick, first_try);
        if (first_try->search && !search_has_ended(first_try->search))
            PUSH_IN(tick->temporaries, unfinished,
                    (IdRecord){first_try->instance, .data = first_try});
    }
    if (unfinished.count) give_to_waiters(world, tick, unfinished);
    for (size_t i = 0; i < count; i++) {
        Search *begun = tries->all.items[i].begun;
        if (begun && !begun->is_listed) search_free(&world->heap, begun);
    }
    planning_drop_tries(tick);
}

void planning_drop_tries(Tick *tick) {
    struct FirstTries *tries = tick->planning->first_tries;
    for (size_t i = 0; i < tries->all.count; i++) job_destroy(tries->all.items[i].job);
    tries->all.count = 0;
}

void first_tries_free(Tick *tick) {
    if (!tick->planning->first_tries) return;
    planning_drop_tries(tick);
    free(tick->planning->first_tries->all.items);
    free(tick->planning->first_tries);
}

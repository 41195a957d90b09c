/* Divides a tick's planning budget among the agents. It counts work and not time, so every machine
 * makes the same decisions.
 *
 * 1. An agent first searches while it thinks (first_tries.c). Its share of the tick depends only on
 *    the budget and on the number of agents that can plan.
 * 2. If that share is not enough, the agent joins the world's queue. In its first turn there it
 *    takes a shared result if there is one (searches.h). Otherwise its search gets one short try,
 *    so a quick search never waits behind long ones. An agent skips this try if its last search was
 *    long and found no plan.
 * 3. The searches that are left are long. A few of them at a time have a place, and those share the
 *    rest of the tick equally.
 *
 * Each of these continues the search where the one before has paused it.
 *
 * The queue is served in rounds. The agents that join in one tick from one `achieve` are a group,
 * and each round has one agent of every group. So a crowd delays the others no more than one agent
 * does. */
#include "library/achieve/plan_queue.h"

#include "eval/filter_cache.h"
#include "library/achieve/logged_results.h"
#include "library/achieve/plan_queue_state.h"
#include "search/tuning.h"
#include "state/tick_cache.h"
#include "state/wake.h"

uint64_t planning_budget(const WorldView *world) {
    return world->def->planning_budget
               ? world->def->planning_budget
               : TICK_BUDGET + (uint64_t)world->planner_count * TICK_BUDGET_PER_PLANNER;
}

uint64_t short_try_work(const WorldView *world) {
    uint64_t part = planning_budget(world) / LEAST_TRIES_PER_TICK;
    return part < SHORT_TRY ? part : SHORT_TRY;
}

bool has_failed_slowly(const PlanJob *job, const Plan *plan) {
    return plan_has_failed(plan) && job_progress(job).work > SHORT_TRY / 8;
}

/* ---- Joining the queue ---- */

void achieve_request_plan(Tick *tick, const Node *node, unsigned lane, bool is_recheck) {
    SearchTurn turn;
    if (try_while_thinking(tick, node, lane, &turn)) {
        achieve_set_flag(tick, node, ACHIEVE_HAS_FAILED, lane, false);
        if (turn.plan.outcome != SEARCH_RUNNING) {
            achieve_take_result(tick, node, lane, &turn);
            if (!achieve_is_in(tick, node, PHASE_CLAIMING, lane)) return;
            is_recheck = false;
        }
    }
    achieve_set_flag(tick, node, is_recheck ? ACHIEVE_RECHECKS : ACHIEVE_ASKS, lane, true);
    node_request_settle(tick, node, lane_bit(lane));
}

static void join_queue(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    bool is_recheck = achieve_is_in(tick, node, PHASE_RECHECKING, lane);
    struct PlanQueue *queue = planning_create_queue(world);
    int64_t serial = *achieve_queue_serial(tick, node, lane) = ++queue->last_serial;
    PUSH_ON(&world->heap, queue->waiters,
            (Waiter){node_instance(node->id, lane_address(tick->cursor.block, lane)), serial});
    achieve_set_flag(tick, node, ACHIEVE_ASKS, lane, false);
    achieve_set_flag(tick, node, ACHIEVE_WAITS, lane, !is_recheck);
}

static void claim_or_join_queue(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    achieve_claim(world, tick, node, lane);
    if (!achieve_is_in(tick, node, PHASE_FOLLOWING_PLAN, lane)) join_queue(world, tick, node, lane);
}

void achieve_settle(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    if (achieve_is_in(tick, node, PHASE_CLAIMING, lane))
        claim_or_join_queue(world, tick, node, lane);
    else if (achieve_is_in(tick, node, PHASE_JOINING_QUEUE, lane) ||
             achieve_is_in(tick, node, PHASE_RECHECKING, lane))
        join_queue(world, tick, node, lane);
}

/* ---- The order of the queue ---- */

/* Enters the waiter's block, and returns its node. Returns NULL if the block no longer has that
 * node. */
static const Node *enter_waiter(thk_world *world, thk_workspace *workspace, const Waiter *waiter) {
    Block *block = address_block(&world->blocks, instance_address(waiter->instance));
    const Node *root = block ? block->tree->root : NULL;
    uint32_t id = instance_node(waiter->instance);
    if (!root || id < root->id || id > root->last_id) return NULL;
    tick_enter_block(workspace, block);
    return world->brain->nodes.items[id];
}

static bool is_in_same_block(NodeInstance a, NodeInstance b) {
    return instance_node(a) == instance_node(b) &&
           instance_address(a) / LANE_COUNT == instance_address(b) / LANE_COUNT;
}

/* Removes the agents that no longer wait. Returns whether any other waits for a long search. */
static bool remove_finished_waiters(thk_world *world, thk_workspace *workspace) {
    struct PlanQueue *queue = world->plan_queue;
    const Tick *tick = &workspace->tick;
    Waiter *waiters = queue->waiters.items;
    const Node *node = NULL;
    NodeInstance entered = 0;
    size_t kept = 0;
    bool has_long = false;
    for (size_t i = 0; i < queue->waiters.count; i++) {
        Waiter *waiter = &waiters[i];
        if (!waiter->serial) continue;
        if (!node || !is_in_same_block(entered, waiter->instance))
            node = enter_waiter(world, workspace, waiter);
        entered = waiter->instance;
        if (!node || !is_queued(tick, node, waiter_lane(waiter)) ||
            *achieve_queue_serial(tick, node, waiter_lane(waiter)) != waiter->serial) {
            waiter_leave_search(waiter);
            continue;
        }
        has_long |= waiter->has_tried && !(waiter->search && search_has_ended(waiter->search));
        if (kept != i) waiters[kept] = *waiter;
        kept++;
    }
    queue->waiters.count = kept;
    queue->served_count = 0;
    if (!kept) FREE_ON(&world->heap, queue->waiters);
    return has_long;
}

/* Gives the nth newcomer from each `achieve` the nth round after `current`. Returns whether the
 * queue is still sorted. */
static bool number_newcomers(thk_workspace *workspace, Waiter *waiters, size_t first, size_t count,
                             uint64_t current) {
    IdRecords groups = {0}; /* a node's id, and its newcomers so far */
    IdRecord *group = NULL;
    bool is_sorted = true;
    for (size_t i = first; i < count; i++) {
        uint32_t node = instance_node(waiters[i].instance);
        if (!group || group->id != node) {
            size_t *index = tick_cache_entry(&workspace->tick, (uint64_t[]){CACHED_GROUP, node}, 2,
                                             sizeof *index);
            if (!*index) PUSH_IN(workspace->tick.temporaries, groups, (IdRecord){node});
            if (!*index) *index = groups.count;
            assert(groups.items);
            group = &groups.items[*index - 1];
        }
        waiters[i].round = current + ++group->number;
        is_sorted &= !i || waiters[i - 1].round <= waiters[i].round;
    }
    return is_sorted;
}

/* Sorts the new waiters into the queue. A new group begins in the round after the current one, so
 * every round ends. Returns their number. */
static size_t assign_rounds(thk_world *world, thk_workspace *workspace) {
    Waiter *waiters = world->plan_queue->waiters.items;
    size_t count = world->plan_queue->waiters.count, placed = count, front = 0;
    while (placed && !waiters[placed - 1].round) placed--;
    size_t fresh = count - placed;
    if (!fresh) return 0;
    while (front + 1 < placed && waiters[front].search &&
           waiters[front].search->status == SEARCH_HAS_PLACE)
        front++;
    if (number_newcomers(workspace, waiters, placed, count, waiters[front].round)) return fresh;
    Arena *arena = workspace->tick.temporaries;
    Waiter *newcomers =
        memcpy(TAKE_ARRAY(arena, Waiter, fresh), &waiters[placed], fresh * sizeof *waiters);
    IdRecord *by_round = TAKE_ARRAY(arena, IdRecord, fresh);
    for (size_t i = 0; i < fresh; i++) by_round[i] = (IdRecord){newcomers[i].round, {i}};
    records_sort(by_round, fresh, arena);
    for (size_t left = fresh; left;) {
        bool is_later = placed && waiters[placed - 1].round > by_round[left - 1].id;
        waiters[--count] = is_later ? waiters[--placed] : newcomers[by_round[--left].number];
    }
    return fresh;
}

/* ---- One waiter's turn ---- */

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    struct PlanQueue *queue;
    uint64_t spent; /* of the tick's budget */

    /* The waiter whose turn it is. Its block has been entered. */
    Waiter *waiter;
    Tick *tick;
    const Node *node;
    unsigned lane;
} QueueRun;

static void charge(QueueRun *run, uint64_t work) {
    run->spent += work;
    run->world->planning_work += work;
}

static void apply_queued_turn(thk_world *world, Tick *tick, const Node *node, unsigned lane,
                              const SearchTurn *turn) {
    wake_agent(world, lane_address(tick->cursor.block, lane));
    achieve_set_flag(tick, node, ACHIEVE_HAS_FAILED, lane, false);
    if (turn->plan.outcome == SEARCH_RUNNING) return;
    achieve_set_flag(tick, node, ACHIEVE_WAITS, lane, false);
    achieve_set_flag(tick, node, ACHIEVE_WAS_EXPENSIVE, lane, turn->was_long);
    if (achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane))
        achieve_end_recheck(tick, node, lane, turn);
    else achieve_take_result(tick, node, lane, turn);
    if (achieve_is_in(tick, node, PHASE_CLAIMING, lane)) achieve_claim(world, tick, node, lane);
}

/* The log has a shared plan once in each tick, however many agents take it. */
static void log_result(QueueRun *run, const SearchTurn *turn) {
    Search *search = run->waiter->search;
    bool is_shared_plan =
        turn->packed_moves && !achieve_has_flag(run->tick, run->node, ACHIEVE_RECHECKS, run->lane);
    if (is_shared_plan && search->logged[turn->is_current].turn == run->queue->turn) {
        search_log_repeat(run->tick, run->node, run->lane, search->logged[turn->is_current].entry);
        return;
    }
    log_turn(run->tick, LOG_QUEUE, run->node, run->lane, turn);
    if (!is_shared_plan) return;
    search->logged[turn->is_current].turn = run->queue->turn;
    search->logged[turn->is_current].entry = search_log_last_queued(run->tick);
}

static void give_result(QueueRun *run, SearchTurn *turn) {
    Waiter *waiter = run->waiter;
    if (plan_has_failed(&turn->plan))
        turn->fingerprints =
            (WorldFingerprints){waiter->fingerprint, waiter->search->roles_fingerprint};
    log_result(run, turn);
    apply_queued_turn(run->world, run->tick, run->node, run->lane, turn);
    waiter_leave_search(waiter);
    waiter->serial = 0;
    run->queue->served_count++;
}

static void keep_waiting(QueueRun *run) {
    static const SearchTurn goes_on = {{SEARCH_RUNNING}};
    if (!achieve_has_flag(run->tick, run->node, ACHIEVE_HAS_FAILED, run->lane)) return;
    log_turn(run->tick, LOG_QUEUE, run->node, run->lane, &goes_on);
    apply_queued_turn(run->world, run->tick, run->node, run->lane, &goes_on);
}

/* The search for the waiter's key, or else a new one of its own. */
static Search *find_search(QueueRun *run) {
    Searches *searches = &run->queue->searches;
    const KeyLayout *layout = achieve_data(run->node)->key_layout;
    SearchKey key;
    Search *search = NULL;
    bool has_key = false;
    if (layout) {
        Facts *facts = fresh_facts(run->tick, run->lane);
        has_key = search_key_read(facts, layout, MOST_KEY_WORK, &key);
        charge(run, facts->work);
    }
    if (has_key)
        search = searches_find(searches, run->node,
                               (uint32_t)*achieve_stage(run->tick, run->node, run->lane), &key);
    if (!search) {
        search = search_for_agent(run->tick, run->node, run->lane, has_key ? &key : NULL);
        searches_add(run->world, searches, search);
    }
    return search;
}

static void note_fingerprints(QueueRun *run) {
    WorldFingerprints now = achieve_fingerprint_world(run->tick, run->node, run->lane);
    run->waiter->fingerprint = now.plain;
    run->waiter->search->roles_fingerprint = now.roles_and_places;
}

/* Leaves the search without a job. The job becomes the spare one, so its result stays valid until
 * another search begins. */
static void give_back_job(QueueRun *run, Search *search, PlanJob *job) {
    searches_release_job(run->world, &run->queue->searches, search);
    if (run->tick->planning->spare_job == job) return;
    job_destroy(run->tick->planning->spare_job);
    run->tick->planning->spare_job = job;
}

/* Begins or continues the waiter's search, for about `work`. */
static SearchTurn run_search(QueueRun *run, uint64_t work, JobRun kind) {
    Search *search = run->waiter->search;
    Searches *searches = &run->queue->searches;
    uint64_t before = search->job ? job_progress(search->job).work : 0;
    PlanJob *job = search->job ? search->job : search_begin_job(run->tick, search);
    const Plan *plan = job_run(job, run->tick, run->lane, work, kind);
    charge(run, job_progress(job).work - before + WORK_PER_TRY);
    SearchTurn turn = {*plan, .was_long = has_failed_slowly(job, plan)};
    search->status = kind == RUN_AS_TRY ? SEARCH_IS_LONG : SEARCH_HAS_PLACE;
    if (plan->outcome != SEARCH_RUNNING)
        searches_end(run->world, searches, run->tick, search, plan, turn.was_long);
    if (plan->outcome != SEARCH_RUNNING || !job_can_go_on(job) ||
        !searches_keep_job(run->world, searches, search, job))
        give_back_job(run, search, job);
    else if (run->tick->planning->spare_job == job) run->tick->planning->spare_job = NULL;
    return turn;
}

/* Whether the search is to run in this turn. */
static bool is_due(const QueueRun *run, const Search *search, JobRun kind) {
    if (search_has_ended(search)) return false;
    if (kind == RUN_AT_LENGTH) return search->last_turn != run->queue->turn;
    return search->status == SEARCH_IS_NEW &&
           !achieve_has_flag(run->tick, run->node, ACHIEVE_WAS_EXPENSIVE, run->lane);
}

/* A search may have been paused for many ticks. If the agent's world has changed meanwhile, the
 * agent takes the search for its new state instead. A search that has a place always runs to its
 * end, or an agent whose state changes in every tick would never get a plan. */
static bool is_outdated(QueueRun *run, JobRun kind) {
    const Search *search = run->waiter->search;
    if (search->stage != *achieve_stage(run->tick, run->node, run->lane)) return true;
    if (search->status == SEARCH_HAS_PLACE || !is_due(run, search, kind)) return false;
    WorldFingerprints now = achieve_fingerprint_world(run->tick, run->node, run->lane);
    return now.plain != run->waiter->fingerprint ||
           now.roles_and_places != search->roles_fingerprint;
}

/* Gives the waiter its result, or runs its search for about `work`. Returns whether the search has
 * run and has not ended. */
static bool take_turn(QueueRun *run, Waiter *waiter, uint64_t work, JobRun kind) {
    run->waiter = waiter;
    run->node = enter_waiter(run->world, run->workspace, waiter);
    run->lane = waiter_lane(waiter);
    /* Only a damaged image can list an agent twice. */
    if (!is_queued(run->tick, run->node, run->lane)) return false;
    waiter->has_tried = true;
    if (waiter->search && is_outdated(run, kind)) waiter_leave_search(waiter);
    bool is_new = !waiter->search;
    if (is_new) waiter_take_search(waiter, find_search(run));
    Search *search = waiter->search;
    bool runs = is_due(run, search, kind);
    if (runs && kind == RUN_AT_LENGTH) search->last_turn = run->queue->turn;
    SearchTurn turn = runs ? run_search(run, work, kind) : (SearchTurn){{SEARCH_RUNNING}};
    if (search_is_shared(search)) charge(run, WORK_PER_SHARED_TURN);
    if (search_is_shared(search) && search_has_ended(search))
        turn = search_result(run->tick, search);
    if (!search_is_shared(search) && !search_has_ended(search) && !search->job)
        waiter_leave_search(waiter);
    else if (is_new && search->outcome != SEARCH_FOUND) note_fingerprints(run);
    turn.is_current = is_new && turn.packed_moves;
    if (search_has_ended(search)) give_result(run, &turn);
    else keep_waiting(run);
    scratch_reset(run->tick->temporaries);
    return runs && !search_has_ended(search);
}

/* ---- The turns of one tick ---- */

/* Gives first turns and finished results, in the order of the queue. */
static void run_short_turns(QueueRun *run, uint64_t most_spent) {
    uint64_t work = short_try_work(&run->world->view);
    for (size_t i = 0; i < run->queue->waiters.count && run->spent < most_spent; i++) {
        Waiter *waiter = &run->queue->waiters.items[i];
        if (waiter->serial &&
            (!waiter->has_tried || (waiter->search && search_has_ended(waiter->search))))
            take_turn(run, waiter, work, RUN_AS_TRY);
    }
}

static bool waits_for_long_search(const Waiter *waiter) {
    return waiter->serial && waiter->has_tried &&
           !(waiter->search && search_has_ended(waiter->search));
}

/* Counts up to the number of places. */
static size_t count_long_searches(const struct PlanQueue *queue) {
    const Search *seen[MOST_SLOW_JOBS];
    size_t count = 0;
    for (size_t i = 0; i < queue->waiters.count && count < MOST_SLOW_JOBS; i++) {
        const Waiter *waiter = &queue->waiters.items[i];
        if (!waits_for_long_search(waiter)) continue;
        size_t at = waiter->search ? 0 : count;
        while (at < count && seen[at] != waiter->search) at++;
        if (at == count) seen[count++] = waiter->search;
    }
    return count;
}

/* Searches that have a place run first, even if other waiters are now ahead of theirs. */
static void run_long_searches(QueueRun *run, uint64_t budget) {
    size_t count = run->spent < budget ? count_long_searches(run->queue) : 0, under_way = 0;
    uint64_t share = count ? (budget - run->spent) / count : 0;
    for (int has_place = 1; share && has_place >= 0; has_place--) {
        for (size_t i = 0;
             i < run->queue->waiters.count && under_way < MOST_SLOW_JOBS && run->spent < budget;
             i++) {
            Waiter *waiter = &run->queue->waiters.items[i];
            const Search *search = waiter->search;
            if (!waits_for_long_search(waiter) ||
                (search && search->last_turn == run->queue->turn) ||
                (search && search->status == SEARCH_HAS_PLACE) != has_place)
                continue;
            under_way += take_turn(run, waiter, share, RUN_AT_LENGTH);
        }
    }
}

/* Thinking and joining the queue leave at least half of the budget. While there are long searches,
 * the short turns get half of the rest. They get less once the paused searches fill half of their
 * room, so that searches end faster than they begin. */
static void run_queue(thk_world *world, thk_workspace *workspace, size_t joined, bool has_long) {
    QueueRun run = {world, workspace, world->plan_queue, .tick = &workspace->tick};
    uint64_t budget = planning_budget(&world->view);
    run.queue->turn++;
    charge(&run, joined * WORK_PER_WAITER);
    run.spent += search_log_thinking_work(run.tick);
    if (run.spent > budget / 2) run.spent = budget / 2;
    bool is_crowded = run.queue->searches.paused_bytes > MOST_PAUSED_BYTES / 2;
    uint64_t parts = !has_long ? 1 : is_crowded ? 8 : 2;
    run_short_turns(&run, run.spent + (budget - run.spent) / parts);
    /* A search that has lost its agents, and has found no others by now, gives up its place. */
    searches_tidy(world, &run.queue->searches);
    run_long_searches(&run, budget);
    run_short_turns(&run, budget);
    if (run.queue->served_count == run.queue->waiters.count)
        remove_finished_waiters(world, workspace);
}

/* The agent keeps its round, and has another first turn. */
static void lose_search(Waiter *waiter) {
    waiter_leave_search(waiter);
    waiter->has_tried = false;
}

void planning_drop_searches(thk_world *world) {
    if (!world->plan_queue) return;
    for (size_t i = 0; i < world->plan_queue->waiters.count; i++)
        lose_search(&world->plan_queue->waiters.items[i]);
    searches_clear(world, &world->plan_queue->searches);
}

/* Drops all searches, and gives the waiting agents what the log has for them. */
static void replay_queue(thk_world *world, thk_workspace *workspace) {
    planning_drop_searches(world);
    Tick *tick = &workspace->tick;
    unsigned lane = 0;
    StreamReader content;
    for (const Node *node; (node = search_log_take_queued(workspace, &lane, &content));) {
        SearchTurn turn;
        if (is_queued(tick, node, lane) && read_turn(tick, LOG_QUEUE, node, lane, &content, &turn))
            apply_queued_turn(world, tick, node, lane, &turn);
        scratch_reset(tick->temporaries);
    }
    remove_finished_waiters(world, workspace);
}

static void settle_queue(thk_world *world, thk_workspace *workspace) {
    Tick *tick = &workspace->tick;
    if (world->plan_queue->waiters.count) filter_cache_clear(tick);
    bool has_long = remove_finished_waiters(world, workspace);
    size_t joined = assign_rounds(world, workspace);
    if (search_log_is_replaying(tick)) replay_queue(world, workspace);
    else if (world->plan_queue->waiters.count) run_queue(world, workspace, joined, has_long);
    searches_tidy(world, &world->plan_queue->searches);
}

void planning_settle(thk_world *world, thk_workspace *workspace) {
    Tick *tick = &workspace->tick;
    if (tick->planning->work) {
        first_tries_settle(world, tick);
        world->planning_work += search_log_thinking_work(tick);
    }
    if (world->plan_queue) settle_queue(world, workspace);
    search_log_end_tick(tick);
}

/* ---- Reloading and freeing ---- */

/* A job points into its brain, so a job for the new brain repeats the search so far. */
static void repeat_search(thk_world *world, thk_workspace *workspace, const Waiter *waiter) {
    Tick *tick = &workspace->tick;
    Search *search = waiter->search;
    Searches *searches = &world->plan_queue->searches;
    enter_waiter(world, workspace, waiter);
    PlanJob *job = search_begin_job(tick, search);
    bool is_same = job_repeat(job, search->job, tick, waiter_lane(waiter));
    searches_drop_job(world, searches, search);
    scratch_reset(tick->temporaries);
    if (is_same && searches_keep_job(world, searches, search, job))
        tick->planning->spare_job = NULL;
    else search->status = SEARCH_IS_LONG;
}

void planning_follow_edit(thk_workspace *workspace, const BrainEdit *edit) {
    thk_world *world = workspace->world;
    struct PlanQueue *queue = world->plan_queue;
    if (!queue) return;
    for (size_t i = 0; i < queue->waiters.count; i++) {
        Waiter *waiter = &queue->waiters.items[i];
        if (waiter->search && !search_node_after(waiter->search, edit)) lose_search(waiter);
        waiter->instance = node_instance(edit->node_ids[instance_node(waiter->instance)],
                                         instance_address(waiter->instance));
    }
    searches_follow_edit(world, &queue->searches, edit);
    remove_finished_waiters(world, workspace);
    searches_tidy(world, &queue->searches);
    queue->turn++;
    for (size_t i = 0; i < queue->waiters.count; i++) {
        Search *search = queue->waiters.items[i].search;
        if (!search || !search->job || search->last_turn == queue->turn) continue;
        search->last_turn = queue->turn;
        repeat_search(world, workspace, &queue->waiters.items[i]);
    }
}

void planning_free_world(thk_world *world) {
    Searches *searches = world->plan_queue ? &world->plan_queue->searches : NULL;
    for (size_t i = 0; searches && i < searches->unfinished.count; i++)
        searches_drop_job(world, searches, searches->unfinished.items[i]);
}

void planning_free_workspace(thk_workspace *workspace) {
    first_tries_free(&workspace->tick);
    search_log_free(workspace->tick.planning->search_log);
    job_destroy(workspace->tick.planning->spare_job);
    if (workspace->tick.planning->spare_facts) facts_free(workspace->tick.planning->spare_facts);
    free(workspace->tick.planning->spare_facts);
}

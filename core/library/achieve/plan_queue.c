/* Divides a tick's planning among the agents. It counts work and not time, so every machine makes
 * the same decisions.
 *
 * 1. An agent first searches while it thinks. Its share of the tick depends only on the number of
 * agents that can plan.
 * 2. If that share is not enough, the agent joins the world's queue. There it gets one short try,
 * so a quick search never waits behind slow ones. An agent skips this try if its last search was
 * long and found no plan.
 * 3. The searches that are left are slow. A few of them at a time share the rest of the tick
 * equally.
 *
 * The queue is served in rounds. The agents that join in one tick from one `achieve` are a group,
 * and each round has one agent of every group. So a crowd delays the others no more than one agent
 * does. */
#include "library/achieve/plan_queue.h"

#include "eval/filter_cache.h"
#include "library/achieve/logged_results.h"
#include "library/achieve/plan_queue_state.h"
#include "search/tuning.h"
#include "state/wake.h"

static void drop_job(thk_world *world, Waiter *waiter) {
    job_destroy(waiter->job);
    waiter->job = NULL;
    count_job(world, waiter);
}

static bool has_failed(const Plan *plan) {
    return plan->outcome != SEARCH_RUNNING && plan->outcome != SEARCH_FOUND;
}

/* Searches with the agent's share of the tick. False if it did not search. */
static bool try_while_thinking(Tick *tick, const Node *node, unsigned lane, SearchTurn *turn) {
    if (search_log_is_replaying(tick)) {
        StreamReader content;
        return search_log_take(tick, LOG_TRY, node, lane, &content) &&
               read_turn(tick, LOG_TRY, node, lane, &content, turn);
    }
    uint64_t share = TICK_BUDGET / tick->world->planner_count;
    if (share < LEAST_SHARE) return false;
    /* An entity that the agent has just released stays claimed until the tick settles, so a search
     * now would miss it. */
    if (has_lane(tick->output.has_released, lane)) {
        search_log_add(tick, LOG_TRY, node, lane, true);
        return false;
    }
    PlanJob *job = spare_job(tick);
    achieve_start_job(tick, node, lane, job, false);
    *turn = (SearchTurn){*job_run(job, tick, lane, share < SHORT_TRY ? share : SHORT_TRY, false)};
    uint64_t work = job_progress(job).work + WORK_PER_TRY;
    search_log_add_thinking_work(tick, work);
    if (has_failed(&turn->plan)) turn->fingerprints = achieve_fingerprint_world(tick, node, lane);
    log_turn(tick, LOG_TRY, node, lane, turn);
    return true;
}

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
    planning_create_queue(world);
    int64_t serial = *achieve_queue_serial(tick, node, lane) = ++world->plan_queue->last_serial;
    PUSH_ON(&world->heap, world->plan_queue->waiters,
            (Waiter){node_instance(node->id, lane_address(tick->cursor.block, lane)),
                     tick->cursor.block->tree, serial,
                     achieve_has_flag(tick, node, ACHIEVE_WAS_EXPENSIVE, lane)});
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

/* Enters the waiter's block, and returns its node. Returns NULL if the agent no longer waits. */
static const Node *enter_waiter(thk_world *world, thk_workspace *workspace, const Waiter *waiter) {
    Block *block = address_block(&world->blocks, instance_address(waiter->instance));
    if (!block || block->tree != waiter->tree) return NULL;
    const Tick *tick = tick_enter_block(workspace, block);
    const Node *node = world->brain->nodes.items[instance_node(waiter->instance)];
    unsigned lane = address_lane(instance_address(waiter->instance));
    return is_queued(tick, node, lane) && *achieve_queue_serial(tick, node, lane) == waiter->serial
               ? node
               : NULL;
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

/* Runs the waiter's search for about `work`, and applies the result. Returns the work that was
 * used. */
static uint64_t run_waiter(thk_world *world, thk_workspace *workspace, Waiter *waiter,
                           uint64_t work, bool is_slow) {
    Tick *tick = &workspace->tick;
    const Node *node = enter_waiter(world, workspace, waiter);
    unsigned lane = address_lane(instance_address(waiter->instance));
    PlanJob *job = waiter->job ? waiter->job : spare_job(tick);
    if (!waiter->job && is_slow) waiter->fingerprints = achieve_fingerprint_world(tick, node, lane);
    if (!waiter->job) achieve_start_job(tick, node, lane, job, is_slow);
    uint64_t before = job_progress(job).work;
    SearchTurn turn = {*job_run(job, tick, lane, work, is_slow)};
    waiter->has_tried = true;
    if (has_failed(&turn.plan)) {
        turn.fingerprints =
            is_slow ? waiter->fingerprints : achieve_fingerprint_world(tick, node, lane);
        turn.was_long = job_progress(job).work > SHORT_TRY / 8;
    }
    log_turn(tick, LOG_QUEUE, node, lane, &turn);
    apply_queued_turn(world, tick, node, lane, &turn);
    if (turn.plan.outcome == SEARCH_RUNNING && is_slow && !waiter->job) {
        waiter->job = job;
        tick->planning->spare_job = NULL;
    }
    count_job(world, waiter);
    scratch_reset(tick->temporaries);
    uint64_t taken = job_progress(job).work - before + WORK_PER_TRY;
    world->planning_work += taken;
    return taken;
}

/* Removes the agents that no longer wait. Returns the number of slow searches that are left. */
static size_t remove_finished_waiters(thk_world *world, thk_workspace *workspace) {
    Waiter *waiters = world->plan_queue->waiters.items;
    size_t kept = 0, slow = 0;
    for (size_t i = 0; i < world->plan_queue->waiters.count; i++) {
        if (!enter_waiter(world, workspace, &waiters[i])) {
            drop_job(world, &waiters[i]);
            continue;
        }
        slow += waiters[i].has_tried;
        waiters[kept++] = waiters[i];
    }
    world->plan_queue->waiters.count = kept;
    if (!kept) FREE_ON(&world->heap, world->plan_queue->waiters);
    return slow;
}

static int by_serial(const Waiter *a, const Waiter *b) {
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static int by_node(const void *left, const void *right) {
    const Waiter *a = left, *b = right;
    uint32_t first = instance_node(a->instance), second = instance_node(b->instance);
    return first == second ? by_serial(a, b) : first < second ? -1 : 1;
}

static int by_round(const void *left, const void *right) {
    const Waiter *a = left, *b = right;
    return a->round == b->round ? by_serial(a, b) : a->round < b->round ? -1 : 1;
}

/* Sorts the new waiters into the queue. A new group begins in the round after the current one, so
 * every round ends. */
static void assign_rounds(Waiter *waiters, size_t count, Arena *arena) {
    size_t placed = count, front = 0;
    while (placed && !waiters[placed - 1].round) placed--;
    size_t fresh = count - placed;
    if (!fresh) return;
    while (front + 1 < placed && waiters[front].job) front++;
    Waiter *newcomers =
        memcpy(TAKE_ARRAY(arena, Waiter, fresh), &waiters[placed], fresh * sizeof *waiters);
    qsort(newcomers, fresh, sizeof *newcomers, by_node);
    for (size_t i = 0; i < fresh; i++) {
        bool follows =
            i && instance_node(newcomers[i - 1].instance) == instance_node(newcomers[i].instance);
        newcomers[i].round = 1 + (follows ? newcomers[i - 1].round : waiters[front].round);
    }
    qsort(newcomers, fresh, sizeof *newcomers, by_round);
    while (fresh) {
        bool is_later = placed && by_round(&waiters[placed - 1], &newcomers[fresh - 1]) > 0;
        waiters[--count] = is_later ? waiters[--placed] : newcomers[--fresh];
    }
}

/* Searches that are under way run first, even if other waiters are now ahead of them. */
static void run_slow_searches(thk_world *world, thk_workspace *workspace, uint64_t spent) {
    size_t slow = remove_finished_waiters(world, workspace), under_way = 0;
    if (spent >= TICK_BUDGET || !slow) return;
    uint64_t share = (TICK_BUDGET - spent) / (slow < MOST_SLOW_JOBS ? slow : MOST_SLOW_JOBS);
    for (int has_job = 1; share && has_job >= 0; has_job--) {
        for (size_t i = 0; i < world->plan_queue->waiters.count && under_way < MOST_SLOW_JOBS &&
                           spent < TICK_BUDGET;
             i++) {
            Waiter *waiter = &world->plan_queue->waiters.items[i];
            if (!waiter->has_tried || (waiter->job != NULL) != has_job) continue;
            spent += run_waiter(world, workspace, waiter, share, true);
            under_way += enter_waiter(world, workspace, waiter) != NULL;
        }
    }
}

static void run_queue(thk_world *world, thk_workspace *workspace, bool has_slow) {
    Waiter *waiters = world->plan_queue->waiters.items;
    uint64_t thinking_work = search_log_thinking_work(&workspace->tick),
             spent = thinking_work < TICK_BUDGET / 2 ? thinking_work : TICK_BUDGET / 2;
    uint64_t for_tries = has_slow ? (TICK_BUDGET + spent) / 2 : TICK_BUDGET;
    for (size_t i = 0; i < world->plan_queue->waiters.count && spent < for_tries; i++) {
        if (!waiters[i].has_tried)
            spent += run_waiter(world, workspace, &waiters[i], SHORT_TRY, false);
    }
    run_slow_searches(world, workspace, spent);
}

/* Drops the searches that are under way, and gives the waiting agents what the log has for them. */
static void replay_queue(thk_world *world, thk_workspace *workspace) {
    for (size_t i = 0; i < world->plan_queue->waiters.count; i++)
        drop_job(world, &world->plan_queue->waiters.items[i]);
    Tick *tick = &workspace->tick;
    unsigned lane = 0;
    StreamReader content;
    for (const Node *node; (node = search_log_take_queued(workspace, &lane, &content));) {
        SearchTurn turn;
        if (is_queued(tick, node, lane) && read_turn(tick, LOG_QUEUE, node, lane, &content, &turn))
            apply_queued_turn(world, tick, node, lane, &turn);
        scratch_reset(tick->temporaries);
    }
}

void planning_settle(thk_world *world, thk_workspace *workspace) {
    Tick *tick = &workspace->tick;
    if (tick->planning->work) world->planning_work += search_log_thinking_work(tick);
    if (world->plan_queue && world->plan_queue->waiters.count) {
        filter_cache_clear(tick);
        bool has_slow = remove_finished_waiters(world, workspace);
        assign_rounds(world->plan_queue->waiters.items, world->plan_queue->waiters.count,
                      tick->temporaries);
        if (search_log_is_replaying(tick)) replay_queue(world, workspace);
        else run_queue(world, workspace, has_slow);
        remove_finished_waiters(world, workspace);
    }
    search_log_end_tick(tick);
}

/* A job points into its brain, so a job for the new brain repeats the search so far. */
static void repeat_search(thk_world *world, thk_workspace *workspace, Waiter *waiter) {
    Tick *tick = &workspace->tick;
    const Node *node = enter_waiter(world, workspace, waiter);
    unsigned lane = address_lane(instance_address(waiter->instance));
    PlanJob *job = spare_job(tick);
    achieve_start_job(tick, node, lane, job, true);
    bool is_same = job_repeat(job, waiter->job, tick, lane);
    drop_job(world, waiter);
    scratch_reset(tick->temporaries);
    if (!is_same) return;
    waiter->job = job;
    tick->planning->spare_job = NULL;
    count_job(world, waiter);
}

void planning_follow_edit(thk_workspace *workspace, const BrainEdit *edit) {
    thk_world *world = workspace->world;
    if (!world->plan_queue) return;
    for (size_t i = 0; i < world->plan_queue->waiters.count; i++) {
        Waiter *waiter = &world->plan_queue->waiters.items[i];
        uint32_t node = edit->node_ids[instance_node(waiter->instance)];
        waiter->instance = node_instance(node, instance_address(waiter->instance));
        waiter->tree = node ? edit->trees[waiter->tree->index].to : NULL;
    }
    remove_finished_waiters(world, workspace);
    for (size_t i = 0; i < world->plan_queue->waiters.count; i++) {
        if (world->plan_queue->waiters.items[i].job)
            repeat_search(world, workspace, &world->plan_queue->waiters.items[i]);
    }
}

void planning_free_world(thk_world *world) {
    for (size_t i = 0; world->plan_queue && i < world->plan_queue->waiters.count; i++)
        drop_job(world, &world->plan_queue->waiters.items[i]);
}

void planning_free_workspace(thk_workspace *workspace) {
    search_log_free(workspace->tick.planning->search_log);
    job_destroy(workspace->tick.planning->spare_job);
    if (workspace->tick.planning->spare_facts) facts_free(workspace->tick.planning->spare_facts);
    free(workspace->tick.planning->spare_facts);
}

/* Shares a tick's planning among the agents, by counted work and so the same way on every machine.
 *
 * An agent first tries while it thinks, with a share that depends only on how many could want one.
 * If that isn't enough it joins the world's line. There each gets one short try, in order of
 * arrival, so that a quick search never waits behind slow ones. A few of the slow ones at a time
 * share what is left, equally. */
#include "plan/budget.h"

#include "plan/achieve.h"

enum { LEAST_SHARE = 1000, SHORT_TRY = 150000, MOST_SLOW_JOBS = 8, WORK_PER_TRY = 300 };

typedef struct {
    Holder holder;
    const Tree *tree;
    int64_t serial;
    bool has_tried;
    Job *job; /* if it is a slow one that is under way */
} Waiter;

struct PlanningLine {
    VECTOR(Waiter) waiters;
    int64_t last_serial;
};

static Job *spare_job(Tick *tick) {
    if (!tick->spare_job) tick->spare_job = job_create();
    return tick->spare_job;
}

void achieve_seek(Tick *tick, const Node *node, unsigned lane) {
    uint64_t share = TICK_BUDGET / tick->world->blocks.planners;
    /* What it has just let go of is still held, and would not be among its candidates. */
    if (share >= LEAST_SHARE && !has_lane(tick->has_released, lane)) {
        Job *job = spare_job(tick);
        achieve_start_job(tick, node, lane, job);
        const Plan *plan = job_run(job, tick, lane, share < SHORT_TRY ? share : SHORT_TRY, false);
        tick->planning_work += job_progress(job).work + WORK_PER_TRY;
        if (plan->outcome != SEARCH_RUNNING) {
            if (plan->outcome != SEARCH_FOUND) achieve_note_world(tick, node, lane);
            achieve_adopt(tick, node, lane, plan);
            if (!achieve_has(tick, node, ACHIEVE_ASKS, lane)) return;
        }
    }
    achieve_note(tick, node, ACHIEVE_ASKS, lane, true);
    node_ask(tick, node, lane_bit(lane));
}

void achieve_settle(Tick *tick, const Node *node, unsigned lane) {
    if (!achieve_has(tick, node, ACHIEVE_ASKS, lane)) return;
    if (achieve_has(tick, node, ACHIEVE_HAS_PLAN, lane)) achieve_claim(tick, node, lane);
    if (achieve_has(tick, node, ACHIEVE_HAS_PLAN, lane)) return;
    thk_world *world = tick->world;
    if (!world->line) world->line = memory_zeroed(sizeof *world->line);
    int64_t serial = node_cells(tick, node, CELL_SERIAL)[lane].i = ++world->line->last_serial;
    PUSH(world->line->waiters, (Waiter){holder_of(node->id, tick->block->index * LANE_COUNT + lane),
                                        tick->block->tree, serial});
    achieve_note(tick, node, ACHIEVE_ASKS, lane, false);
    achieve_note(tick, node, ACHIEVE_WAITS, lane, true);
}

/* Enters its block. NULL if it has stopped waiting. */
static const Node *visit(thk_world *world, thk_workspace *workspace, const Waiter *waiter) {
    Block *block = seat_block(&world->blocks, holder_seat(waiter->holder));
    if (!block || block->tree != waiter->tree) return NULL;
    const Tick *tick = tick_enter_block(workspace, block);
    const Node *node = world->brain->nodes.items[holder_node(waiter->holder)];
    unsigned lane = seat_lane(holder_seat(waiter->holder));
    return achieve_has(tick, node, ACHIEVE_WAITS, lane) &&
                   node_cells(tick, node, CELL_SERIAL)[lane].i == waiter->serial
               ? node
               : NULL;
}

/* Returns the work that it took. */
static uint64_t serve(thk_world *world, thk_workspace *workspace, Waiter *waiter, uint64_t work,
                      bool is_slow) {
    Tick *tick = &workspace->tick;
    const Node *node = visit(world, workspace, waiter);
    unsigned lane = seat_lane(holder_seat(waiter->holder));
    Job *job = waiter->job ? waiter->job : spare_job(tick);
    if (!waiter->job && is_slow) achieve_note_world(tick, node, lane);
    if (!waiter->job) achieve_start_job(tick, node, lane, job);
    uint64_t before = job_progress(job).work;
    const Plan *plan = job_run(job, tick, lane, work, is_slow);
    waiter->has_tried = true;
    if (plan->outcome != SEARCH_RUNNING) {
        achieve_note(tick, node, ACHIEVE_WAITS, lane, false);
        if (plan->outcome != SEARCH_FOUND && !is_slow) achieve_note_world(tick, node, lane);
        achieve_adopt(tick, node, lane, plan);
        if (achieve_has(tick, node, ACHIEVE_ASKS, lane)) achieve_claim(tick, node, lane);
    } else if (is_slow && !waiter->job) {
        waiter->job = job;
        tick->spare_job = NULL;
    }
    scratch_reset(tick->temporaries);
    return job_progress(job).work - before + WORK_PER_TRY;
}

/* Returns how many of those that are left are slow. */
static size_t drop_departed(thk_world *world, thk_workspace *workspace) {
    Waiter *waiters = world->line->waiters.items;
    size_t kept = 0, slow = 0;
    for (size_t i = 0; i < world->line->waiters.count; i++) {
        if (!visit(world, workspace, &waiters[i])) {
            job_destroy(waiters[i].job);
            continue;
        }
        slow += waiters[i].has_tried;
        waiters[kept++] = waiters[i];
    }
    world->line->waiters.count = kept;
    return slow;
}

void planning_settle(thk_world *world, thk_workspace *workspace) {
    Waiter *waiters = world->line->waiters.items;
    if (!world->line->waiters.count) return;
    uint64_t thought = workspace->tick.planning_work,
             spent = thought < TICK_BUDGET / 2 ? thought : TICK_BUDGET / 2;
    uint64_t for_tries = drop_departed(world, workspace) ? (TICK_BUDGET + spent) / 2 : TICK_BUDGET;
    for (size_t i = 0; i < world->line->waiters.count && spent < for_tries; i++) {
        if (!waiters[i].has_tried) spent += serve(world, workspace, &waiters[i], SHORT_TRY, false);
    }
    size_t slow = drop_departed(world, workspace);
    uint64_t share = spent < TICK_BUDGET && slow
                         ? (TICK_BUDGET - spent) / (slow < MOST_SLOW_JOBS ? slow : MOST_SLOW_JOBS)
                         : 0;
    for (size_t i = 0, under_way = 0; share && i < world->line->waiters.count &&
                                      under_way < MOST_SLOW_JOBS && spent < TICK_BUDGET;
         i++) {
        if (!waiters[i].has_tried) continue;
        spent += serve(world, workspace, &waiters[i], share, true);
        under_way += visit(world, workspace, &waiters[i]) != NULL;
    }
    drop_departed(world, workspace);
}

void planning_free_world(thk_world *world) {
    for (size_t i = 0; world->line && i < world->line->waiters.count; i++)
        job_destroy(world->line->waiters.items[i].job);
    if (world->line) free(world->line->waiters.items);
    free(world->line);
}

void planning_free_workspace(thk_workspace *workspace) {
    job_destroy(workspace->tick.spare_job);
    if (workspace->tick.spare_facts) facts_free(workspace->tick.spare_facts);
    free(workspace->tick.spare_facts);
}

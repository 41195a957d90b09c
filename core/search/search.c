/* A* that evaluates a state only when it reaches the front of the queue. Until then the state ranks
 * by what is left of its parent's landmarks. */
#include "search/frontier.h"
#include "search/landmarks.h"
#include "search/stubborn.h"
#include "search/tuning.h"

#include <math.h>

enum { DEFAULT_BUDGET = 200000000, DEFAULT_MEMORY = 256 << 20 };

#define MOST_MEMORY (UINT64_C(32) << 30) /* offsets in a store have 32 bits */

struct PlanSearch {
    StateView view;
    Frontier frontier;
    Landmarks landmarks;
    StubbornSet stubborn;
    Arena arena; /* for what is sized by the task, and for the result */
};

SearchOptions search_options_default(void) {
    return (SearchOptions){.budget = DEFAULT_BUDGET, .memory = DEFAULT_MEMORY};
}

PlanSearch *search_create(void) { return memory_zeroed(sizeof(PlanSearch)); }

/* Each store has a fixed share, so their sum is bounded whatever earlier searches grew. */
static void share_memory(PlanSearch *search, size_t bytes) {
    size_t eighth = (bytes < MOST_MEMORY ? bytes : MOST_MEMORY) / 8;
    store_reset(&search->frontier.nodes, 3 * eighth);
    store_reset(&search->landmarks.store, 3 * eighth);
    store_reset(&search->frontier.table, eighth);
    store_reset(&search->frontier.open, eighth);
}

void search_destroy(PlanSearch *search) {
    if (!search) return;
    share_memory(search, 0);
    scratch_free(&search->arena);
    free(search);
}

size_t search_bytes(const PlanSearch *search) {
    const Frontier *frontier = &search->frontier;
    return frontier->nodes.capacity + frontier->table.capacity + frontier->open.capacity +
           search->landmarks.store.capacity;
}

static double rank_of(const PlanSearch *search, const StateNode *node) {
    if (!search->view.options.fast) return node->cost + node->estimate;
    int long_runs = node->free_run / LONG_FREE_RUN;
    double weight = search->view.options.greedy ? GREEDY_WEIGHT : FAST_WEIGHT;
    return (node->cost + node->estimate * weight) * (1 + long_runs);
}

static void enqueue(PlanSearch *search, uint32_t index) {
    StateNode *node = frontier_node(&search->frontier, index);
    node->is_open = true;
    frontier_push(&search->frontier, index, rank_of(search, node),
                  node->free_run < LONG_FREE_RUN ? node->estimate : INFINITY);
}

static bool reserve(PlanSearch *search, uint32_t count) {
    if (frontier_reserve(&search->frontier, count)) return true;
    search->view.result.outcome = SEARCH_BUDGET;
    return false;
}

void search_start(PlanSearch *search, const SearchSpace *space, const Cell *start,
                  const SearchOptions *options) {
    StateView *view = &search->view;
    *view = (StateView){.space = space, .options = *options, .result.work = space->work};
    scratch_reset(&search->arena);
    share_memory(search, options->memory);
    if (!space->is_complete) view->result.outcome = SEARCH_BUDGET;
    else if (space->negative) view_fail(view, FAULT_COST, space->negative);
    else view_start(view, &search->arena, start);
    frontier_start(&search->frontier, space->stored_words);
    if (view->result.outcome != SEARCH_RUNNING || !reserve(search, 1)) return;
    landmarks_start(&search->landmarks, view, &search->arena);
    stubborn_start(&search->stubborn, view, &search->arena);
    view->result.work += space->size;
    memcpy(frontier_draft(&search->frontier), view->words, space->stored_words * sizeof(uint64_t));
    uint32_t root = frontier_intern(&search->frontier);
    frontier_node(&search->frontier, root)->cost = 0;
    enqueue(search, root);
}

static void report_plan(PlanSearch *search, const StateNode *last, uint32_t goal) {
    const SearchSpace *space = search->view.space;
    SearchResult *result = &search->view.result;
    const StateNode *node = last;
    for (; node->parent != NOT_STORED; node = frontier_node(&search->frontier, node->parent))
        result->step_count++;
    SearchStep *steps = TAKE_ARRAY(&search->arena, SearchStep, result->step_count);
    node = last;
    for (uint32_t i = result->step_count; i-- > 0;) {
        const GroundAction *action = space->ops.items[node->op].action;
        steps[i] = (SearchStep){(uint32_t)(action - space->task.actions), node->step_cost};
        node = frontier_node(&search->frontier, node->parent);
    }
    for (uint32_t i = 0; i < result->step_count; i++) result->cost += steps[i].cost;
    result->outcome = SEARCH_FOUND;
    result->steps = steps;
    result->goal = goal;
    result->is_optimal =
        !search->view.options.fast || cost_rank(result->cost) <= cost_rank(result->lower_bound);
    if (result->is_optimal) result->lower_bound = result->cost;
}

/* Whether the search ends at the current state. */
static bool check_goal(PlanSearch *search, const StateNode *node) {
    StateView *view = &search->view;
    for (uint32_t i = 0; i < view->space->task.goal_count; i++) {
        const GroundOperator *goal = &view->space->ops.items[i];
        view->result.work += goal->need_count;
        if (!view_allows(view, goal)) continue;
        if (view_check_needs(view, goal)) report_plan(search, node, i);
        return true;
    }
    return false;
}

/* Gives the current state its landmarks. False if it is not to be expanded now. */
static bool evaluate(PlanSearch *search, uint32_t index) {
    StateNode *node = frontier_node(&search->frontier, index);
    Landmarks *landmarks = &search->landmarks;
    if (node->landmarks != NOT_STORED) {
        landmarks_load(landmarks, node->landmarks, NOT_STORED);
        return true;
    }
    bool is_root = node->parent == NOT_STORED;
    landmarks_load(landmarks,
                   is_root ? NOT_STORED : frontier_node(&search->frontier, node->parent)->landmarks,
                   node->op);
    if (!landmarks_complete(landmarks, &node->landmarks)) {
        search->view.result.outcome = SEARCH_BUDGET;
        return false;
    }
    if (landmarks->total > node->estimate) node->estimate = landmarks->total;
    if (node->estimate == INFINITY) return false;
    if (!frontier_has_better(&search->frontier, rank_of(search, node))) return true;
    enqueue(search, index); /* into the room that it has just left */
    return false;
}

static void try_step(PlanSearch *search, uint32_t from, uint32_t op) {
    StateView *view = &search->view;
    Frontier *frontier = &search->frontier;
    double step_cost = 0;
    if (!view_step(view, &view->space->ops.items[op], frontier_draft(frontier), &step_cost)) return;
    view->result.work += WORK_PER_NODE;
    uint32_t index = frontier_intern(frontier);
    const StateNode *parent = frontier_node(frontier, from);
    StateNode *node = frontier_node(frontier, index);
    double cost = parent->cost + step_cost;
    if (cost_rank(cost) >= cost_rank(node->cost) || node->estimate == INFINITY) return;
    if (view->options.fast && node->cost < INFINITY && !node->is_open) return;
    node->cost = cost;
    node->step_cost = step_cost;
    node->parent = from;
    node->op = op;
    node->free_run = step_cost > 0 ? 0 : parent->free_run + (parent->free_run < UINT16_MAX);
    double inherited = landmarks_after(&search->landmarks, op);
    if (inherited > node->estimate) node->estimate = inherited;
    enqueue(search, index);
}

static void expand(PlanSearch *search, uint32_t index) {
    SearchResult *result = &search->view.result;
    const StateNode *node = frontier_node(&search->frontier, index);
    double bound = node->cost + node->estimate;
    bool is_bound = !search->view.options.fast || node->parent == NOT_STORED;
    if (is_bound && bound > result->lower_bound) result->lower_bound = bound;
    result->expanded++;
    uint32_t count = stubborn_choose(&search->stubborn);
    if (!reserve(search, count)) return;
    for (uint32_t i = 0; i < count && result->outcome == SEARCH_RUNNING; i++)
        try_step(search, index, search->stubborn.steps[i]);
}

static void visit_next(PlanSearch *search) {
    StateView *view = &search->view;
    uint32_t index = frontier_pop(&search->frontier);
    if (index == NOT_STORED) {
        view->result.outcome = SEARCH_NONE;
        view_load(view, frontier_node(&search->frontier, 0)->words);
        view_explain(view, &search->arena);
        return;
    }
    view->result.work += WORK_PER_NODE;
    StateNode *node = frontier_node(&search->frontier, index);
    if (!node->is_open) return;
    node->is_open = false;
    view_load(view, node->words);
    if (!check_goal(search, node) && evaluate(search, index)) expand(search, index);
}

const SearchResult *search_run(PlanSearch *search, uint64_t work) {
    SearchResult *result = &search->view.result;
    static const uint64_t no_work = 0;
    const uint64_t *compute_work =
        search->view.options.compute_work ? search->view.options.compute_work : &no_work;
    for (uint64_t before = result->work + *compute_work;
         result->outcome == SEARCH_RUNNING && result->work + *compute_work - before < work;) {
        if (result->work > search->view.options.budget) result->outcome = SEARCH_BUDGET;
        else visit_next(search);
    }
    return result;
}

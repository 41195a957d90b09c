/* See a_star.h. */
#include "search/a_star.h"

#include "search/open_list.h"
#include "search/tuning.h"

#include <math.h>

static uint64_t rank_of(const AStar *search, const StateNode *node) {
    if (!search->is_weighted) return cost_rank(node->cost + node->estimate);
    int long_runs = node->free_run / LONG_FREE_RUN;
    return cost_rank((node->cost + node->estimate * ESTIMATE_WEIGHT) * (1 + long_runs));
}

static bool may_improve(const AStar *search, const StateNode *node) {
    return node->estimate < INFINITY && node->cost + node->estimate <= search->best->cutoff;
}

static void enqueue(AStar *search, uint32_t index) {
    StateNode *node = frontier_node(search->frontier, index);
    node->is_open = true;
    uint64_t tie = cost_rank(node->free_run < LONG_FREE_RUN ? node->estimate : INFINITY) >> 19;
    open_push(search->open, rank_of(search, node), (uint32_t)tie, index);
}

static bool reserve(AStar *search, uint32_t count) {
    return frontier_reserve(search->frontier, count) &&
           store_reserve(search->open, count * sizeof(OpenEntry));
}

bool a_star_start(AStar *search, Arena *arena) {
    StateView *view = search->view;
    frontier_start(search->frontier, view->space->stored_words);
    if (!reserve(search, 1)) return false;
    landmarks_start(&search->landmarks, view, arena);
    stubborn_start(&search->stubborn, view, arena);
    view->result.work += view->space->size;
    enqueue(search, frontier_add_root(search->frontier, view->start));
    return true;
}

/* Gives the current state its landmarks. Returns false if the memory or the budget has run out. */
static bool evaluate(AStar *search, StateNode *node) {
    Landmarks *landmarks = &search->landmarks;
    bool is_root = node->parent == NOT_STORED;
    landmarks_load(landmarks,
                   is_root ? NOT_STORED : frontier_node(search->frontier, node->parent)->landmarks,
                   node->op);
    if (!landmarks_complete(landmarks, &node->landmarks)) return false;
    if (landmarks->total > node->estimate) node->estimate = landmarks->total;
    return true;
}

static void try_step(AStar *search, uint32_t from, uint32_t op) {
    StateView *view = search->view;
    Frontier *frontier = search->frontier;
    double step_cost = 0;
    if (!view_step(view, &view->space->ops.items[op], frontier_draft(frontier), &step_cost)) return;
    view->result.work += WORK_PER_NODE;
    uint32_t index = frontier_intern(frontier);
    const StateNode *parent = frontier_node(frontier, from);
    StateNode *node = frontier_node(frontier, index);
    if (cost_rank(parent->cost + step_cost) >= cost_rank(node->cost) || node->estimate == INFINITY)
        return;
    if (search->is_weighted && node->cost < INFINITY && !node->is_open) return;
    frontier_set_path(frontier, node, from, op, step_cost);
    node->free_run = step_cost > 0 ? 0 : parent->free_run + (parent->free_run < UINT16_MAX);
    double inherited = landmarks_after(&search->landmarks, op);
    if (inherited > node->estimate) node->estimate = inherited;
    if (may_improve(search, node)) enqueue(search, index);
}

static bool expand(AStar *search, uint32_t index) {
    SearchResult *result = &search->view->result;
    const StateNode *node = frontier_node(search->frontier, index);
    double bound = node->cost + node->estimate;
    bool is_bound = !search->is_weighted || node->parent == NOT_STORED;
    if (is_bound && bound > result->lower_bound) result->lower_bound = bound;
    result->expanded++;
    uint32_t count = stubborn_choose(&search->stubborn);
    if (!reserve(search, count)) return false;
    for (uint32_t i = 0; i < count && result->outcome == SEARCH_RUNNING; i++)
        try_step(search, index, search->stubborn.steps[i]);
    return true;
}

bool a_star_visit_next(AStar *search) {
    StateView *view = search->view;
    uint64_t rank = open_first_rank(search->open);
    /* Another method may have lowered the cutoff since the open states were added. */
    if (!search->open->used || (!search->is_weighted && rank > cost_rank(search->best->cutoff))) {
        /* A weighted search does not go back to a state when it finds a cheaper way there. */
        search->best->is_proved = !search->is_weighted || search->best->cost == INFINITY;
        return false;
    }
    view->result.work += WORK_PER_NODE;
    uint32_t index = open_pop(search->open);
    StateNode *node = frontier_node(search->frontier, index);
    /* A state gets a new entry whenever its rank changes. */
    if (!node->is_open || rank != rank_of(search, node)) return true;
    node->is_open = false;
    view_load(view, node->words);
    uint32_t goal = view_check_goals(view);
    if (goal != NO_GOAL) {
        search->best->is_proved =
            best_plan_offer_path(search->best, search->frontier, node, goal) &&
            !search->is_weighted;
        return false;
    }
    if (node->landmarks != NOT_STORED) {
        landmarks_load(&search->landmarks, node->landmarks, NOT_STORED);
        return expand(search, index);
    }
    if (!evaluate(search, node)) return false;
    if (!may_improve(search, node)) return true;
    if (open_first_rank(search->open) >= rank_of(search, node)) return expand(search, index);
    enqueue(search, index); /* into the room that it has just left */
    return true;
}

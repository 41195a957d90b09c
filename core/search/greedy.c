/* See greedy.h. */
#include "search/greedy.h"

#include "search/sequencing.h"
#include "search/tuning.h"

#include <math.h>

/* A rank by novelty has the novelty in its two highest bits, and then this one. */
#define NOT_PREFERRED (UINT64_C(1) << 61)

/* Where the children of a state go in the open lists. */
typedef struct {
    uint64_t by_estimate, by_novelty;
} Ranks;

static bool reserve(GreedySearch *search, size_t count) {
    bool fits = frontier_reserve(search->frontier, (uint32_t)count);
    for (int i = 0; i < GREEDY_LIST_COUNT; i++)
        fits &= store_reserve(&search->lists[i], count * sizeof(OpenEntry));
    return fits;
}

static void enqueue(GreedySearch *search, uint32_t index, Ranks ranks, bool is_preferred) {
    StateNode *node = frontier_node(search->frontier, index);
    uint32_t tie = (uint32_t)(cost_rank(node->cost) >> 19);
    node->is_open = true;
    open_push(&search->lists[LIST_ALL], ranks.by_estimate, tie, index);
    open_push(&search->lists[LIST_NOVEL], ranks.by_novelty | (is_preferred ? 0 : NOT_PREFERRED),
              tie, index);
    if (is_preferred) open_push(&search->lists[LIST_PREFERRED], ranks.by_estimate, tie, index);
}

bool greedy_start(GreedySearch *search, Arena *arena) {
    StateView *view = search->view;
    frontier_start(search->frontier, view->space->stored_words);
    if (!reserve(search, 1)) return false;
    view_load(view, view->start);
    relaxed_plan_start(&search->relaxed, view, arena);
    search->seen.true_conditions = TAKE_ARRAY(arena, uint32_t, view->space->conditions.count);
    search->steps = TAKE_ARRAY(arena, uint32_t, view->space->ops.count);
    memset(search->turns, 0, sizeof search->turns);
    search->least_estimate = NO_RELAXED_PLAN;
    search->visited = 0;
    enqueue(search, frontier_add_root(search->frontier, view->start), (Ranks){0}, true);
    return true;
}

/* Adds the state in frontier_draft as a child of `from`, unless it is known. Returns its node. */
static uint32_t add_child(GreedySearch *search, uint32_t from, SearchStep step, Ranks ranks,
                          bool is_preferred) {
    search->view->result.work += (uint64_t)2 * WORK_PER_NODE;
    uint32_t index = frontier_intern(search->frontier);
    StateNode *node = frontier_node(search->frontier, index);
    if (node->cost == INFINITY) {
        frontier_set_path(search->frontier, node, from, step.action, step.cost);
        enqueue(search, index, ranks, is_preferred);
    } else if (node->is_open && is_preferred) {
        open_push(&search->lists[LIST_PREFERRED], ranks.by_estimate, 0, index);
    }
    return index;
}

/* Follows the relaxed plan as far as it works. The state at the end is visited next. */
static void look_ahead(GreedySearch *search, uint32_t index, Ranks ranks) {
    StateView *view = search->view;
    BestPlan *best = search->best;
    RelaxedPlan *relaxed = &search->relaxed;
    relaxed_plan_sort(relaxed);
    best->draft.used = 0;
    draft_in_rounds(best, relaxed->steps, relaxed->step_count, relaxed->counts,
                    best->view->result.work + UNPAUSED_DRAFT);
    size_t count = step_count_of(&best->draft);
    if (count < 2 || !reserve(search, count)) return;
    view_move_to(view, frontier_node(search->frontier, index)->words);
    for (size_t i = 0; i < count; i++) {
        SearchStep step = ((const SearchStep *)best->draft.bytes)[i];
        view_advance(view, &view->space->ops.items[step.action], &step.cost);
        memcpy(frontier_draft(search->frontier), view->words,
               view->space->stored_words * sizeof(uint64_t));
        bool is_last = i == count - 1;
        index = add_child(search, index, step, is_last ? (Ranks){0} : ranks, is_last);
    }
}

static uint64_t count_unmet_goals(GreedySearch *search) {
    const GroundOperator *goal = &search->view->space->ops.items[search->relaxed.steps[0]];
    uint64_t count = 0;
    for (uint32_t i = 0; i < goal->need_count; i++) count += !search->view->truth[goal->needs[i]];
    search->view->result.work += goal->need_count;
    return count;
}

static Ranks rank_children(GreedySearch *search, const StateNode *node, uint32_t estimate) {
    uint64_t unmet = count_unmet_goals(search), novelty = NOVEL_CONDITION;
    if (++search->visited > STATES_BEFORE_NOVELTY)
        novelty = novelty_record(&search->seen, &search->view->space->ops.items[node->op],
                                 unmet << 32 | estimate);
    return (Ranks){estimate, novelty << 62 | unmet << 32 | estimate};
}

/* Returns false if the memory has run out. */
static bool expand(GreedySearch *search, uint32_t index, uint32_t estimate) {
    StateView *view = search->view;
    Ranks ranks = rank_children(search, frontier_node(search->frontier, index), estimate);
    uint32_t count = view_list_steps(view, search->steps);
    view->result.expanded++;
    if (!reserve(search, count)) return false;
    for (uint32_t i = 0; i < count && view->result.outcome == SEARCH_RUNNING; i++) {
        SearchStep step = {search->steps[i]};
        if (view_step(view, &view->space->ops.items[step.action], frontier_draft(search->frontier),
                      &step.cost))
            add_child(search, index, step, ranks, search->relaxed.counts[step.action] > 0);
    }
    if (estimate < search->least_estimate) {
        search->least_estimate = estimate;
        search->turns[LIST_PREFERRED] -= PREFERRED_BOOST;
        look_ahead(search, index, ranks);
    }
    return true;
}

/* NOT_STORED once all lists are empty. */
static uint32_t pop_next(GreedySearch *search) {
    int chosen = LIST_ALL;
    for (int i = 0; i < GREEDY_LIST_COUNT; i++) {
        if (search->lists[i].used && search->turns[i] < search->turns[chosen]) chosen = i;
    }
    uint32_t index = open_pop(&search->lists[chosen]);
    search->turns[chosen] += index != NOT_STORED && frontier_node(search->frontier, index)->is_open;
    return index;
}

bool greedy_visit_next(GreedySearch *search) {
    StateView *view = search->view;
    uint32_t index = pop_next(search);
    search->best->is_proved = index == NOT_STORED;
    if (index == NOT_STORED) return false;
    view->result.work += WORK_PER_NODE;
    StateNode *node = frontier_node(search->frontier, index);
    if (!node->is_open) return true;
    node->is_open = false;
    view_load(view, node->words);
    uint32_t goal = view_check_goals(view);
    if (goal != NO_GOAL) {
        if (best_plan_offer_path(search->best, search->frontier, node, goal))
            best_plan_shorten(search->best, view->result.work + MOST_SHORTENING_WORK);
        return false;
    }
    uint32_t estimate = relaxed_plan_find(&search->relaxed);
    return estimate == NO_RELAXED_PLAN || expand(search, index, estimate);
}

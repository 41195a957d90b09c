/* A search is a series of stages. Each stage runs one method for a share of the budget, and all
 * share the best plan so far. The search ends as soon as that plan is proved to be a cheapest one.
 */
#include "search/a_star.h"
#include "search/counting.h"
#include "search/greedy.h"
#include "search/method_memory.h"
#include "search/step_order.h"
#include "search/tuning.h"

#include <math.h>

enum { DEFAULT_BUDGET = 200000000, DEFAULT_MEMORY = 256 << 20 };

#define MOST_MEMORY (UINT64_C(32) << 30) /* offsets in a store have 32 bits */

typedef enum { METHOD_A_STAR, METHOD_WEIGHTED, METHOD_COUNTING, METHOD_GREEDY, METHOD_NONE } Method;

typedef enum { ALWAYS, WITH_PLAN, WITHOUT_PLAN } StageCondition;

typedef struct {
    Method method;
    StageCondition condition;
    unsigned percent;   /* of the work that is left */
    uint32_t most_work; /* 0 if the share is the only limit */
} Stage;

/* Most problems of a game end in the first stage, which first_stage_work may shorten. A* goes on
 * where its last stage ended. The other methods begin again. */
static const Stage optimal_stages[] = {{METHOD_A_STAR, ALWAYS, FIRST_STAGE_PERCENT},
                                       {METHOD_COUNTING, ALWAYS, 3, MOST_FIRST_COUNTING},
                                       {METHOD_GREEDY, WITHOUT_PLAN, 85},
                                       {METHOD_A_STAR, ALWAYS, 5},
                                       {METHOD_COUNTING, WITH_PLAN, 50},
                                       {METHOD_A_STAR, ALWAYS, 60},
                                       {METHOD_WEIGHTED, ALWAYS, 40},
                                       {METHOD_A_STAR, ALWAYS, 100},
                                       {METHOD_NONE}};
static const Stage fast_stages[] = {{METHOD_WEIGHTED, ALWAYS, FIRST_STAGE_PERCENT},
                                    {METHOD_COUNTING, WITHOUT_PLAN, 10, MOST_FIRST_COUNTING},
                                    {METHOD_GREEDY, WITHOUT_PLAN, 90},
                                    {METHOD_WEIGHTED, WITHOUT_PLAN, 100},
                                    {METHOD_NONE}};
/* In the short try before counting, a weight would gain no time and give worse plans. */
static const Stage fast_counting_stages[] = {
    {METHOD_A_STAR, ALWAYS, FIRST_STAGE_PERCENT},
    {METHOD_COUNTING, WITHOUT_PLAN, 10, MOST_FIRST_COUNTING},
    {METHOD_GREEDY, WITHOUT_PLAN, 90},
    {METHOD_WEIGHTED, WITHOUT_PLAN, 100},
    {METHOD_NONE}};

/* The counting method leaves some of its memory for its rows, which are in its arena. */
enum { COUNTING_ARENA_PARTS = 6 };
static const MemoryShares memory_shares[] = {[METHOD_A_STAR] = {12, 4, {4, 10}},
                                             [METHOD_WEIGHTED] = {12, 4, {4, 10}},
                                             [METHOD_COUNTING] = {1, 1, {2, 13, 5, 2}},
                                             [METHOD_GREEDY] = {16, 3, {4, 1, 4, 2}}};

struct PlanSearch {
    StateView view;
    BestPlan best;
    const Stage *stage;
    bool has_started;       /* the stage's method */
    uint64_t stage_end;     /* the work at which the stage ends */
    uint64_t draft_end;     /* the same, while counting is putting steps in order */
    uint64_t first_compute; /* `compute_work` at the start */
    double grouped_cost;    /* of the last plan that save_journeys has seen */
    AStar a_star;
    bool can_resume; /* A* has paused, and still has its memory */
    union {
        AStar weighted;
        Counting counting;
        GreedySearch greedy;
    };
    MethodMemory a_star_memory, other_memory;
    Arena arena; /* for the view, and for the result */
};

SearchOptions search_options_default(void) {
    return (SearchOptions){.budget = DEFAULT_BUDGET, .memory = DEFAULT_MEMORY};
}

PlanSearch *search_create(void) { return memory_zeroed(sizeof(PlanSearch)); }

void search_destroy(PlanSearch *search) {
    if (!search) return;
    free(search->best.steps.bytes);
    free(search->best.draft.bytes);
    method_memory_destroy(&search->a_star_memory);
    method_memory_destroy(&search->other_memory);
    scratch_free(&search->arena);
    free(search);
}

size_t search_bytes(const PlanSearch *search) {
    return method_memory_bytes(&search->a_star_memory) +
           method_memory_bytes(&search->other_memory) + search->best.steps.capacity +
           search->best.draft.capacity;
}

/* ---- Memory and work ---- */

static size_t memory_part(const PlanSearch *search) {
    size_t memory = search->view.options.memory;
    return (memory < MOST_MEMORY ? memory : MOST_MEMORY) / MEMORY_PARTS;
}

/* Gives the stage's method all the memory that a paused A* does not hold. If A* holds more than
 * half, it loses that memory, and must begin again. */
static MethodMemory *share_memory(PlanSearch *search) {
    Method method = search->stage->method;
    MethodMemory *own = method == METHOD_A_STAR ? &search->a_star_memory : &search->other_memory,
                 *paused = method == METHOD_A_STAR ? &search->other_memory : &search->a_star_memory;
    size_t total = METHOD_PARTS * memory_part(search);
    method_memory_clear(&search->other_memory);
    if (method != METHOD_A_STAR && method_memory_pause(paused, total) > total / 2)
        search->can_resume = false;
    if (!search->can_resume) method_memory_clear(&search->a_star_memory);
    method_memory_allow(own, memory_shares[method], total - method_memory_pause(paused, total));
    return own;
}

static uint64_t work_spent(const PlanSearch *search) {
    return search->view.result.work + (*search->view.options.compute_work - search->first_compute);
}

static uint64_t work_left(const PlanSearch *search) {
    const SearchOptions *options = &search->view.options;
    uint64_t end = search->best.cost < INFINITY ? options->proof_budget : options->budget;
    return end > work_spent(search) ? end - work_spent(search) : 0;
}

static bool can_count(const PlanSearch *search) {
    const SearchSpace *space = search->view.space;
    return space->adding_changes &&
           counting_bytes(space) <= COUNTING_ARENA_PARTS * memory_part(search);
}

/* Counting does not see the order of steps that set variables, such as the legs of a journey. It
 * does not know what an evaluated term adds to an amount, or needs of it. */
static bool counting_suits(const PlanSearch *search) {
    const SearchSpace *space = search->view.space;
    return can_count(search) && space->adding_changes >= space->setting_changes &&
           !space->has_cost_tables && !space->has_evaluated_amounts;
}

/* A* is faster than counting only for a plan of a few steps. */
static uint64_t first_stage_work(const PlanSearch *search) {
    const SearchSpace *space = search->view.space;
    if (counting_suits(search)) return WORK_BEFORE_COUNTING;
    if (!search->view.options.fast) return UINT64_MAX;
    return space->has_evaluated_amounts ? WORK_BEFORE_BLIND_GREEDY : WORK_BEFORE_GREEDY;
}

/* ---- Stages ---- */

static bool start_method(PlanSearch *search) {
    StateView *view = &search->view;
    BestPlan *best = &search->best;
    Method method = search->stage->method;
    MethodMemory *memory = share_memory(search);
    BoundedStore *stores = memory->stores;
    if (method == METHOD_COUNTING) {
        search->counting = (Counting){view,       best,       &stores[1],        &stores[0],
                                      &stores[2], &stores[3], view->options.fast};
        return counting_start(&search->counting, &memory->arena);
    }
    if (method == METHOD_GREEDY) {
        search->greedy = (GreedySearch){
            view, best, &memory->frontier, stores, {view, &stores[GREEDY_LIST_COUNT]}};
        return greedy_start(&search->greedy, &memory->arena);
    }
    if (method == METHOD_A_STAR && search->can_resume) return true;
    AStar *a_star = method == METHOD_A_STAR ? &search->a_star : &search->weighted;
    *a_star = (AStar){view,
                      best,
                      &memory->frontier,
                      &stores[0],
                      method == METHOD_WEIGHTED,
                      {.store = &stores[1]}};
    return a_star_start(a_star, &memory->arena);
}

static bool visit_next(PlanSearch *search) {
    switch (search->stage->method) {
    case METHOD_COUNTING: return counting_visit_next(&search->counting);
    case METHOD_GREEDY: return greedy_visit_next(&search->greedy);
    case METHOD_WEIGHTED: return a_star_visit_next(&search->weighted);
    default: return a_star_visit_next(&search->a_star);
    }
}

/* Does the next piece of the stage's work. Returns false once the stage has ended. */
static bool continue_stage(PlanSearch *search) {
    bool is_drafting = search->has_started && search->stage->method == METHOD_COUNTING &&
                       search->counting.drafting != DRAFT_NONE;
    if (work_spent(search) >= (is_drafting ? search->draft_end : search->stage_end)) return false;
    bool goes_on = search->has_started ? visit_next(search) : start_method(search);
    search->has_started = true;
    if (search->stage->method == METHOD_A_STAR) search->can_resume = goes_on;
    return goes_on;
}

static void plan_stage(PlanSearch *search, uint64_t most_work) {
    uint64_t left = work_left(search), share = left - left / 100 * (100 - search->stage->percent);
    if (search->stage->most_work && search->stage->most_work < share)
        share = search->stage->most_work;
    search->stage_end = work_spent(search) + (share < most_work ? share : most_work);
    /* A draft is likely to end with a plan, so it may take half of what the stage would leave. */
    search->draft_end = search->stage_end + (work_spent(search) + left - search->stage_end) / 2;
    search->has_started = false;
}

/* Where counting is unlikely to help, it waits until making its rows is a small part of the work.
 */
static bool is_worth_counting(const PlanSearch *search) {
    return counting_suits(search) ||
           (can_count(search) && counting_bytes(search->view.space) <= work_spent(search));
}

static bool stage_applies(const PlanSearch *search) {
    const Stage *stage = search->stage;
    if (stage->method == METHOD_COUNTING && !is_worth_counting(search)) return false;
    return stage->condition == ALWAYS ||
           (stage->condition == WITH_PLAN) == (search->best.cost < INFINITY);
}

static void report_plan(PlanSearch *search) {
    const SearchSpace *space = search->view.space;
    SearchResult *result = &search->view.result;
    SearchStep *steps = search->best.steps.bytes;
    result->step_count = (uint32_t)step_count_of(&search->best.steps);
    for (uint32_t i = 0; i < result->step_count; i++)
        steps[i].action =
            (uint32_t)(space->ops.items[steps[i].action].action - space->task.actions);
    result->steps =
        order_steps(&search->arena, &space->task, steps, result->step_count, &result->work);
    for (uint32_t i = 0; i < result->step_count; i++) result->cost += result->steps[i].cost;
    result->outcome = SEARCH_FOUND;
    result->goal = search->best.goal;
    result->is_optimal = search->best.is_proved;
    if (result->is_optimal) result->lower_bound = result->cost;
}

static void report(PlanSearch *search) {
    StateView *view = &search->view;
    if (search->best.cost < INFINITY) {
        report_plan(search);
    } else if (search->best.is_proved) {
        view->result.outcome = SEARCH_NONE;
        view_load(view, view->start);
        view_explain(view, &search->arena);
    } else {
        view->result.outcome = SEARCH_BUDGET;
    }
}

/* Only travel has cost tables. Without it, the order of a plan's steps seldom changes its cost. */
static void save_journeys(PlanSearch *search) {
    BestPlan *best = &search->best;
    const StateView *view = &search->view;
    if (!view->space->has_cost_tables || best->is_proved) return;
    uint64_t most_work = view->result.work + MOST_GROUPING_WORK;
    while (best->cost < search->grouped_cost) {
        search->grouped_cost = best->cost;
        best_plan_group_repeats(best, most_work);
        best_plan_shorten(best, most_work);
    }
}

static void end_stage(PlanSearch *search) {
    BestPlan *best = &search->best;
    save_journeys(search);
    best->is_proved |= search->view.result.lower_bound > best->cutoff;
    do search->stage++;
    while (search->stage->method != METHOD_NONE && !stage_applies(search));
    if (best->is_proved || search->stage->method == METHOD_NONE || !work_left(search)) {
        report(search);
        return;
    }
    best_plan_find_unit(best);
    bool is_long_shot = search->stage->method == METHOD_COUNTING && !counting_suits(search);
    plan_stage(search, is_long_shot ? work_spent(search) / 4 : UINT64_MAX);
}

void search_start(PlanSearch *search, const SearchSpace *space, const Cell *start,
                  const SearchOptions *options) {
    static const uint64_t no_work = 0;
    StateView *view = &search->view;
    *view = (StateView){.space = space, .options = *options, .result.work = space->work};
    if (!options->compute_work) view->options.compute_work = &no_work;
    if (!options->proof_budget) view->options.proof_budget = options->budget;
    search->first_compute = *view->options.compute_work;
    scratch_reset(&search->arena);
    best_plan_start(&search->best, view);
    store_reset(&search->best.steps, memory_part(search));
    store_reset(&search->best.draft, memory_part(search));
    if (!space->is_complete) view->result.outcome = SEARCH_BUDGET;
    else if (space->negative) view_fail(view, FAULT_COST, space->negative);
    else view_start(view, &search->arena, start);
    search->stage = !options->fast           ? optimal_stages
                    : counting_suits(search) ? fast_counting_stages
                                             : fast_stages;
    search->can_resume = false;
    search->grouped_cost = INFINITY;
    share_memory(search);
    plan_stage(search, first_stage_work(search));
}

const SearchResult *search_run(PlanSearch *search, uint64_t work) {
    SearchResult *result = &search->view.result;
    uint64_t before = work_spent(search);
    while (result->outcome == SEARCH_RUNNING && work_spent(search) - before < work) {
        if (!continue_stage(search) && result->outcome == SEARCH_RUNNING) end_stage(search);
    }
    return result;
}

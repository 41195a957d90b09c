/* See counting.h. After a split, the method goes on in the half with more uses, since that soon
 * leads to a plan. When that half ends or looks poor, it goes to the open branch with the lowest
 * bound. */
#include "search/counting.h"

#include "search/amounts.h"
#include "search/tuning.h"

#include <math.h>

static void load_start(Counting *counting) { view_load(counting->view, counting->view->start); }

/* Rules out the operators that the upper bounds put out of reach. Returns whether the last solution
 * uses one of them. */
static bool drop_unreachable(Counting *counting) {
    const LinearProgram *program = &counting->simplex.program;
    bool is_used = false;
    view_move_to(counting->view, counting->view->start);
    reach_find(&counting->reach, program->upper);
    for (uint32_t op = 0; op < program->column_count; op++) {
        if (!counting->reach.waiting[op]) continue;
        is_used |= counting->simplex.values[op] > SIMPLEX_TOLERANCE;
        bounds_limit(&counting->bounds, op, 0);
    }
    return is_used;
}

size_t counting_bytes(const SearchSpace *space) {
    enum { BYTES_PER_COLUMN = 100, BYTES_PER_ROW = 70 };
    /* An entry is stored by row and by column. A link or an effect is in up to two rows. */
    return space->ops.count * BYTES_PER_COLUMN +
           2 * (space->conditions.count + space->kept.count) * BYTES_PER_ROW +
           4 * (space->size + space->effect_count) * sizeof(MatrixEntry);
}

bool counting_start(Counting *counting, Arena *arena) {
    StateView *view = counting->view;
    size_t op_count = view->space->ops.count;
    counting->first_work = counting->plan_work = view->result.work;
    load_start(counting);
    counting->bounds = (CountBounds){view, count_rows_make(view, arena), counting->trail};
    counting->simplex =
        (Simplex){counting->bounds.rows.program, &view->result.work, counting->tableau};
    counting->tree = (BranchTree){&counting->bounds, counting->branches, counting->open};
    if (!simplex_start(&counting->simplex, arena) || !branches_start(&counting->tree)) return false;
    bounds_start(&counting->bounds, arena);
    reach_start(&counting->reach, view, arena);
    drop_unreachable(counting);
    counting->op_count = counting->reach.count;
    counting->order = memcpy(TAKE_ARRAY(arena, uint32_t, op_count), counting->reach.ops,
                             counting->op_count * sizeof(uint32_t));
    counting->used = TAKE_ARRAY(arena, uint32_t, op_count);
    counting->left = TAKE_ARRAY(arena, double, op_count);
    counting->is_solving = false;
    counting->drafting = DRAFT_NONE;
    counting->prices =
        count_rows_price(&counting->bounds.rows, view, arena, counting->order, counting->op_count);
    counting->skipped_bound = INFINITY;
    /* A cost this small would be lost among the tolerances, so nothing can be proved. */
    for (size_t i = 0; i < op_count; i++) {
        double cost = view->space->ops.items[i].cost;
        if (cost > 0 && cost < 1000 * SIMPLEX_TOLERANCE) counting->skipped_bound = 0;
    }
    return true;
}

static double cutoff_of(const Counting *counting) {
    return fmin(counting->best->cutoff,
                counting->best->cost / (counting->is_fast ? FAST_EXCESS : 1));
}

/* Goes on to the next branch. Returns false if none is left that could hold a better plan. */
static bool leave_branch(Counting *counting) {
    BestPlan *best = counting->best;
    double *lower_bound = &counting->view->result.lower_bound,
           least = branches_least_bound(&counting->tree);
    bool goes_on = least <= cutoff_of(counting) && branches_enter_best(&counting->tree);
    /* The branches that have ended hold no plan below the cutoff. */
    least = fmin(fmin(least, counting->skipped_bound),
                 counting->is_fast ? cutoff_of(counting) : best->cost);
    if (least < INFINITY) *lower_bound = fmax(*lower_bound, least * (1 - 1e-13));
    best->is_proved = least == INFINITY;
    return goes_on;
}

static bool skip_branch(Counting *counting) {
    counting->skipped_bound = fmin(counting->skipped_bound, counting->tree.bound);
    return leave_branch(counting);
}

static bool split(Counting *counting, uint32_t variable, double least) {
    BranchTree *tree = &counting->tree;
    double least_open = branches_least_bound(tree), cutoff = cutoff_of(counting);
    if (!branches_split(tree, variable, least)) return false;
    if (least_open >= tree->bound ||
        tree->bound - least_open <= (cutoff - least_open) * DIVE_PERCENT / 100)
        return true;
    branches_postpone(tree);
    return leave_branch(counting);
}

/* An operator whose further uses would take the cost past the cutoff gets an upper bound. */
static void limit_by_reduced_costs(Counting *counting, double bound) {
    const Simplex *simplex = &counting->simplex;
    double room = cutoff_of(counting) - bound + SIMPLEX_TOLERANCE;
    for (uint32_t op = 0; room < INFINITY && op < simplex->program.column_count; op++) {
        if (simplex->reduced_costs[op] > room)
            bounds_limit(&counting->bounds, op, simplex->program.lower[op]);
    }
    counting->view->result.work += simplex->program.column_count / 2;
}

/* ---- Counts that are whole numbers ---- */

/* Goes back to the start state, with all uses of the solution left. */
static void begin_draft(Counting *counting) {
    uint32_t count = 0;
    memset(counting->left, 0, counting->simplex.program.column_count * sizeof(double));
    for (uint32_t i = 0; i < counting->op_count; i++) {
        uint32_t op = counting->order[i];
        counting->left[op] = floor(counting->simplex.values[op] + 0.5);
        if (counting->left[op] > 0) counting->used[count++] = op;
    }
    counting->view->result.work += counting->op_count;
    counting->best->draft.used = 0;
    counting->used_count = count;
    view_move_to(counting->view, counting->view->start);
}

/* The draft is stuck. This looks for the cheapest way to meet a need of `stuck` with further steps.
 */
static void find_remedy(Counting *counting, const GroundOperator *stuck, Remedy *remedy) {
    StateView *view = counting->view;
    for (uint32_t i = 0; i < stuck->need_count; i++) {
        const Condition *need = &view->space->conditions.items[stuck->needs[i]];
        uint32_t count = view_meets(view, stuck->needs[i]) ? 0 : need->achiever_count;
        for (const Achiever *achiever = need->achievers; count--; achiever++) {
            const GroundOperator *op = &view->space->ops.items[achiever->op];
            double uses = floor(counting->simplex.values[achiever->op] + 0.5),
                   room = counting->simplex.program.upper[achiever->op] - uses;
            double repeats =
                achiever->gradual ? ceil(repeats_needed(view, need, achiever->gradual)) : 1;
            view->result.work += 4;
            if (counting->left[achiever->op] > 0 || room < 1 || repeats == INFINITY) continue;
            double score =
                counting->prices[achiever->op] * repeats * (view_meets_needs(view, op) ? 1 : 1e9);
            if (score < remedy->score)
                *remedy = (Remedy){achiever->op, uses + (repeats < room ? repeats : room), score};
        }
    }
}

static void reverse(uint32_t *items, uint32_t count) {
    for (uint32_t i = 0; i < count / 2; i++) {
        uint32_t item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

/* Returns the goal's alternative that the draft reaches, or NO_GOAL. It first tries the steps
 * nearest to the start before the others, and then the other way round. */
static uint32_t try_careful_drafts(Counting *counting) {
    uint32_t goal = NO_GOAL;
    for (int attempt = 0; goal == NO_GOAL && attempt < 2; attempt++) {
        begin_draft(counting);
        if (attempt) reverse(counting->used, counting->used_count);
        draft_with_care(counting->best, &counting->reach, counting->used, counting->used_count,
                        counting->left, counting->view->result.work + MOST_SEQUENCING_WORK);
        goal = view_find_goal(counting->view);
    }
    return goal;
}

/* Offers the draft if it reaches `goal`, and goes on to another branch. */
static bool end_drafting(Counting *counting, uint32_t goal) {
    StateView *view = counting->view;
    BestPlan *best = counting->best;
    Remedy remedy = counting->remedy;
    double least_cost = 0;
    for (uint32_t i = 0; i < counting->used_count; i++) {
        uint32_t op = counting->used[i];
        least_cost += floor(counting->simplex.values[op] + 0.5) * view->space->ops.items[op].cost;
    }
    load_start(counting);
    if (goal == NO_GOAL)
        return remedy.score < INFINITY ? split(counting, remedy.op, remedy.count)
                                       : skip_branch(counting);
    double earlier = best->cost, cost = best_plan_offer_draft(best, goal);
    if (cost < earlier) counting->plan_work = view->result.work;
    /* An evaluated cost can be above its lower bound. */
    bool is_cheapest = cost_rank(cost) <= cost_rank(least_cost) &&
                       counting->simplex.cost <= counting->tree.bound + SIMPLEX_TOLERANCE;
    return is_cheapest ? leave_branch(counting) : skip_branch(counting);
}

/* Does the next piece of the work of ordering the solution's steps. */
static bool continue_drafting(Counting *counting) {
    StateView *view = counting->view;
    const uint32_t *used = counting->used;
    uint32_t count = counting->used_count;
    uint64_t pause_at = view->result.work + UNPAUSED_DRAFT;
    DraftKind kind = counting->drafting;
    bool has_ended = kind == DRAFT_IN_ROUNDS
                         ? draft_in_rounds(counting->best, used, count, counting->left, pause_at)
                         : draft_evenly(counting->best, used, count, counting->left,
                                        counting->simplex.values, pause_at);
    if (!has_ended) return true;
    counting->drafting = DRAFT_NONE;
    uint32_t goal = view_find_goal(view);
    if (goal != NO_GOAL) return end_drafting(counting, goal);
    if (kind == DRAFT_EVENLY) return end_drafting(counting, try_careful_drafts(counting));
    for (uint32_t i = 0; i < count; i++) {
        if (counting->left[used[i]] > 0)
            find_remedy(counting, &view->space->ops.items[used[i]], &counting->remedy);
    }
    if (drop_unreachable(counting)) return true;
    begin_draft(counting);
    counting->drafting = DRAFT_EVENLY;
    return true;
}

static bool order_solution(Counting *counting) {
    begin_draft(counting);
    counting->remedy = (Remedy){.score = INFINITY};
    counting->drafting = DRAFT_IN_ROUNDS;
    return continue_drafting(counting);
}

/* ---- Branching ---- */

typedef struct {
    uint32_t variable;
    double least, score;
} SplitChoice;

/* Considers the false needs of `op` towards which the solution has too few steps. */
static void consider_needs(Counting *counting, const GroundOperator *op, SplitChoice *choice) {
    const LinearProgram *program = &counting->simplex.program;
    for (uint32_t i = 0; i < op->need_count; i++) {
        uint32_t need = op->needs[i], variable = program->column_count + need;
        counting->view->result.work++;
        if (counting->view->truth[need] || program->lower[variable] == 1 ||
            counting->prices[variable] <= choice->score)
            continue;
        counting->view->result.work += program->rows[need].count;
        double unpaid = 1 - row_sum(program->rows[need], counting->simplex.values),
               score = unpaid * counting->prices[variable];
        if (unpaid > SIMPLEX_TOLERANCE && score > choice->score)
            *choice = (SplitChoice){variable, 1, score};
    }
}

/* Splits where rounding up would cost most. That tends to be near the goal, since the later steps
 * determine what the earlier ones must supply. */
static bool examine_solution(Counting *counting) {
    SplitChoice choice = {.score = -1};
    for (uint32_t i = counting->op_count; i-- > 0;) {
        uint32_t op = counting->order[i];
        double value = counting->simplex.values[op];
        if (value <= SIMPLEX_TOLERANCE) continue;
        double whole = ceil(value - SIMPLEX_TOLERANCE),
               score = (whole - value) / whole * counting->prices[op];
        if (whole - value > SIMPLEX_TOLERANCE && score > choice.score)
            choice = (SplitChoice){op, whole, score};
        consider_needs(counting, &counting->view->space->ops.items[op], &choice);
    }
    counting->view->result.work += counting->op_count;
    return choice.score < 0 ? order_solution(counting)
                            : split(counting, choice.variable, choice.least);
}

/* A fast search goes on only while it finds better plans. So does a search that can prove nothing.
 */
static bool has_stalled(const Counting *counting) {
    uint64_t idle = counting->view->result.work - counting->plan_work,
             spent = counting->plan_work - counting->first_work;
    bool has_plan = counting->best->cost < INFINITY;
    bool needs_progress = has_plan ? counting->is_fast : counting->skipped_bound < INFINITY;
    return needs_progress &&
           idle > spent * (has_plan ? COUNTING_PATIENCE_FACTOR : 0) + COUNTING_PATIENCE;
}

bool counting_visit_next(Counting *counting) {
    SearchResult *result = &counting->view->result;
    if (counting->drafting != DRAFT_NONE) return continue_drafting(counting);
    if (has_stalled(counting)) return false;
    if (!counting->is_solving) {
        bool is_possible = bounds_propagate(&counting->bounds);
        if (counting->bounds.is_full) return false;
        if (!is_possible) return leave_branch(counting);
        simplex_begin(&counting->simplex);
        result->expanded++;
    }
    SimplexStatus status = simplex_run(&counting->simplex, cutoff_of(counting));
    counting->is_solving = status == SIMPLEX_RUNNING;
    if (status == SIMPLEX_RUNNING) return true;
    if (status == SIMPLEX_FAILED) return skip_branch(counting);
    if (status == SIMPLEX_INFEASIBLE) return leave_branch(counting);

    double bound = simplex_bound(&counting->simplex);
    if (bound > counting->tree.bound) counting->tree.bound = bound;
    if (counting->tree.bound > cutoff_of(counting)) return leave_branch(counting);
    double least = fmin(fmin(counting->tree.bound, counting->skipped_bound),
                        branches_least_bound(&counting->tree));
    result->lower_bound = fmax(result->lower_bound, least * (1 - 1e-13));
    limit_by_reduced_costs(counting, bound);
    return examine_solution(counting);
}

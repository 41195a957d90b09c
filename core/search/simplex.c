/* See simplex.h. */
#include "search/simplex.h"

#include "search/tuning.h"

#include <math.h>
#include <string.h>

#define NONBASIC UINT32_MAX
#define ABSENT (UINT32_MAX - 1) /* a row that is not in the tableau */
/* A smaller entry of the tableau counts as 0. */
#define LEAST_ENTRY 1e-9
/* A column that would gain from growing, and has no upper bound, is put here. */
#define STAND_IN_BOUND 1048576.0

/* Lines are whole multiples of this long, so that they are computed in vectors. */
enum { LINE_STEP = 4 };

static double *line_at(const Simplex *simplex, uint32_t line) {
    return (double *)simplex->tableau->bytes + (size_t)line * simplex->stride;
}

/* Returns NULL if there is too little memory. */
static double *add_line(Simplex *simplex) {
    size_t size = simplex->stride * sizeof(double);
    if (!store_reserve(simplex->tableau, size)) return NULL;
    store_take(simplex->tableau, size);
    *simplex->work += 2 + simplex->stride / 8;
    return memset(line_at(simplex, simplex->line_count++), 0, size);
}

/* Starts again from a tableau without rows, which also discards all rounding errors. */
static bool reset(Simplex *simplex) {
    const LinearProgram *program = &simplex->program;
    simplex->tableau->used = simplex->line_count = simplex->pivots_since_reset = 0;
    simplex->cost = 0;
    double *costs = add_line(simplex);
    if (!costs) return false;
    for (uint32_t i = 0; i < program->column_count; i++) {
        costs[i] = program->costs[i];
        simplex->nonbasic[i] = simplex->place_of[i] = i;
        simplex->line_of[i] = NONBASIC;
        simplex->values[i] = 0;
    }
    for (uint32_t i = 0; i < program->row_count; i++)
        simplex->line_of[program->column_count + i] = ABSENT;
    *simplex->work += program->column_count + program->row_count / 2;
    return true;
}

bool simplex_start(Simplex *simplex, Arena *arena) {
    uint32_t columns = simplex->program.column_count, rows = simplex->program.row_count;
    simplex->stride = (columns + LINE_STEP - 1) / LINE_STEP * LINE_STEP;
    simplex->basic = TAKE_ARRAY(arena, uint32_t, rows + (size_t)1);
    simplex->nonbasic = TAKE_ARRAY(arena, uint32_t, columns);
    simplex->line_of = TAKE_ARRAY(arena, uint32_t, columns + (size_t)rows);
    simplex->place_of = TAKE_ARRAY(arena, uint32_t, columns + (size_t)rows);
    simplex->values = TAKE_ARRAY(arena, double, columns + (size_t)rows);
    simplex->reduced_costs = TAKE_ARRAY(arena, double, columns);
    return reset(simplex);
}

ALWAYS_INLINE void add_multiple(double *restrict to, const double *restrict from, double factor,
                                size_t count) {
    for (size_t i = 0; i < count; i += LINE_STEP) {
        for (size_t j = 0; j < LINE_STEP; j++) to[i + j] += factor * from[i + j];
    }
}

/* Changes the value of a nonbasic variable, and of all that follow from it. */
static void move(Simplex *simplex, uint32_t place, double distance) {
    simplex->values[simplex->nonbasic[place]] += distance;
    simplex->cost += distance * line_at(simplex, 0)[place];
    for (uint32_t line = 1; line < simplex->line_count; line++)
        simplex->values[simplex->basic[line]] += distance * line_at(simplex, line)[place];
    *simplex->work += 2 + simplex->line_count / 2;
}

/* Takes the rows that do not bind out of the tableau, so that pivots need not update them. */
static void drop_slack_rows(Simplex *simplex) {
    const LinearProgram *program = &simplex->program;
    size_t size = simplex->stride * sizeof(double);
    for (uint32_t line = simplex->line_count; --line;) {
        uint32_t variable = simplex->basic[line], last = simplex->line_count - 1;
        if (variable < program->column_count ||
            simplex->values[variable] <= program->lower[variable] + SIMPLEX_TOLERANCE)
            continue;
        if (line != last) memcpy(line_at(simplex, line), line_at(simplex, last), size);
        simplex->basic[line] = simplex->basic[last];
        simplex->line_of[simplex->basic[line]] = line;
        simplex->line_of[variable] = ABSENT;
        simplex->line_count = last;
        simplex->tableau->used -= size;
        *simplex->work += simplex->stride / 8;
    }
    *simplex->work += simplex->line_count;
}

void simplex_begin(Simplex *simplex) {
    const LinearProgram *program = &simplex->program;
    if (simplex->pivots_since_reset > PIVOTS_PER_RESET + 4 * simplex->line_count) reset(simplex);
    simplex->pivots = 0;
    drop_slack_rows(simplex);
    const double *costs = line_at(simplex, 0);
    for (uint32_t place = 0; place < program->column_count; place++) {
        uint32_t variable = simplex->nonbasic[place];
        double value =
            costs[place] < -LEAST_ENTRY ? program->upper[variable] : program->lower[variable];
        if (value == INFINITY) value = program->lower[variable] + STAND_IN_BOUND;
        if (value == simplex->values[variable]) continue;
        move(simplex, place, value - simplex->values[variable]);
        simplex->values[variable] = value;
    }
    *simplex->work += program->column_count;
}

/* Exchanges a basic variable for a nonbasic one. */
FOR_EACH_ISA static void pivot(Simplex *simplex, uint32_t line, uint32_t place) {
    size_t stride = simplex->stride;
    double *source = line_at(simplex, line), inverse = 1 / source[place];
    for (size_t i = 0; i < stride; i++)
        source[i] = fabs(source[i]) < LEAST_ENTRY * LEAST_ENTRY ? 0 : source[i] * -inverse;
    source[place] = inverse;
    uint64_t changed = 1;
    for (uint32_t other = 0; other < simplex->line_count; other++) {
        double *target = line_at(simplex, other), factor = target[place];
        if (other == line || factor == 0) continue;
        bool is_noise = fabs(factor) < LEAST_ENTRY / 1000;
        if (!is_noise) add_multiple(target, source, factor, stride);
        target[place] = is_noise ? 0 : factor * inverse;
        changed += !is_noise;
    }
    *simplex->work += simplex->line_count + changed * (2 + stride / 8);
    uint32_t leaving = simplex->basic[line], entering = simplex->nonbasic[place];
    simplex->basic[line] = entering;
    simplex->line_of[entering] = line;
    simplex->nonbasic[place] = leaving;
    simplex->line_of[leaving] = NONBASIC;
    simplex->place_of[leaving] = place;
    simplex->pivots++;
    simplex->pivots_since_reset++;
}

/* Returns false if there is too little memory. */
FOR_EACH_ISA static bool add_violated_rows(Simplex *simplex) {
    const LinearProgram *program = &simplex->program;
    for (uint32_t i = 0; i < program->row_count; i++) {
        uint32_t variable = program->column_count + i;
        if (simplex->line_of[variable] != ABSENT ||
            !row_may_bind(program->rows[i], program->lower[variable]))
            continue;
        MatrixLine row = program->rows[i];
        double sum = row_sum(row, simplex->values);
        *simplex->work += 1 + row.count;
        if (sum >= program->lower[variable] - SIMPLEX_TOLERANCE / 10) continue;
        simplex->basic[simplex->line_count] = variable;
        double *line = add_line(simplex);
        if (!line) return false;
        simplex->line_of[variable] = simplex->line_count - 1;
        simplex->values[variable] = sum;
        for (const MatrixEntry *entry = row.entries; entry < row.entries + row.count; entry++) {
            uint32_t source = simplex->line_of[entry->index];
            if (source == NONBASIC) line[simplex->place_of[entry->index]] += entry->factor;
            else add_multiple(line, line_at(simplex, source), entry->factor, simplex->stride);
            *simplex->work += source == NONBASIC ? 1 : simplex->stride / 8;
        }
    }
    *simplex->work += program->row_count / 2;
    return true;
}

/* The line whose variable is furthest outside its bounds, or 0. */
static uint32_t choose_line(const Simplex *simplex) {
    const LinearProgram *program = &simplex->program;
    uint32_t chosen = 0;
    double worst = SIMPLEX_TOLERANCE / 10;
    for (uint32_t line = 1; line < simplex->line_count; line++) {
        uint32_t variable = simplex->basic[line];
        double below = program->lower[variable] - simplex->values[variable],
               above = simplex->values[variable] - program->upper[variable],
               outside = below > above ? below : above;
        chosen = outside > worst ? line : chosen;
        worst = outside > worst ? outside : worst;
    }
    *simplex->work += simplex->line_count;
    return chosen;
}

/* The nonbasic variable that moves the line's variable in `direction` at the least cost, or
 * NONBASIC. */
static uint32_t choose_place(const Simplex *simplex, uint32_t line, double direction) {
    const LinearProgram *program = &simplex->program;
    const double *entries = line_at(simplex, line), *costs = line_at(simplex, 0);
    uint32_t chosen = NONBASIC;
    double least_cost = 1, its_entry = 0;
    for (uint32_t place = 0; place < program->column_count; place++) {
        double entry = fabs(entries[place]);
        if (entry < LEAST_ENTRY * 100) continue;
        uint32_t variable = simplex->nonbasic[place];
        bool is_at_lower = simplex->values[variable] == program->lower[variable];
        if ((entries[place] * direction > 0) != is_at_lower ||
            program->lower[variable] == program->upper[variable])
            continue;
        double cost = fabs(costs[place]) < LEAST_ENTRY ? 0 : fabs(costs[place]);
        /* This compares cost / entry. Among equals, a larger entry rounds less. */
        double own = cost * its_entry, other = least_cost * entry;
        if (own > other || (own == other && entry <= its_entry)) continue;
        chosen = place;
        least_cost = cost;
        its_entry = entry;
    }
    *simplex->work += program->column_count;
    return chosen;
}

/* Weak duality: whatever weights above 0 the rows get, no solution goes below the result. The
 * weights are `sign` times the entries of `line`. With `has_costs` the result bounds the cost.
 * Otherwise, a result above 0 proves that there is no solution. */
static double dual_bound(Simplex *simplex, uint32_t line, double sign, bool has_costs) {
    const LinearProgram *program = &simplex->program;
    const double *entries = line_at(simplex, line);
    double *reduced = simplex->reduced_costs, bound = 0;
    for (uint32_t i = 0; i < program->column_count; i++)
        reduced[i] = has_costs ? program->costs[i] : 0;
    for (uint32_t place = 0; place <= program->column_count; place++) {
        /* The line's own variable may be a row too. */
        bool is_own = place == program->column_count;
        if (is_own && has_costs) break;
        uint32_t variable = is_own ? simplex->basic[line] : simplex->nonbasic[place];
        double weight = is_own ? -sign : sign * entries[place];
        if (variable < program->column_count || weight < LEAST_ENTRY / 1000) continue;
        MatrixLine row = program->rows[variable - program->column_count];
        bound += weight * program->lower[variable];
        for (uint32_t i = 0; i < row.count; i++)
            reduced[row.entries[i].index] -= weight * row.entries[i].factor;
        *simplex->work += row.count;
    }
    for (uint32_t i = 0; i < program->column_count; i++)
        bound += reduced[i] * (reduced[i] < -LEAST_ENTRY ? program->upper[i] : program->lower[i]);
    *simplex->work += 2 * (uint64_t)program->column_count;
    return bound;
}

double simplex_bound(Simplex *simplex) { return dual_bound(simplex, 0, 1, true); }

SimplexStatus simplex_run(Simplex *simplex, double cutoff) {
    const LinearProgram *program = &simplex->program;
    for (uint64_t end = *simplex->work + UNPAUSED_SIMPLEX; *simplex->work < end;) {
        if (simplex->cost > cutoff && simplex_bound(simplex) > cutoff) return SIMPLEX_INFEASIBLE;
        uint32_t line = choose_line(simplex), line_count = simplex->line_count;
        if (!line) {
            if (!add_violated_rows(simplex)) return SIMPLEX_FAILED;
            if (simplex->line_count == line_count) return SIMPLEX_OPTIMAL;
            continue;
        }
        uint32_t leaving = simplex->basic[line];
        double direction = simplex->values[leaving] < program->lower[leaving] ? 1 : -1;
        uint32_t place = choose_place(simplex, line, direction);
        bool is_stuck =
            place == NONBASIC || simplex->pivots > 10 * (line_count + program->column_count);
        if (place == NONBASIC &&
            dual_bound(simplex, line, -direction, false) > SIMPLEX_TOLERANCE / 20)
            return SIMPLEX_INFEASIBLE;
        if (is_stuck) {
            bool is_fresh = simplex->pivots == simplex->pivots_since_reset;
            reset(simplex);
            simplex_begin(simplex);
            if (is_fresh) return SIMPLEX_FAILED;
            continue;
        }
        double bound = direction > 0 ? program->lower[leaving] : program->upper[leaving];
        move(simplex, place, (bound - simplex->values[leaving]) / line_at(simplex, line)[place]);
        simplex->values[leaving] = bound;
        pivot(simplex, line, place);
    }
    return SIMPLEX_RUNNING;
}

/* Makes and evaluates the tests, effects and costs that are too complex for the search, such as `a
 * * b > 10`. The search calls ground_compute for their values. */
#include "planner/grounding/grounder.h"

/* Whether the expression has no value, whichever branches it takes. */
static bool is_never_known(const Expr *expr, const bool *is_absent) {
    if (expr->kind == EXPR_STATE) return is_absent[expr->index];
    if (expr->kind == EXPR_CHOICE && is_never_known(expr->operands[1], is_absent) &&
        is_never_known(expr->operands[2], is_absent))
        return true;
    bool branches = expr->kind == EXPR_CHOICE || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    for (size_t i = 0; i < (branches ? 1 : expr->operand_count); i++) {
        if (is_never_known(expr->operands[i], is_absent)) return true;
    }
    return false;
}

EvaluatedTerm *new_evaluated_term(Grounder *grounder, Computation computation, size_t most_reads) {
    EvaluatedTerm *evaluated = NEW(grounder->arena, EvaluatedTerm);
    evaluated->code = memcpy(NEW(grounder->arena, Computation), &computation, sizeof computation);
    evaluated->reads = TAKE_ARRAY(grounder->arena, uint32_t, most_reads + 1);
    grounder->bytes += sizeof *evaluated + sizeof computation +
                       most_reads * (sizeof(uint32_t) + sizeof(int64_t) + sizeof(bool));
    return evaluated;
}

void add_read(EvaluatedTerm *evaluated, uint32_t variable) {
    ((uint32_t *)evaluated->reads)[evaluated->read_count++] = variable;
}

EvaluatedTerm *evaluated_term_of(Grounder *grounder, ActionDraft *draft, const Residual *residual) {
    size_t count = residual->reads.count;
    int64_t *pinned = TAKE_ARRAY(grounder->arena, int64_t, count);
    bool *is_absent = NEW_ARRAY(grounder->arena, bool, count);
    EvaluatedTerm *evaluated =
        new_evaluated_term(grounder, (Computation){residual, pinned, is_absent}, count);
    evaluated->work = WORK_PER_EVALUATED_TERM * (residual->expr->cost + 2);
    ActionDraft if_all_are_read = {.is_possible = true};
    for (size_t i = 0; i < count; i++) {
        const Ref *ref = residual->reads.items[i];
        pinned[i] = is_agents_location(ref) ? draft->location : -1;
        if (pinned[i] >= 0) continue;
        const Fact *fact = fact_for(grounder, &if_all_are_read, ref);
        is_absent[i] = !fact->has_value;
        if (ref->kind == REF_COUNT)
            PUSH_IN(grounder->arena, grounder->count_reads,
                    (CountRead){evaluated, (uint32_t)i, fact});
        add_read(evaluated, variable_of(grounder, fact));
    }
    evaluated->linear = linear_test_of(grounder, residual, evaluated);
    draft->is_possible &= if_all_are_read.is_possible || !is_never_known(residual->expr, is_absent);
    return evaluated;
}

void finish_count_read(Grounder *grounder, CountRead count_read) {
    Facts *facts = grounder->facts;
    EvaluatedTerm *evaluated = count_read.evaluated;
    Computation *computation = (Computation *)evaluated->code;
    size_t before = computation->counted.count;
    for (size_t i = 0; i < facts->all.count && facts->work <= facts->work_limit; i++) {
        const Fact *item = facts->all.items[i];
        int64_t change = count_change(facts, count_read.count, item);
        if (change)
            PUSH_IN(
                grounder->arena, computation->counted,
                (CountedItem){count_read.read, variable_of(grounder, item), item->value.i, change});
    }
    size_t added = computation->counted.count - before;
    evaluated->reads = memcpy(TAKE_ARRAY(grounder->arena, uint32_t, evaluated->read_count + added),
                              evaluated->reads, evaluated->read_count * sizeof *evaluated->reads);
    for (size_t i = before; i < before + added; i++)
        add_read(evaluated, computation->counted.items[i].variable);
    grounder->bytes += evaluated->read_count * sizeof(uint32_t) + added * sizeof(CountedItem) * 3;
    facts->work += facts->all.count + added * sizeof(CountedItem) * 2;
}

static EvaluationStatus compute_residual(Facts *facts, const EvaluatedTerm *evaluated,
                                         const Cell *state, Cell *result) {
    const Computation *computation = evaluated->code;
    if (facts->work > facts->work_limit) return EVALUATION_ERROR;
    size_t count = computation->residual->reads.count;
    Cell reads[count + 1];
    for (size_t i = 0, next = 0; i < count; i++)
        reads[i] = computation->pinned[i] < 0 ? state[evaluated->reads[next++]]
                                              : (Cell){computation->pinned[i]};
    for (size_t i = 0; i < computation->counted.count; i++) {
        const CountedItem *item = &computation->counted.items[i];
        if (state[item->variable].i != item->was) reads[item->read].i += item->change;
    }
    EvaluationStatus answer =
        facts_compute(facts, computation->residual, reads, computation->is_absent, result);
    if (answer == EVALUATION_NO_VALUE && computation->cost_of_step)
        facts->step_without_cost = computation->cost_of_step;
    return answer;
}

EvaluationStatus ground_compute(void *context, const EvaluatedTerm *evaluated, const Cell *state,
                                Cell *result) {
    const Computation *computation = evaluated->code;
    if (computation->subplan) {
        result->i = subplan_allows(computation->subplan, computation->read_facts, evaluated, state);
        return EVALUATION_VALUE;
    }
    result->f = computation->constant;
    EvaluationStatus answer = computation->residual
                                  ? compute_residual(context, evaluated, state, result)
                                  : EVALUATION_VALUE;
    double travel = computation->travel +
                    (computation->table ? computation->table[state[computation->place].i] : 0);
    if (answer != EVALUATION_VALUE || travel == 0 || result->f < 0) return answer;
    result->f += travel;
    return isinf(travel) ? EVALUATION_NO_VALUE : answer;
}

double apply_subplan_result(Grounder *grounder, ActionDraft *draft) {
    const SubplanCache *subplans = grounder->choice->subplans;
    if (!subplans) return 0;
    grounder->facts->work += subplans->count;
    const SubplanResult *subplan = subplan_find(subplans, &grounder->move);
    if (!subplan) return 0;
    if (subplan->dead_ends.count && !isinf(subplan->cost)) {
        EvaluatedTerm *evaluated =
            new_evaluated_term(grounder, (Computation){.subplan = subplan}, 0);
        PUSH_IN(grounder->arena, grounder->dead_end_tests, evaluated);
        PUSH_IN(grounder->arena, draft->tests, (GroundTest){.evaluated = evaluated});
    }
    return subplan->cost;
}

void finish_dead_end_test(Grounder *grounder, EvaluatedTerm *evaluated) {
    Computation *computation = (Computation *)evaluated->code;
    size_t count = grounder->sources.count;
    evaluated->reads = TAKE_ARRAY(grounder->arena, uint32_t, count + 1);
    computation->read_facts = TAKE_ARRAY(grounder->arena, const Fact *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Fact *fact = grounder->sources.items[i];
        if (!fact->has_value || !subplan_depends_on(computation->subplan, fact)) continue;
        computation->read_facts[evaluated->read_count] = fact;
        add_read(evaluated, i);
    }
    evaluated->work =
        WORK_PER_EVALUATED_TERM * (uint32_t)(computation->subplan->dead_ends.count +
                                             computation->subplan->solved_states.count);
    grounder->bytes += count * (sizeof(uint32_t) + sizeof(Fact *));
    grounder->facts->work += WORK_PER_PART * count;
}

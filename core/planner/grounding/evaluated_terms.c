/* The tests, effects and costs that the search cannot see into, and has computed for it. */
#include "planner/grounding/grounder.h"
#include "search/tuning.h"

/* Whether it has no value whichever branches it takes. */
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

GroundOpaque *new_opaque(Grounder *grounder, Computation computation, size_t most_reads) {
    GroundOpaque *opaque = NEW(grounder->arena, GroundOpaque);
    opaque->code = memcpy(NEW(grounder->arena, Computation), &computation, sizeof computation);
    opaque->reads = TAKE_ARRAY(grounder->arena, uint32_t, most_reads + 1);
    grounder->bytes += sizeof *opaque + sizeof computation +
                       most_reads * (sizeof(uint32_t) + sizeof(int64_t) + sizeof(bool));
    return opaque;
}

void add_read(GroundOpaque *opaque, uint32_t variable) {
    ((uint32_t *)opaque->reads)[opaque->read_count++] = variable;
}

GroundOpaque *opaque_of(Grounder *grounder, Draft *draft, const Residual *residual) {
    size_t count = residual->reads.count;
    int64_t *pinned = TAKE_ARRAY(grounder->arena, int64_t, count);
    bool *is_absent = NEW_ARRAY(grounder->arena, bool, count);
    GroundOpaque *opaque = new_opaque(grounder, (Computation){residual, pinned, is_absent}, count);
    opaque->work = WORK_PER_OPAQUE_TERM * (residual->expr->cost + 2);
    Draft if_all_are_read = {.is_possible = true};
    for (size_t i = 0; i < count; i++) {
        const Ref *ref = residual->reads.items[i];
        pinned[i] = is_agents_location(ref) ? draft->spot : -1;
        if (pinned[i] >= 0) continue;
        const Fact *fact = fact_for(grounder, &if_all_are_read, ref);
        is_absent[i] = !fact->has_value;
        if (ref->kind == REF_COUNT)
            PUSH_IN(grounder->arena, grounder->countings, (Counting){opaque, (uint32_t)i, fact});
        add_read(opaque, variable_of(grounder, fact));
    }
    draft->is_possible &= if_all_are_read.is_possible || !is_never_known(residual->expr, is_absent);
    return opaque;
}

void finish_counting(Grounder *grounder, Counting counting) {
    Facts *facts = grounder->facts;
    GroundOpaque *opaque = counting.opaque;
    Computation *computation = (Computation *)opaque->code;
    size_t before = computation->counted.count;
    for (size_t i = 0; i < facts->all.count && facts->work <= facts->work_limit; i++) {
        const Fact *item = facts->all.items[i];
        int64_t change = count_change(facts, counting.count, item);
        if (change)
            PUSH_IN(
                grounder->arena, computation->counted,
                (CountedItem){counting.read, variable_of(grounder, item), item->value.i, change});
    }
    size_t added = computation->counted.count - before;
    opaque->reads = memcpy(TAKE_ARRAY(grounder->arena, uint32_t, opaque->read_count + added),
                           opaque->reads, opaque->read_count * sizeof *opaque->reads);
    for (size_t i = before; i < before + added; i++)
        add_read(opaque, computation->counted.items[i].variable);
    grounder->bytes += opaque->read_count * sizeof(uint32_t) + added * sizeof(CountedItem) * 3;
    facts->work += facts->all.count + added * sizeof(CountedItem) * 2;
}

static OpaqueAnswer compute_residual(Facts *facts, const GroundOpaque *opaque, const Cell *state,
                                     Cell *result) {
    const Computation *computation = opaque->code;
    if (facts->work > facts->work_limit) return OPAQUE_ERROR;
    size_t count = computation->residual->reads.count;
    Cell reads[count + 1];
    for (size_t i = 0, next = 0; i < count; i++)
        reads[i] = computation->pinned[i] < 0 ? state[opaque->reads[next++]]
                                              : (Cell){computation->pinned[i]};
    for (size_t i = 0; i < computation->counted.count; i++) {
        const CountedItem *item = &computation->counted.items[i];
        if (state[item->variable].i != item->was) reads[item->read].i += item->change;
    }
    OpaqueAnswer answer =
        facts_compute(facts, computation->residual, reads, computation->is_absent, result);
    if (answer == OPAQUE_NO_VALUE && computation->priced) facts->unpriced = computation->priced;
    return answer;
}

OpaqueAnswer ground_compute(void *context, const GroundOpaque *opaque, const Cell *state,
                            Cell *result) {
    const Computation *computation = opaque->code;
    if (computation->lesson) {
        result->i = subplan_allows(computation->lesson, computation->heeded, opaque, state);
        return OPAQUE_VALUE;
    }
    result->f = computation->constant;
    OpaqueAnswer answer =
        computation->residual ? compute_residual(context, opaque, state, result) : OPAQUE_VALUE;
    double travel = computation->travel +
                    (computation->table ? computation->table[state[computation->place].i] : 0);
    if (answer != OPAQUE_VALUE || travel == 0 || result->f < 0) return answer;
    result->f += travel;
    return isinf(travel) ? OPAQUE_NO_VALUE : answer;
}

double apply_lesson(Grounder *grounder, Draft *draft) {
    const SubplanCache *lessons = grounder->choice->lessons;
    if (!lessons) return 0;
    grounder->facts->work += lessons->count;
    const SubplanResult *lesson = subplan_find(lessons, &grounder->move);
    if (!lesson) return 0;
    if (lesson->dead_ends.count && !isinf(lesson->cost)) {
        GroundOpaque *opaque = new_opaque(grounder, (Computation){.lesson = lesson}, 0);
        PUSH_IN(grounder->arena, grounder->dead_end_tests, opaque);
        PUSH_IN(grounder->arena, draft->tests, (GroundTest){.opaque = opaque});
    }
    return lesson->cost;
}

void finish_dead_end_test(Grounder *grounder, GroundOpaque *opaque) {
    Computation *computation = (Computation *)opaque->code;
    size_t count = grounder->sources.count;
    opaque->reads = TAKE_ARRAY(grounder->arena, uint32_t, count + 1);
    computation->heeded = TAKE_ARRAY(grounder->arena, const Fact *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Fact *fact = grounder->sources.items[i];
        if (!fact->has_value || !subplan_heeds(computation->lesson, fact)) continue;
        computation->heeded[opaque->read_count] = fact;
        add_read(opaque, i);
    }
    opaque->work = WORK_PER_OPAQUE_TERM * (uint32_t)(computation->lesson->dead_ends.count +
                                                     computation->lesson->openings.count);
    grounder->bytes += count * (sizeof(uint32_t) + sizeof(Fact *));
    grounder->facts->work += WORK_PER_PART * count;
}

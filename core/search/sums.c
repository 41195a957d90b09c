/* See sums.h. */
#include "search/sums.h"

#include "base/hash.h"
#include "search/tuning.h"

typedef struct SumPart {
    const struct SumPart *next; /* of the same variable */
    uint32_t sum;
    int64_t factor;
} SumPart;

typedef struct {
    SearchSpace *space;
    Arena *arena;
    Sums sums;
    uint32_t *table; /* by hash: a sum's number plus 1 */
    size_t table_size;
    const SumPart **parts;        /* by variable */
    uint32_t *effect_of;          /* by sum: its place in `effects` */
    VECTOR(GroundEffect) effects; /* of the action that is being rewritten */
} Rewriter;

static bool is_linear(const GroundTest *test) { return test->evaluated && test->evaluated->linear; }

/* The needs of the actions, and after them the goals. */
static GroundConjunction conjunction_at(const GroundTask *task, size_t index) {
    return index < task->action_count ? task->actions[index].needs
                                      : task->goals[index - task->action_count];
}

static size_t count_linear(GroundConjunction all) {
    size_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) count += is_linear(&all.tests[i]);
    return count;
}

static bool is_same_sum(const EvaluatedTerm *a, const EvaluatedTerm *b) {
    return a->read_count == b->read_count &&
           !memcmp(a->reads, b->reads, a->read_count * sizeof *a->reads) &&
           !memcmp(a->linear->factors, b->linear->factors, a->read_count * sizeof(int64_t));
}

static uint32_t find_or_add_sum(Rewriter *rewriter, const EvaluatedTerm *term) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < term->read_count; i++)
        hash = hash_add(hash_add(hash, term->reads[i]), (uint64_t)term->linear->factors[i]);
    rewriter->space->work += (2 + (uint64_t)term->read_count) * WORK_PER_ITEM;
    size_t at = hash % rewriter->table_size;
    for (; rewriter->table[at]; at = (at + 1) % rewriter->table_size) {
        assert(rewriter->sums.items);
        if (is_same_sum(rewriter->sums.items[rewriter->table[at] - 1], term))
            return rewriter->table[at] - 1;
    }
    uint32_t sum = (uint32_t)rewriter->sums.count;
    PUSH_IN(rewriter->arena, rewriter->sums, term);
    rewriter->table[at] = sum + 1;
    SumPart *parts = TAKE_ARRAY(rewriter->arena, SumPart, term->read_count);
    for (uint32_t i = 0; i < term->read_count; i++) {
        parts[i] = (SumPart){rewriter->parts[term->reads[i]], sum, term->linear->factors[i]};
        rewriter->parts[term->reads[i]] = &parts[i];
    }
    return sum;
}

static GroundConjunction replace_tests(Rewriter *rewriter, GroundConjunction all) {
    if (!count_linear(all)) return all;
    GroundTest *tests = TAKE_ARRAY(rewriter->arena, GroundTest, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        tests[i] = all.tests[i];
        if (!is_linear(&tests[i])) continue;
        const EvaluatedTerm *term = tests[i].evaluated;
        tests[i] =
            (GroundTest){rewriter->space->task.variable_count + find_or_add_sum(rewriter, term),
                         term->linear->relation,
                         {term->linear->bound}};
    }
    rewriter->space->work += 2 * (uint64_t)all.count;
    return (GroundConjunction){tests, all.count};
}

/* A constant that is added to a part adds a constant to the sum. After any other effect the sum is
 * computed again. */
static void add_to_sum(Rewriter *rewriter, const GroundEffect *effect, const SumPart *part) {
    assert(rewriter->sums.items);
    uint32_t variable = rewriter->space->task.variable_count + part->sum;
    uint32_t *place = &rewriter->effect_of[part->sum];
    if (*place >= rewriter->effects.count || rewriter->effects.items[*place].variable != variable) {
        *place = (uint32_t)rewriter->effects.count;
        PUSH_IN(rewriter->arena, rewriter->effects, (GroundEffect){variable, .adds = true});
    }
    GroundEffect *total = &rewriter->effects.items[*place];
    int64_t amount = 0;
    if (!effect->adds || effect->evaluated || total->evaluated ||
        __builtin_mul_overflow(effect->value.i, part->factor, &amount) ||
        __builtin_add_overflow(total->value.i, amount, &total->value.i))
        *total = (GroundEffect){variable, .evaluated = rewriter->sums.items[part->sum]};
    rewriter->space->work += WORK_PER_ITEM;
}

static void add_effects_on_sums(Rewriter *rewriter, GroundAction *action) {
    rewriter->effects.count = 0;
    for (uint32_t i = 0; i < action->effect_count; i++) {
        const GroundEffect *effect = &action->effects[i];
        for (const SumPart *part = rewriter->parts[effect->variable]; part; part = part->next)
            add_to_sum(rewriter, effect, part);
    }
    if (!rewriter->effects.count) return;
    GroundEffect *effects =
        TAKE_ARRAY(rewriter->arena, GroundEffect, action->effect_count + rewriter->effects.count);
    action->effects = memcpy(effects, action->effects, action->effect_count * sizeof *effects);
    for (size_t i = 0; i < rewriter->effects.count; i++) {
        const GroundEffect *effect = &rewriter->effects.items[i];
        if (effect->evaluated || effect->value.i) effects[action->effect_count++] = *effect;
    }
    rewriter->space->work += 2 * (uint64_t)action->effect_count;
}

Sums sums_replace_tests(SearchSpace *space, Arena *arena, uint64_t budget) {
    GroundTask task = space->task;
    size_t test_count = 0;
    for (size_t i = 0; i < task.action_count + (size_t)task.goal_count; i++)
        test_count += count_linear(conjunction_at(&task, i));
    if (!test_count) return (Sums){0};

    Rewriter rewriter = {space, arena, .table = NEW_ARRAY(arena, uint32_t, 2 * test_count),
                         .table_size = 2 * test_count,
                         .parts = NEW_ARRAY(arena, const SumPart *, task.variable_count)};
    GroundAction *actions = TAKE_ARRAY(arena, GroundAction, task.action_count);
    GroundConjunction *goals = TAKE_ARRAY(arena, GroundConjunction, task.goal_count);
    for (uint32_t i = 0; i < task.goal_count; i++)
        goals[i] = replace_tests(&rewriter, task.goals[i]);
    for (uint32_t i = 0; i < task.action_count; i++) {
        actions[i] = task.actions[i];
        actions[i].needs = replace_tests(&rewriter, actions[i].needs);
    }
    space->work += (uint64_t)task.action_count * WORK_PER_ITEM;
    rewriter.effect_of = NEW_ARRAY(arena, uint32_t, rewriter.sums.count);
    for (uint32_t i = 0; i < task.action_count; i++) {
        if (space->work > budget / SUMS_PER_BUDGET) return (Sums){0};
        add_effects_on_sums(&rewriter, &actions[i]);
    }
    GroundVariable *variables =
        NEW_ARRAY(arena, GroundVariable, task.variable_count + rewriter.sums.count);
    memcpy(variables, task.variables, task.variable_count * sizeof *variables);
    space->given = memcpy(NEW(arena, GroundTask), &task, sizeof task);
    space->task = (GroundTask){variables,
                               actions,
                               goals,
                               task.variable_count + (uint32_t)rewriter.sums.count,
                               task.action_count,
                               task.goal_count};
    return rewriter.sums;
}

GroundTest given_test(const SearchSpace *space, GroundTest test) {
    if (test.evaluated || !space->slots[test.variable].sum) return test;
    const GroundTask *task = &space->task;
    for (size_t i = 0; i < task->action_count + (size_t)task->goal_count; i++) {
        GroundConjunction all = conjunction_at(task, i);
        for (uint32_t j = 0; j < all.count; j++) {
            const GroundTest *other = &all.tests[j];
            /* `test` may be one half of an ==. */
            if (!other->evaluated && other->variable == test.variable &&
                other->value.i == test.value.i &&
                (other->relation == test.relation || other->relation == RELATION_EQUAL))
                return conjunction_at(space->given, i).tests[j];
        }
    }
    return test;
}

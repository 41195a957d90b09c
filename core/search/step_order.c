/* Steps that use one variable in the same way, one after another, form a group. For example, three
 * steps that only read `has_axe` are a group, and so are two that add to `wood`. The steps of a
 * group can go in any order, but each must wait for the whole group before it. */
#include "search/step_order.h"

#include "search/open_list.h"
#include "search/space.h"

typedef enum { USE_READS, USE_SETS, USE_RAISES, USE_LOWERS, USE_OTHER } UseKind;

typedef struct Group Group;

/* Steps of one action that follow each other. They stay together. */
typedef struct {
    uint32_t first, count;
    uint32_t waits_for; /* groups */
    struct Use *uses;
} Run;

/* How one run uses one variable. */
typedef struct Use {
    struct Use *next_of_run, *next_of_group;
    Group *group;
    uint32_t run, variable;
    UseKind kind;
    int64_t detail; /* the value that it sets, or the least that must be left after it lowers */
    int64_t amount;
} Use;

struct Group {
    Use *uses;
    Group *before, *after;
    uint32_t unplaced;
};

typedef struct {
    Arena *arena;
    const GroundTask *task;
    Run *runs;
    uint32_t run_count;
    Use **last_uses; /* by variable */
    uint64_t work;
} Ordering;

/* The newest run's use of the variable. A new use only reads. */
static Use *use_of(Ordering *ordering, uint32_t variable) {
    uint32_t run = ordering->run_count - 1;
    Use *last = ordering->last_uses[variable];
    ordering->work += 4;
    if (last && last->run == run) return last;
    Use *use = TAKE_ARRAY(ordering->arena, Use, 1);
    *use = (Use){ordering->runs[run].uses, NULL, last ? last->group : NULL, run, variable};
    return ordering->runs[run].uses = ordering->last_uses[variable] = use;
}

static void note_read(Ordering *ordering, uint32_t variable) {
    Use *use = use_of(ordering, variable);
    if (use->kind != USE_READS) use->kind = USE_OTHER;
}

static void note_reads(Ordering *ordering, const EvaluatedTerm *term) {
    for (uint32_t i = 0; term && i < term->read_count; i++) note_read(ordering, term->reads[i]);
}

static void note_effect(Ordering *ordering, const GroundEffect *effect) {
    const GroundVariable *variable = &ordering->task->variables[effect->variable];
    Use *use = use_of(ordering, effect->variable);
    /* A sum of floats depends on its order. */
    use->kind = effect->evaluated || (effect->adds && variable->is_float) ? USE_OTHER
                : !effect->adds                                           ? USE_SETS
                : effect->value.i < 0                                     ? USE_LOWERS
                                                                          : USE_RAISES;
    use->amount = effect->value.i;
    use->detail = !effect->adds ? effect->value.i : variable->has_min ? variable->min.i : INT64_MIN;
}

static void note_test(Ordering *ordering, const GroundTest *test) {
    Use *use = use_of(ordering, test->variable);
    int64_t left = 0;
    if (use->kind != USE_LOWERS || test->relation != RELATION_AT_LEAST ||
        __builtin_add_overflow(test->value.i, use->amount, &left))
        note_read(ordering, test->variable);
    else if (left > use->detail) use->detail = left;
}

static void join_group(Ordering *ordering, Use *use) {
    Group *group = use->group;
    if (!group || use->kind == USE_OTHER || group->uses->kind != use->kind ||
        group->uses->detail != use->detail) {
        use->group = TAKE_ARRAY(ordering->arena, Group, 1);
        *use->group = (Group){.before = group};
        if (group) group->after = use->group;
        group = use->group;
    }
    use->next_of_group = group->uses;
    group->uses = use;
    group->unplaced++;
    ordering->runs[use->run].waits_for += group->before != NULL;
}

static void add_run(Ordering *ordering, const GroundAction *action, uint32_t first) {
    Run *run = &ordering->runs[ordering->run_count++];
    *run = (Run){first};
    for (uint32_t i = 0; i < action->effect_count; i++) note_effect(ordering, &action->effects[i]);
    for (uint32_t i = 0; i < action->effect_count; i++)
        note_reads(ordering, action->effects[i].evaluated);
    for (const GroundTest *test = action->needs.tests;
         test < action->needs.tests + action->needs.count; test++) {
        if (test->evaluated) note_reads(ordering, test->evaluated);
        else note_test(ordering, test);
    }
    note_reads(ordering, action->evaluated_cost);
    if (action->cost_table) note_read(ordering, action->cost_variable);
    for (Use *use = run->uses; use; use = use->next_of_run) join_group(ordering, use);
}

const SearchStep *order_steps(Arena *arena, const GroundTask *task, const SearchStep *steps,
                              uint32_t count, uint64_t *work) {
    uint32_t run_count = count > 0;
    bool is_ordered = true;
    for (uint32_t i = 1; i < count; i++) {
        run_count += steps[i].action != steps[i - 1].action;
        is_ordered &= steps[i].action >= steps[i - 1].action;
    }
    if (is_ordered) return steps;

    Ordering ordering = {arena, task, TAKE_ARRAY(arena, Run, run_count),
                         .last_uses = NEW_ARRAY(arena, Use *, task->variable_count)};
    Run *runs = ordering.runs;
    BoundedStore ready = open_list_in(arena, run_count);
    for (uint32_t i = 0; i < count; i++) {
        if (!i || steps[i].action != steps[i - 1].action) {
            add_run(&ordering, &task->actions[steps[i].action], i);
            if (!runs[ordering.run_count - 1].waits_for)
                open_push(&ready, steps[i].action, 0, ordering.run_count - 1);
        }
        runs[ordering.run_count - 1].count++;
    }
    SearchStep *ordered = TAKE_ARRAY(arena, SearchStep, count), *next = ordered;
    for (uint32_t index; (index = open_pop(&ready)) != NOT_STORED;) {
        for (uint32_t i = 0; i < runs[index].count; i++) *next++ = steps[runs[index].first + i];
        for (const Use *use = runs[index].uses; use; use = use->next_of_run) {
            if (--use->group->unplaced || !use->group->after) continue;
            for (const Use *later = use->group->after->uses; later; later = later->next_of_group) {
                if (!--runs[later->run].waits_for)
                    open_push(&ready, steps[runs[later->run].first].action, 0, later->run);
            }
        }
    }
    *work += ordering.work + count;
    return ordered;
}

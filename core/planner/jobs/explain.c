/* Describes a plan, or why there is none, with the names that the brain declares. */
#include "planner/jobs/job.h"
#include "search/tuning.h"
#include "value/convert.h"

static const char too_long[] = "a search among more candidates was given up as too long";

const char *step_text(Arena *arena, const StepSchema *schema) {
    const char *words = schema->model->name;
    for (size_t i = 0; i < schema->model->own_count; i++) {
        const Expr *argument = schema->arguments[i];
        words = scratch_format(arena, "%s%s%s%s", words, i ? ", " : "(",
                               argument->kind == EXPR_CONSTANT
                                   ? value_text(arena, argument->type, argument->constant)
                                   : "...",
                               i + 1 == schema->model->own_count ? ")" : "");
    }
    return words;
}

static const char *test_text(Arena *arena, const thk_brain *brain, const Fact *fact,
                             const GroundTest *test) {
    static const char *const signs[] = {
        [RELATION_EQUAL] = "==",   [RELATION_UNEQUAL] = "!=", [RELATION_LESS] = "<",
        [RELATION_AT_MOST] = "<=", [RELATION_GREATER] = ">",  [RELATION_AT_LEAST] = ">="};
    const Ref *ref = fact->ref;
    const char *name = expr_text(arena, brain, ref->read);
    if (ref->type != &bool_type)
        return scratch_format(arena, "%s %s %s", name, signs[test->relation],
                              value_text(arena, ref->type, &test->value));
    return relation_holds(test->relation, false, (Cell){1}, test->value)
               ? name
               : scratch_format(arena, ref->kind == REF_MEMBER ? "not (%s)" : "not %s", name);
}

static const char *range_text(Arena *arena, const thk_brain *brain, const Fact *fact) {
    Variable narrowed = *fact->ref->variable;
    narrowed.min = fact->range.min;
    narrowed.max = fact->range.max;
    const char *who = fact->ref->owner
                          ? scratch_format(arena, "entity %llu", (unsigned long long)fact->owner_id)
                          : "the agent";
    return scratch_format(arena, "%s keeps %s in %s", who, expr_text(arena, brain, fact->ref->read),
                          variable_range_text(&narrowed, arena));
}

static bool has_phrase(const Phrases *phrases, const char *phrase) {
    for (size_t i = 0; i < phrases->count; i++) {
        if (strcmp(phrases->items[i], phrase) == 0) return true;
    }
    return false;
}

void add_phrase(Arena *arena, Phrases *phrases, const char *phrase) {
    if (!has_phrase(phrases, phrase)) PUSH_IN(arena, *phrases, phrase);
}

static const char *joined(Arena *arena, const Phrases *phrases, const char *between) {
    const char *all = "";
    for (size_t i = 0; i < phrases->count; i++)
        all = scratch_format(arena, "%s%s%s", all, i ? between : "", phrases->items[i]);
    return all;
}

void note_left_out(Arena *arena, const thk_brain *brain, Plan *plan) {
    if (plan->left_out.further || plan->left_out.avoided)
        add_phrase(arena, &plan->untried, too_long);
    FOR_EACH_LANE (role, plan->left_out.at_limit)
        add_phrase(arena, &plan->untried,
                   scratch_format(arena,
                                  "only the first %d candidates for the role '%s' were tried",
                                  MAX_CANDIDATES, brain->roles.items[role]->name));
}

void report_untried_as_limit(Arena *arena, Plan *plan) {
    if (plan->outcome != SEARCH_NONE || !plan->untried.count) return;
    *plan = (Plan){SEARCH_BUDGET, .is_at_fixed_limit = !has_phrase(&plan->untried, too_long),
                   .reason = scratch_format(arena, "%s; this is no proof, since %s", plan->reason,
                                            joined(arena, &plan->untried, ", and "))};
}

/* Lists the conditions that no step works towards, because they explain the most. If there are
 * none, it lists all conditions that cannot be reached. */
void explain_none(Facts *facts, const Grounding *grounding, const SearchResult *result,
                  Plan *plan) {
    Arena *arena = &facts->arena;
    const thk_brain *brain = facts->brain;
    Phrases causes = {0}, notes = {0};
    size_t worded = 0;
    for (int roots_only = 1; roots_only >= 0 && !plan->missing.count; roots_only--) {
        for (size_t i = 0; i < result->need_count && plan->missing.count < MOST_MISSING &&
                           worded < MOST_WORDED_NEEDS;
             i++) {
            const GroundTest *test = &result->needs[i].test;
            const Fact *fact = test->evaluated ? NULL : grounding->facts[test->variable];
            if (test->evaluated && ((const Computation *)test->evaluated->code)->subplan) continue;
            if ((roots_only && !result->needs[i].is_root) ||
                (!test->evaluated && (!fact->ref || fact->ref->kind == REF_LOCATION)))
                continue;
            worded++;
            add_phrase(
                arena, &plan->missing,
                test->evaluated
                    ? expr_text(arena, brain,
                                ((const Computation *)test->evaluated->code)->residual->source)
                    : test_text(arena, brain, fact, test));
            if (fact && fact->is_narrowed && notes.count < MOST_MISSING)
                add_phrase(arena, &notes, range_text(arena, brain, fact));
        }
    }
    if (plan->missing.count)
        add_phrase(arena, &causes,
                   scratch_format(arena, "nothing can bring about %s",
                                  joined(arena, &plan->missing, ", or ")));
    for (size_t i = 0; i < notes.count; i++) add_phrase(arena, &causes, notes.items[i]);
    FOR_EACH_LANE (number, grounding->unfilled) {
        const PlanRole *role = brain->roles.items[number];
        add_phrase(arena, &causes,
                   scratch_format(arena, "the role '%s' finds no entity%s", role->name,
                                  role->is_strict ? " that the agent does not avoid" : ""));
    }
    if (grounding->unread && grounding->unread->read)
        add_phrase(arena, &causes,
                   scratch_format(arena, "%s has no value",
                                  expr_text(arena, brain, grounding->unread->read)));
    if (grounding->unreachable_step && grounding->unreachable_place->read)
        add_phrase(arena, &causes,
                   scratch_format(arena, "there is no way to %s for '%s'",
                                  expr_text(arena, brain, grounding->unreachable_place->read),
                                  step_text(arena, grounding->unreachable_step)));
    if (facts->step_without_cost)
        add_phrase(arena, &causes,
                   scratch_format(arena, "the cost of '%s' has no value",
                                  step_text(arena, facts->step_without_cost)));
    plan->reason = causes.count ? joined(arena, &causes, "; ")
                                : "no order of steps meets all that the goal asks for";
}

/* ---- Steps ---- */

static WireMap describe_move(Arena *arena, const thk_brain *brain, const PlanMove *move) {
    const Model *model = move->schema->model;
    WireMap step = {0}, arguments = {0};
    for (size_t i = 0; i < model->own_count; i++) {
        const Expr *argument = move->schema->arguments[i];
        if (argument->kind == EXPR_CONSTANT)
            wire_put(arena, &arguments, model->symbol->signature.parameters[i].name,
                     value_to_wire(&no_entities, arena, argument->type, argument->constant));
    }
    const Candidate *next = move->bindings;
    FOR_EACH_LANE (role, move->schema->roles)
        wire_put(arena, &arguments, brain->roles.items[role]->name, thk_uint(next++->id));
    wire_put(arena, &step, "action", thk_string(model->name));
    wire_put(arena, &step, "args", wire_map(arguments));
    wire_put(arena, &step, "cost", thk_float(move->cost));
    return step;
}

static thk_value describe_level(Arena *arena, const thk_brain *brain, const PlanMove *moves,
                                size_t count, uint32_t depth) {
    WireArray steps = {0};
    for (size_t i = 0, inner = 0; i < count; i++) {
        if (moves[i].depth > depth) continue;
        if (moves[i].schema->model) {
            WireMap step = describe_move(arena, brain, &moves[i]);
            if (moves[i].schema->subgoal)
                wire_put(arena, &step, "steps",
                         describe_level(arena, brain, &moves[inner], i - inner, depth + 1));
            PUSH_IN(arena, steps, wire_map(step));
        }
        inner = i + 1;
    }
    return wire_array(steps);
}

thk_value moves_describe(Arena *arena, const thk_brain *brain, const PlanMove *moves,
                         size_t count) {
    return describe_level(arena, brain, moves, count, 0);
}

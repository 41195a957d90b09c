/* Auxiliary facts are variables that the planner adds to a task. They do not exist in the world.
 * - For each entity of an `each` role, a flag says that a step has used the entity.
 * - For any other role, two counters say how many entities are ruled out from each end of the
 *   role's list. A step that takes the third of five entities sets both to 2, so later steps can
 *   take only that entity.
 * - For each stage of an ordered goal, one flag says that the stage is reached, and another that a
 *   step has worked on it. A stage can be reached only while no step has worked on a later one. */
#include "planner/grounding/grounder.h"

/* The action needs the fact to be at most `allowed`, and sets it to `after`. */
static void use_auxiliary(Grounder *grounder, ActionDraft *draft, const Fact *auxiliary,
                          int64_t allowed, int64_t after) {
    add_test(grounder, draft, auxiliary, allowed ? RELATION_AT_MOST : RELATION_EQUAL,
             (Cell){allowed});
    if (after) add_effect(grounder, draft, auxiliary, (GroundEffect){.value = {after}});
    grounder->facts->work += WORK_PER_PART;
}

static void add_role_facts(Grounder *grounder, ActionDraft *draft, const StepSchema *schema) {
    Facts *facts = grounder->facts;
    FOR_EACH_LANE (number, schema->roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if (role->is_each && schema->model)
            use_auxiliary(grounder, draft, facts_flag(facts, role, facts->bound[number]), 0, 1);
        int64_t last = (int64_t)grounder->role_entities[number].count - 1, nth = 0;
        if (role->is_each || last < 1) continue;
        while (nth < last && grounder->role_entities[number].items[nth] != facts->bound[number])
            nth++;
        facts->work += (uint64_t)nth;
        use_auxiliary(grounder, draft, facts_counter(facts, role, 0, last), nth, nth);
        use_auxiliary(grounder, draft, facts_counter(facts, role, 1, last), last - nth, last - nth);
    }
}

/* ---- Ordered goals ---- */

static const Fact *stage_reached_fact(Grounder *grounder, const Goal *goal, size_t stage) {
    return facts_flag(grounder->facts, goal, 2 * stage);
}
static const Fact *stage_touched_fact(Grounder *grounder, const Goal *goal, size_t stage) {
    return facts_flag(grounder->facts, goal, 2 * stage + 1);
}

static const Supplies *supplies_of(Grounder *grounder, const Goal *goal) {
    size_t at = 0;
    while (at < grounder->supplies.count && grounder->supplies.items[at].goal != goal) at++;
    if (at == grounder->supplies.count) {
        Supplies found = supplies_find(grounder->arena, grounder->facts, goal,
                                       first_stage(grounder, goal), grounder->most_work);
        grounder->bytes +=
            grounder->facts->brain->domain->schemas.count * (1 + sizeof *found.stages);
        PUSH_IN(grounder->arena, grounder->supplies, found);
    }
    return &grounder->supplies.items[at];
}

void need_last_stage(Grounder *grounder, ActionDraft *draft, const Goal *goal) {
    add_test(grounder, draft, stage_reached_fact(grounder, goal, goal->stages.count - 1),
             RELATION_EQUAL, (Cell){1});
}

static void add_order_facts(Grounder *grounder, ActionDraft *draft, const StepSchema *schema,
                            const Goal *goal) {
    size_t first = first_stage(grounder, goal), count = goal->stages.count;
    if (schema->goal == goal) {
        if (schema->stage > first)
            add_test(grounder, draft, stage_reached_fact(grounder, goal, schema->stage - 1),
                     RELATION_EQUAL, (Cell){1});
        for (size_t later = schema->stage + 1; later < count; later++)
            add_test(grounder, draft, stage_touched_fact(grounder, goal, later), RELATION_EQUAL,
                     (Cell){0});
        add_effect(grounder, draft, stage_reached_fact(grounder, goal, schema->stage),
                   (GroundEffect){.value = {1}});
    } else if (schema->order == goal) {
        need_last_stage(grounder, draft, goal);
        for (size_t auxiliary = 0; auxiliary < 2 * count; auxiliary++)
            add_effect(grounder, draft, facts_flag(grounder->facts, goal, auxiliary),
                       (GroundEffect){0});
    } else if (count > first + 1) {
        size_t stage = stage_worked_on(supplies_of(grounder, goal), schema);
        if (stage > first)
            add_effect(grounder, draft, stage_touched_fact(grounder, goal, stage),
                       (GroundEffect){.value = {1}});
        grounder->facts->work += WORK_PER_PART * count;
    }
}

void add_auxiliary_facts(Grounder *grounder, ActionDraft *draft, const StepSchema *schema) {
    if (!draft->is_barred) add_role_facts(grounder, draft, schema);
    if (!goal_is_plain(grounder->problem->goal))
        add_order_facts(grounder, draft, schema, grounder->problem->goal);
    for (size_t i = 0; i < grounder->problem->orders.count; i++)
        add_order_facts(grounder, draft, schema, grounder->problem->orders.items[i]);
}

/* Adds to each action that has a place what the way there costs, by where the agent is. */
#include "plan/grounder.h"

void note_cut_off(Grounder *grounder, const Schema *schema, const Ref *place) {
    if (grounder->result->cut_off) return;
    grounder->result->cut_off = schema;
    grounder->result->cut_off_place = place;
}

/* From a boundary, the way on starts at its point that is nearest to where the plan starts. That is
 * only sure to be right if there is nowhere else to come from or go to. */
static bool assumes_a_point(const Facts *facts, const bool *is_stop) {
    size_t stops = 0;
    bool has_boundary = false;
    for (size_t i = 0; i < facts->spots.count; i++) {
        stops += is_stop[i];
        has_boundary |= is_stop[i] && facts->spots.items[i].shape.polygon;
    }
    return has_boundary && stops > 1;
}

/* The agent can only be where it starts, or where a step leaves it. */
void add_travel(Grounder *grounder) {
    Facts *facts = grounder->facts;
    const Fact *agent = facts_get(facts, facts->brain->domain->whereabouts);
    size_t count = facts->spots.count;
    bool *is_stop = NEW_ARRAY(grounder->arena, bool, count);
    double **tables = NEW_ARRAY(grounder->arena, double *, count);
    for (size_t i = 0; i < grounder->journeys.count; i++)
        is_stop[grounder->journeys.items[i].start] = true;
    for (size_t i = 0; i < grounder->drop_spots.count; i++)
        is_stop[grounder->drop_spots.items[i]] = true;
    grounder->result->is_approximate = assumes_a_point(facts, is_stop);
    int64_t origin = state_get(grounder->state, agent).i;
    is_stop[origin] = true;
    for (size_t i = 0; i < grounder->journeys.count && facts->work <= grounder->most_work; i++) {
        size_t to = grounder->journeys.items[i].start;
        GroundAction *action = &grounder->actions.items[grounder->journeys.items[i].action];
        const Schema *schema = grounder->moves.items[grounder->journeys.items[i].action].schema;
        if (!tables[to]) {
            tables[to] = TAKE_ARRAY(grounder->arena, double, count);
            for (size_t from = 0; from < count; from++) {
                tables[to][from] =
                    is_stop[from] ? travel_cost(facts, from, to, grounder->most_work) : INFINITY;
                if (tables[to][from] < 0) grounder->result->negative = schema;
            }
            if (isinf(tables[to][origin])) note_cut_off(grounder, schema, start_of(schema));
            facts->work += count;
        }
        action->cost_variable = variable_of(grounder, agent);
        if (!grounder->choice->is_last_resort) action->cost_table = tables[to];
        else if (!action->opaque_cost)
            action->opaque_cost = new_opaque(grounder, (Computation){.constant = action->cost}, 0);
        if (!action->opaque_cost) continue;
        GroundOpaque *opaque = (GroundOpaque *)action->opaque_cost;
        add_read(opaque, action->cost_variable);
        ((Computation *)opaque->code)->place = action->cost_variable;
        ((Computation *)opaque->code)->table = tables[to];
    }
}

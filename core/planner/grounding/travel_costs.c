/* Gives each action that has a place a table of travel costs, indexed by the agent's location. */
#include "planner/grounding/grounder.h"

void note_unreachable(Grounder *grounder, const StepSchema *schema, const Ref *place) {
    if (grounder->result->unreachable_step) return;
    grounder->result->unreachable_step = schema;
    grounder->result->unreachable_place = place;
}

/* Whether the costs are approximate. Travel from a polygon starts at its point that is nearest to
 * where the plan starts. That is certain to be right only if there is no other stop. */
static bool assumes_a_point(const Facts *facts, const bool *is_stop) {
    size_t stops = 0;
    bool has_boundary = false;
    for (size_t i = 0; i < facts->locations.count; i++) {
        stops += is_stop[i];
        has_boundary |= is_stop[i] && facts->locations.items[i].shape.polygon;
    }
    return has_boundary && stops > 1;
}

/* A stop is a location where the agent can be: where it starts, or where a step leaves it. */
void find_stops(Grounder *grounder) {
    Facts *facts = grounder->facts;
    const Fact *agent = facts_get(facts, facts->brain->domain->agent_location);
    size_t count = grounder->location_count = facts->locations.count;
    bool *is_stop = grounder->is_stop = NEW_ARRAY(grounder->arena, bool, count);
    grounder->tables = NEW_ARRAY(grounder->arena, double *, count);
    for (size_t i = 0; i < grounder->travel_actions.count; i++)
        is_stop[grounder->travel_actions.items[i].start] = true;
    for (size_t i = 0; i < grounder->delivery_locations.count; i++)
        is_stop[grounder->delivery_locations.items[i]] = true;
    grounder->result->is_approximate = assumes_a_point(facts, is_stop);
    grounder->origin = (size_t)state_get(grounder->state, agent).i;
    is_stop[grounder->origin] = true;
}

/* `schema` is the first step that goes to the location `to`. */
static double *make_cost_table(Grounder *grounder, size_t to, const StepSchema *schema) {
    double *table = TAKE_ARRAY(grounder->arena, double, grounder->location_count);
    for (size_t from = 0; from < grounder->location_count; from++) {
        table[from] = grounder->is_stop[from]
                          ? travel_cost(grounder->facts, from, to, grounder->most_work)
                          : INFINITY;
        if (table[from] < 0) grounder->result->negative = schema;
    }
    if (isinf(table[grounder->origin])) note_unreachable(grounder, schema, start_of(schema));
    grounder->facts->work += grounder->location_count;
    grounder->bytes += grounder->location_count * sizeof *table;
    return table;
}

void add_travel(Grounder *grounder, TravelAction travel_action) {
    Facts *facts = grounder->facts;
    GroundAction *action = &grounder->actions.items[travel_action.action];
    double **table = &grounder->tables[travel_action.start];
    if (!*table)
        *table = make_cost_table(grounder, travel_action.start,
                                 grounder->moves.items[travel_action.action].schema);
    action->cost_variable =
        variable_of(grounder, facts_get(facts, facts->brain->domain->agent_location));
    if (!grounder->choice->is_last_resort) action->cost_table = *table;
    else if (!action->evaluated_cost)
        action->evaluated_cost =
            new_evaluated_term(grounder, (Computation){.constant = action->cost}, 0);
    if (!action->evaluated_cost) return;
    EvaluatedTerm *evaluated = (EvaluatedTerm *)action->evaluated_cost;
    add_read(evaluated, action->cost_variable);
    ((Computation *)evaluated->code)->place = action->cost_variable;
    ((Computation *)evaluated->code)->table = *table;
}

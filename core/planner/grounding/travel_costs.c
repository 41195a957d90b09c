/* Adds to each action that has a place what the way there costs, by where the agent is. */
#include "planner/grounding/grounder.h"

void note_cut_off(Grounder *grounder, const StepSchema *schema, const Ref *place) {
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
void find_stops(Grounder *grounder) {
    Facts *facts = grounder->facts;
    const Fact *agent = facts_get(facts, facts->brain->domain->whereabouts);
    size_t count = grounder->spot_count = facts->spots.count;
    bool *is_stop = grounder->is_stop = NEW_ARRAY(grounder->arena, bool, count);
    grounder->tables = NEW_ARRAY(grounder->arena, double *, count);
    for (size_t i = 0; i < grounder->journeys.count; i++)
        is_stop[grounder->journeys.items[i].start] = true;
    for (size_t i = 0; i < grounder->drop_spots.count; i++)
        is_stop[grounder->drop_spots.items[i]] = true;
    grounder->result->is_approximate = assumes_a_point(facts, is_stop);
    grounder->origin = (size_t)state_get(grounder->state, agent).i;
    is_stop[grounder->origin] = true;
}

/* `schema` is the first step that goes to the spot `to`. */
static double *make_cost_table(Grounder *grounder, size_t to, const StepSchema *schema) {
    double *table = TAKE_ARRAY(grounder->arena, double, grounder->spot_count);
    for (size_t from = 0; from < grounder->spot_count; from++) {
        table[from] = grounder->is_stop[from]
                          ? travel_cost(grounder->facts, from, to, grounder->most_work)
                          : INFINITY;
        if (table[from] < 0) grounder->result->negative = schema;
    }
    if (isinf(table[grounder->origin])) note_cut_off(grounder, schema, start_of(schema));
    grounder->facts->work += grounder->spot_count;
    grounder->bytes += grounder->spot_count * sizeof *table;
    return table;
}

void add_travel(Grounder *grounder, Journey journey) {
    Facts *facts = grounder->facts;
    GroundAction *action = &grounder->actions.items[journey.action];
    double **table = &grounder->tables[journey.start];
    if (!*table)
        *table =
            make_cost_table(grounder, journey.start, grounder->moves.items[journey.action].schema);
    action->cost_variable =
        variable_of(grounder, facts_get(facts, facts->brain->domain->whereabouts));
    if (!grounder->choice->is_last_resort) action->cost_table = *table;
    else if (!action->opaque_cost)
        action->opaque_cost = new_opaque(grounder, (Computation){.constant = action->cost}, 0);
    if (!action->opaque_cost) return;
    GroundOpaque *opaque = (GroundOpaque *)action->opaque_cost;
    add_read(opaque, action->cost_variable);
    ((Computation *)opaque->code)->place = action->cost_variable;
    ((Computation *)opaque->code)->table = *table;
}

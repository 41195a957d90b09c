#include "queries.h"

#include "pddl/strips.h"
#include "support/files.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static bool refuse(const char *path, const char *problem) {
    (void)fprintf(stderr, "%s: %s\n", path, problem);
    return false;
}

static GroundConjunction conjunction_of(Arena *arena, StripsLiterals literals) {
    GroundTest *tests = NEW_ARRAY(arena, GroundTest, literals.count);
    for (uint32_t i = 0; i < literals.count; i++)
        tests[i] = (GroundTest){literals.items[i].fact, RELATION_EQUAL, {literals.items[i].value}};
    return (GroundConjunction){tests, literals.count};
}

static GroundAction action_of(Arena *arena, const StripsAction *action) {
    GroundEffect *effects = NEW_ARRAY(arena, GroundEffect, action->effects.count);
    for (uint32_t i = 0; i < action->effects.count; i++) {
        StripsLiteral effect = action->effects.items[i];
        effects[i] = (GroundEffect){.variable = effect.fact, .value.i = effect.value};
    }
    return (GroundAction){conjunction_of(arena, action->needs), effects, action->effects.count,
                          .cost = action->cost};
}

static GroundTask task_of(Arena *arena, const StripsAction *actions, uint32_t action_count,
                          uint32_t fact_count) {
    GroundVariable *variables = NEW_ARRAY(arena, GroundVariable, fact_count);
    for (uint32_t i = 0; i < fact_count; i++)
        variables[i] = (GroundVariable){.has_min = true, .has_max = true, .max.i = 1};
    GroundAction *ground = NEW_ARRAY(arena, GroundAction, action_count);
    for (uint32_t i = 0; i < action_count; i++) ground[i] = action_of(arena, &actions[i]);
    return (GroundTask){variables, ground, NULL, fact_count, action_count, 1};
}

static PlanQuery query_of(Arena *arena, GroundTask task, StripsLiterals goal) {
    GroundConjunction *goals = NEW(arena, GroundConjunction);
    *goals = conjunction_of(arena, goal);
    task.goals = goals;
    return (PlanQuery){.task = task, .start = NEW_ARRAY(arena, Cell, task.variable_count)};
}

static const char **names_of(Arena *arena, const StripsTask *strips) {
    const char **names = NEW_ARRAY(arena, const char *, strips->action_count);
    for (uint32_t i = 0; i < strips->action_count; i++)
        names[i] = scratch_format(arena, "%s", strips->actions[i].name);
    return names;
}

static const char *move_to_arena(Arena *arena, char *text) {
    const char *kept = scratch_text(arena, text, strlen(text));
    free(text);
    return kept;
}

static uint32_t atom_index(const json_t *atoms, const char *name) {
    for (uint32_t i = 0; i < json_array_size(atoms); i++) {
        if (strcmp(json_string_value(json_array_get(atoms, i)), name) == 0) return i;
    }
    refuse(name, "is not among the atoms");
    exit(EXIT_FAILURE);
}

static StripsLiterals literals_of(Arena *arena, const json_t *atoms, json_t *object) {
    StripsLiterals all = {NEW_ARRAY(arena, StripsLiteral, json_object_size(object)), 0};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        all.items[all.count++] = (StripsLiteral){atom_index(atoms, json_object_iter_key(at)),
                                                 json_is_true(json_object_iter_value(at))};
    return all;
}

bool load_generated(Arena *arena, const char *path, PlanQueries *queries) {
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    if (!root) return refuse(path, error.text);
    const json_t *atoms = json_object_get(root, "atoms"), *list = json_object_get(root, "actions");
    uint32_t count = (uint32_t)json_array_size(list);
    StripsAction *actions = NEW_ARRAY(arena, StripsAction, count);
    for (uint32_t i = 0; i < count; i++) {
        const json_t *action = json_array_get(list, i);
        actions[i] = (StripsAction){json_string_value(json_object_get(action, "name")),
                                    literals_of(arena, atoms, json_object_get(action, "pre")),
                                    literals_of(arena, atoms, json_object_get(action, "eff")),
                                    json_number_value(json_object_get(action, "cost"))};
    }
    uint32_t atom_count = (uint32_t)json_array_size(atoms);
    StripsTask strips = {NEW_ARRAY(arena, StripsFact, atom_count), actions, atom_count, count};
    for (uint32_t i = 0; i < atom_count; i++)
        strips.facts[i].name =
            scratch_format(arena, "%s", json_string_value(json_array_get(atoms, i)));
    GroundTask task = task_of(arena, actions, count, atom_count);
    const char *source = move_to_arena(arena, strips_source(&strips)),
               **names = names_of(arena, &strips);
    list = json_object_get(root, "queries");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i), *start = json_object_get(item, "start");
        const json_t *cost = json_object_get(item, "cost");
        strips.goal = literals_of(arena, atoms, json_object_get(item, "goal"));
        PlanQuery query = query_of(arena, task, strips.goal);
        thk_entry *state = NEW_ARRAY(arena, thk_entry, json_array_size(start));
        for (size_t j = 0; j < json_array_size(start); j++) {
            uint32_t atom = atom_index(atoms, json_string_value(json_array_get(start, j)));
            query.start[atom].i = 1;
            state[j] = thk_pair(strips.facts[atom].name, thk_bool(true));
        }
        query.state = thk_map(state, json_array_size(start));
        query.source = source;
        query.goal = move_to_arena(arena, strips_goal(&strips));
        query.action_names = names;
        query.name = scratch_format(arena, "query %zu of %s", i, path);
        query.cost = json_is_number(cost) ? json_number_value(cost) : INFINITY;
        PUSH_IN(arena, *queries, query);
    }
    json_decref(root);
    return queries->count > 0 || refuse(path, "has no queries");
}

static bool read_source(Arena *arena, const char *folder, const char *name, thk_source *source) {
    const char *path = scratch_format(arena, "%s/%s", folder, name);
    size_t size;
    char *text = read_file(path, &size);
    if (!text) return false;
    *source = (thk_source){path, scratch_text(arena, text, size), size};
    free(text);
    return true;
}

/* A row holds a domain, a problem, its cost and the peer's seconds. */
static bool load_row(Arena *arena, const char *folder, char *row, PlanQueries *queries) {
    const char *cells[4];
    for (size_t i = 0; i < COUNT_OF(cells); i++) cells[i] = strsep(&row, "\t");
    if (!cells[3]) return refuse(folder, "has a short row in optimal.tsv");
    thk_source domain, problem;
    if (!read_source(arena, folder, cells[0], &domain) ||
        !read_source(arena, folder, cells[1], &problem))
        return false;
    StripsTask strips;
    PddlError error;
    if (!strips_from_pddl(&domain, &problem, &strips, &error)) return refuse(cells[1], error.text);
    PlanQuery query = query_of(
        arena, task_of(arena, strips.actions, strips.action_count, strips.fact_count), strips.goal);
    for (uint32_t i = 0; i < strips.fact_count; i++) query.start[i].i = strips.facts[i].initially;
    query.source = move_to_arena(arena, strips_source(&strips));
    query.goal = move_to_arena(arena, strips_goal(&strips));
    query.action_names = names_of(arena, &strips);
    strips_free(&strips);
    query.name = cells[1];
    query.cost = strtod(cells[2], NULL);
    query.peer_seconds = strtod(cells[3], NULL);
    PUSH_IN(arena, *queries, query);
    return true;
}

bool load_competition(Arena *arena, const char *folder, PlanQueries *queries) {
    thk_source table;
    if (!read_source(arena, folder, "optimal.tsv", &table)) return false;
    char *rest = scratch_text(arena, table.text, table.size);
    strsep(&rest, "\n"); /* the headings */
    while (rest && *rest) {
        if (!load_row(arena, folder, strsep(&rest, "\n"), queries)) return false;
    }
    return queries->count > 0 || refuse(folder, "has no problems");
}

extern const char camp_brain[];

enum { WOOD, HAS_AXE, WARM, VARIABLES, ENERGY = VARIABLES };

PlanQuery camper_query(Arena *arena) {
    static const GroundVariable variables[] = {{false, true, true, {0}, {20}},
                                               {false, true, true, {0}, {1}},
                                               {false, true, true, {0}, {1}}};
    static const GroundTest has_axe = {HAS_AXE, RELATION_EQUAL, {1}},
                            has_wood = {WOOD, RELATION_AT_LEAST, {5}},
                            is_warm = {WARM, RELATION_EQUAL, {1}};
    static const GroundEffect get_axe[] = {{HAS_AXE, false, {1}}}, chop[] = {{WOOD, true, {3}}},
                              light_fire[] = {{WOOD, true, {-5}}, {WARM, false, {1}}};
    static const GroundAction actions[] = {{{NULL, 0}, get_axe, 1, .cost = 2},
                                           {{&has_axe, 1}, chop, 1, .cost = 4},
                                           {{&has_wood, 1}, light_fire, 2, .cost = 1}};
    static const GroundConjunction goal = {&is_warm, 1};
    static const char *names[] = {"get_axe", "chop", "light_fire"};
    return (PlanQuery){.name = "the camper",
                       .task = {variables, actions, &goal, VARIABLES, COUNT_OF(actions), 1},
                       .start = NEW_ARRAY(arena, Cell, VARIABLES),
                       .cost = 11,
                       .source = camp_brain,
                       .goal = "warm",
                       .action_names = names};
}

PlanQueries cold_camper_queries(Arena *arena) {
    PlanQueries queries = {0};
    for (int64_t state = 0; state < 42; state++) {
        PlanQuery query = camper_query(arena);
        int64_t wood = query.start[WOOD].i = state / 2,
                has_axe = query.start[HAS_AXE].i = state % 2;
        int64_t chops = wood < 2 ? 2 : wood < 5;
        query.cost = (double)((chops && !has_axe ? 2 : 0) + 4 * chops + 1);
        thk_entry *values = NEW_ARRAY(arena, thk_entry, 2);
        values[0] = thk_pair("wood", thk_int(wood));
        values[1] = thk_pair("has_axe", thk_bool(has_axe));
        query.state = thk_map(values, 2);
        PUSH_IN(arena, queries, query);
    }
    return queries;
}

/* The camper with one more action, which is too expensive to take. */
PlanQueries tiring_camper_queries(Arena *arena, size_t count) {
    static const GroundEffect conjure[] = {{ENERGY, true, {-1}}, {WARM, false, {1}}};
    static const char *names[] = {"get_axe", "chop", "light_fire", "conjure"};
    PlanQuery camper = camper_query(arena);
    GroundVariable *variables = NEW_ARRAY(arena, GroundVariable, VARIABLES + 1);
    memcpy(variables, camper.task.variables, VARIABLES * sizeof *variables);
    variables[ENERGY] = (GroundVariable){.has_min = true};
    GroundAction *actions = NEW_ARRAY(arena, GroundAction, COUNT_OF(names));
    memcpy(actions, camper.task.actions, camper.task.action_count * sizeof *actions);
    actions[camper.task.action_count] = (GroundAction){{NULL, 0}, conjure, 2, .cost = 20};
    camper.task =
        (GroundTask){variables, actions, camper.task.goals, VARIABLES + 1, COUNT_OF(names), 1};
    camper.action_names = names;
    camper.source = scratch_format(
        arena,
        "%svar energy: int in 0..\naction conjure { effect energy -= 1, warm = true  cost 20 }\n",
        camper.source);
    PlanQueries queries = {0};
    for (size_t i = 0; i < count; i++) {
        camper.start = NEW_ARRAY(arena, Cell, VARIABLES + 1);
        camper.start[ENERGY].bits = i;
        thk_entry *energy = NEW(arena, thk_entry);
        *energy = thk_pair("energy", thk_uint(i));
        camper.state = thk_map(energy, 1);
        PUSH_IN(arena, queries, camper);
    }
    return queries;
}

/* A game for any brain: each field and global takes a new random value every few ticks, and each
 * action ends after a few. */
#include <math.h>
#include <stdlib.h>

#include <utarray.h>

#include "load/workload.h"
#include "support/system.h"

enum {
    CHANGE_PERIOD = 10, /* ticks */
    LONGEST_ACTION = 10,
    FAILS_ONE_IN = 10,
    TAGGED_ONE_IN = 4,
    AREA_PER_AGENT = 100,
    OPEN_RANGE = 100, /* stands in for a missing end of a range */
};

typedef enum { BOOL, INT, FLOAT, STRING, VEC, ENTITY, ENUM, COLLECTION } Type;

typedef struct {
    thk_value name, members;
    Type type;
    double min, max;
} Variable;

typedef struct {
    Workload base;
    thk_value trees, tags; /* arrays of names */
    Variable *variables;   /* the fields, then the globals */
    size_t field_count, variable_count;
    Variable *results; /* each named after its action */
    size_t result_count;
} GeneratedWorkload;

typedef struct {
    uint64_t ticket;
    const Variable *result;
} Answer;

typedef struct {
    const GeneratedWorkload *workload;
    uint32_t tick, draws;
    /* Tickets, in a ring that is indexed by the tick on which they end. A cancelled action is still
     * reported, as happens when a game sends a result before it sees the cancel. */
    UT_array succeeding[LONGEST_ACTION + 1], failing[LONGEST_ACTION + 1];
    UT_array answering[LONGEST_ACTION + 1]; /* of Answer: those that succeed with a value */
    UT_array blocks;                        /* the memory that the input points to */
} Game;

/* ---- Values ---- */

static uint32_t draw(Game *game, uint64_t bound) { return (uint32_t)(mix(game->draws++) % bound); }

static void *input_memory(Game *game, size_t count, size_t size) {
    void *block = thk_wire_allocate_array(count, size);
    utarray_push_back(&game->blocks, &block);
    return block;
}

static double random_number(Game *game, const Variable *variable) {
    double share = mix(game->draws++) / 4294967296.0;
    double top = variable->type == INT ? variable->max + 1 : variable->max;
    double number = variable->min * (1 - share) + top * share;
    return fmax(variable->min, fmin(variable->max, variable->type == INT ? floor(number) : number));
}

static thk_value random_word(Game *game, const Variable *variable) {
    static const char *const words[] = {"", "north", "south", "east", "west"};
    if (variable->type == BOOL) return thk_bool(draw(game, 2));
    if (variable->type == STRING) return thk_string(words[draw(game, COUNT_OF(words))]);
    if (variable->type == ENUM)
        return thk_item(variable->members, draw(game, variable->members.count));
    return draw(game, 2) ? thk_uint(draw(game, game->workload->base.agents)) : thk_nil();
}

static thk_value random_column(Game *game, const Variable *variable, size_t rows) {
    if (variable->type == INT || variable->type == FLOAT || variable->type == VEC) {
        size_t count = variable->type == VEC ? 3 * rows : rows;
        double *numbers = input_memory(game, count, sizeof *numbers);
        for (size_t i = 0; i < count; i++) {
            bool is_height = variable->type == VEC && i % 3 == 2;
            numbers[i] = is_height ? 0 : random_number(game, variable);
        }
        return thk_packed(THK_F64, numbers, count);
    }
    thk_value *items = input_memory(game, rows, sizeof *items);
    for (size_t i = 0; i < rows; i++) items[i] = random_word(game, variable);
    return thk_array(items, rows);
}

static thk_value random_value(Game *game, const Variable *variable) {
    if (variable->type == COLLECTION) return thk_array(NULL, 0);
    thk_value column = random_column(game, variable, 1);
    if (variable->type != VEC) return thk_item(column, 0);
    thk_value *parts = input_memory(game, column.count, sizeof *parts);
    for (uint32_t i = 0; i < column.count; i++) parts[i] = thk_item(column, i);
    return thk_array(parts, column.count);
}

/* ---- A tick ---- */

static thk_value tree_column(Game *game, size_t rows) {
    thk_value trees = game->workload->trees, *items = input_memory(game, rows, sizeof *items);
    for (size_t i = 0; i < rows; i++) items[i] = thk_item(trees, i % trees.count);
    return thk_array(items, rows);
}

static thk_value tags_column(Game *game, size_t rows) {
    thk_value tags = game->workload->tags, *items = input_memory(game, rows, sizeof *items);
    thk_value *names = input_memory(game, rows * tags.count, sizeof *names);
    for (size_t i = 0; i < rows; i++, names += tags.count) {
        size_t count = 0;
        for (uint32_t tag = 0; tag < tags.count; tag++) {
            if (draw(game, TAGGED_ONE_IN) == 0) names[count++] = thk_item(tags, tag);
        }
        items[i] = thk_array(names, count);
    }
    return thk_array(items, rows);
}

static thk_value make_update(Game *game) {
    const GeneratedWorkload *workload = game->workload;
    const uint32_t agents = workload->base.agents, step = game->tick ? CHANGE_PERIOD : 1;
    uint32_t *ids = input_memory(game, agents / step + 1, sizeof *ids);
    size_t rows = 0;
    for (uint32_t i = first_to_change(game->tick, step); i < agents; i += step) ids[rows++] = i;
    if (rows == 0) return thk_nil();

    thk_entry *entries = input_memory(game, workload->field_count + 3, sizeof *entries);
    size_t count = 0;
    entries[count++] = thk_pair("id", thk_packed(THK_U32, ids, rows));
    for (size_t i = 0; i < workload->field_count; i++) {
        const Variable *field = &workload->variables[i];
        entries[count++] = (thk_entry){field->name, random_column(game, field, rows)};
    }
    if (game->tick == 0) {
        entries[count++] = thk_pair("tree", tree_column(game, rows));
        entries[count++] = thk_pair("tags", tags_column(game, rows));
    }
    thk_value *columns = input_memory(game, 1, sizeof *columns);
    *columns = thk_map(entries, count);
    return thk_array(columns, 1);
}

static thk_value make_globals(Game *game) {
    const GeneratedWorkload *workload = game->workload;
    if (game->tick % CHANGE_PERIOD) return thk_nil();
    size_t count = workload->variable_count - workload->field_count;
    thk_entry *entries = input_memory(game, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        const Variable *global = &workload->variables[workload->field_count + i];
        entries[i] = (thk_entry){global->name, random_value(game, global)};
    }
    return thk_map(entries, count);
}

static UT_array *ending_on(UT_array *ring, uint32_t tick) {
    return &ring[tick % (LONGEST_ACTION + 1)];
}

static thk_value ticket_list(UT_array *tickets) {
    return thk_packed(THK_U64, utarray_front(tickets), utarray_len(tickets));
}

static thk_value make_succeeded(Game *game) {
    thk_value tickets = ticket_list(ending_on(game->succeeding, game->tick));
    UT_array *due = ending_on(game->answering, game->tick);
    const Answer *answers = utarray_front(due);
    if (!answers) return tickets;
    size_t count = utarray_len(due);
    thk_value *items = input_memory(game, count + tickets.count, sizeof *items);
    thk_entry(*entries)[2] = input_memory(game, count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i][0] = thk_pair("ticket", thk_uint(answers[i].ticket));
        entries[i][1] = thk_pair("value", random_value(game, answers[i].result));
        items[i] = MAP_OF(entries[i]);
    }
    for (size_t i = 0; i < tickets.count; i++) items[count + i] = thk_item(tickets, i);
    return thk_array(items, count + tickets.count);
}

/* NULL if the action gives no value. */
static const Variable *find_result(const GeneratedWorkload *workload, thk_value action) {
    for (size_t i = 0; i < workload->result_count; i++) {
        thk_value name = workload->results[i].name;
        if (name.count == action.count && memcmp(name.as.text, action.as.text, name.count) == 0)
            return &workload->results[i];
    }
    return NULL;
}

static thk_tick_input next_input(void *state) {
    Game *game = state;
    utarray_clear(&game->blocks);
    thk_tick_input input = {.succeeded = make_succeeded(game),
                            .failed = ticket_list(ending_on(game->failing, game->tick))};
    input.update = make_update(game);
    input.globals = make_globals(game);
    return input;
}

static void take_output(void *state, const thk_tick_output *output) {
    Game *game = state;
    utarray_clear(ending_on(game->succeeding, game->tick));
    utarray_clear(ending_on(game->failing, game->tick));
    utarray_clear(ending_on(game->answering, game->tick));
    for (size_t i = 0; i < output->start.count; i++) {
        if (output->start.ticket[i] == 0) continue;
        thk_value action = output->actions[output->start.action[i]].name;
        Answer answer = {output->start.ticket[i], find_result(game->workload, action)};
        UT_array *ring = !draw(game, FAILS_ONE_IN) ? game->failing
                         : answer.result           ? game->answering
                                                   : game->succeeding;
        UT_array *ending = ending_on(ring, game->tick + 1 + draw(game, LONGEST_ACTION));
        /* A list of plain tickets takes only the first member. */
        utarray_push_back(ending, &answer);
    }
    game->tick++;
}

static void free_block(void *block) { free(*(void **)block); }

static void *open_game(const Workload *workload, uint64_t seed) {
    static const UT_icd ticket = {.sz = sizeof(uint64_t)};
    static const UT_icd answer = {.sz = sizeof(Answer)};
    static const UT_icd block = {.sz = sizeof(void *), .dtor = free_block};
    Game *game = thk_wire_allocate(sizeof *game);
    game->workload = (const GeneratedWorkload *)workload;
    game->draws = mix((uint32_t)seed);
    for (size_t i = 0; i < COUNT_OF(game->succeeding); i++) {
        utarray_init(&game->succeeding[i], &ticket);
        utarray_init(&game->failing[i], &ticket);
        utarray_init(&game->answering[i], &answer);
    }
    utarray_init(&game->blocks, &block);
    return game;
}

static void close_game(void *state) {
    Game *game = state;
    for (size_t i = 0; i < COUNT_OF(game->succeeding); i++) {
        utarray_done(&game->succeeding[i]);
        utarray_done(&game->failing[i]);
        utarray_done(&game->answering[i]);
    }
    utarray_done(&game->blocks);
    free(game);
}

static thk_value next_state(void *state) {
    Game *game = state;
    const GeneratedWorkload *workload = game->workload;
    utarray_clear(&game->blocks);
    thk_entry *entries = input_memory(game, workload->variable_count, sizeof *entries);
    for (size_t i = 0; i < workload->variable_count; i++) {
        const Variable *variable = &workload->variables[i];
        entries[i] = (thk_entry){variable->name, random_value(game, variable)};
    }
    return thk_map(entries, workload->variable_count);
}

/* ---- What the brain declares ---- */

/* False for the types that keep their defaults: lists, maps and polygons. */
static bool find_type(thk_value declaration, Type *type) {
    static const char *const names[ENUM] = {"bool", "int", "float", "string", "vec", "entity"};
    thk_value name = thk_get(declaration, "type");
    for (*type = 0; *type < ENUM; ++*type) {
        if (thk_is_text(name, names[*type])) return true;
    }
    return thk_get(declaration, "members").count > 0 && !memchr(name.as.text, '<', name.count);
}

static void add_variable(GeneratedWorkload *workload, thk_value declaration) {
    Variable variable = {thk_get(declaration, "name"), thk_get(declaration, "members"), .min = 0};
    if (!find_type(declaration, &variable.type)) return;
    bool has_min = thk_to_float(thk_get(declaration, "min"), &variable.min);
    if (!thk_to_float(thk_get(declaration, "max"), &variable.max))
        variable.max = variable.min + OPEN_RANGE;
    else if (!has_min && variable.max <= 0) variable.min = variable.max - OPEN_RANGE;
    /* Ints travel as floats here, which are exact only up to 2^53. */
    if (variable.type == INT) {
        variable.min = fmax(variable.min, -0x1p53);
        variable.max = fmin(variable.max, 0x1p53);
    }
    if (variable.min <= variable.max) workload->variables[workload->variable_count++] = variable;
}

static void add_variables(GeneratedWorkload *workload, thk_value description, thk_value vars) {
    thk_value fields = thk_get(description, "fields"), globals = thk_get(description, "globals");
    workload->variables =
        thk_wire_allocate_array(1 + fields.count + vars.count + globals.count, sizeof(Variable));
    /* A larger crowd gets more room, so that each agent has as many neighbours. */
    double side = fmax(OPEN_RANGE, sqrt((double)workload->base.agents * AREA_PER_AGENT));
    workload->variables[workload->variable_count++] =
        (Variable){.name = thk_string("pos"), .type = VEC, .max = side};
    for (uint32_t i = 0; i < fields.count; i++) add_variable(workload, thk_item(fields, i));
    for (uint32_t i = 0; i < vars.count; i++) add_variable(workload, thk_item(vars, i));
    workload->field_count = workload->variable_count;
    for (uint32_t i = 0; i < globals.count; i++) add_variable(workload, thk_item(globals, i));
}

static void add_results(GeneratedWorkload *workload, thk_value declarations) {
    workload->results = thk_wire_allocate_array(declarations.count, sizeof(Variable));
    for (uint32_t i = 0; i < declarations.count; i++) {
        thk_value declaration = thk_item(declarations, i);
        Variable *result = &workload->results[workload->result_count++];
        *result = (Variable){thk_get(declaration, "name"), thk_get(declaration, "members"),
                             .max = OPEN_RANGE};
        if (!find_type(declaration, &result->type)) result->type = COLLECTION;
    }
}

static bool choose_trees(thk_value *trees, const char *tree) {
    if (!tree) return trees->count > 0 || complain("the brain has no tree to give to agents");
    for (uint32_t i = 0; i < trees->count; i++) {
        if (!thk_is_text(trees->as.items[i], tree)) continue;
        *trees = thk_array(&trees->as.items[i], 1);
        return true;
    }
    return complain("the brain has no tree '%s'", tree);
}

static void destroy(Workload *workload) {
    free(((GeneratedWorkload *)workload)->variables);
    free(((GeneratedWorkload *)workload)->results);
    free(workload);
}

static GeneratedWorkload *create(const thk_source *sources, size_t source_count, uint32_t agents) {
    GeneratedWorkload *workload = thk_wire_allocate(sizeof *workload);
    workload->base = (Workload){
        .sources = sources,
        .source_count = source_count,
        .agents = agents,
        .open_game = open_game,
        .close_game = close_game,
        .next_input = next_input,
        .take_output = take_output,
        .next_state = next_state,
        .destroy = destroy,
    };
    return workload;
}

Workload *generated_states_create(const thk_source *sources, size_t source_count,
                                  const thk_brain *brain) {
    thk_value description = thk_brain_describe(brain);
    GeneratedWorkload *workload = create(sources, source_count, 1);
    add_variables(workload, description, thk_get(description, "vars"));
    return &workload->base;
}

Workload *generated_workload_create(const thk_source *sources, size_t source_count,
                                    const thk_brain *brain, const char *tree, uint32_t agents) {
    thk_value description = thk_brain_describe(brain), trees = thk_get(description, "trees");
    if (!choose_trees(&trees, tree)) return NULL;
    GeneratedWorkload *workload = create(sources, source_count, agents);
    workload->trees = trees;
    workload->tags = thk_get(description, "tags");
    add_variables(workload, description, thk_nil());
    add_results(workload, thk_get(description, "results"));
    return &workload->base;
}

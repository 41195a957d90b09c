/* Brains with many types of creature, in which an entity stores only what it uses. */
#include "fixture.h"

#include <string.h>
#include <thicket/plan.h>

enum { TYPES = 24, ENTITIES = 400, NO_TREE = -1 };

/* Type k has the field f, the text t, the var v, the list l and the signal s, each with the number
 * k. Its tree adds its signals to its var. It also reads the vars and the signal of one other type,
 * which `version` chooses. The defaults change with the version too. */
static Text brain_of(unsigned types, unsigned version) {
    Text source = {0};
    text_add(&source, "global never: bool  action a  action b\n");
    for (unsigned i = 0; i < version % 3; i++)
        text_add(&source, "var extra%u: vec  field spare%u: int  signal more%u\n", i, i, i);
    for (unsigned k = 0; k < types; k++) {
        unsigned other = (k + 1 + version) % types;
        text_add(&source,
                 "field f%u: int = %u  field t%u: string = \"d%u\"  var v%u: int = %u\n"
                 "var l%u: list<int> = [%u]  signal s%u(x: int)\n",
                 k, version, k, version, k, version, k, version, k);
        text_add(&source,
                 "tree type%u { alongside { on(s%u) { add(v%u, x + f%u) }  reactive_selector {\n"
                 "  when(never and s%u and v%u in l%u) { b }  a } } }\n",
                 k, k, k, k, other, other, other);
    }
    return source;
}

/* ---- A model that stores every value of every entity ---- */

typedef enum { FIELD, TEXT, VAR, LIST, KIND_COUNT } Kind;
static const char kind_letters[] = "ftvl";

typedef struct {
    bool exists, is_slow, has_new_tree;
    int tree;
    bool is_written[KIND_COUNT][TYPES];
    int64_t values[KIND_COUNT][TYPES];
    int64_t signal_counts[TYPES], signal_sums[TYPES];
} Entity;

typedef struct {
    Fixture fixture;
    uint64_t random;
    unsigned version;
    Entity entities[ENTITIES];
    Text removals, updates, signals;
    size_t waiting_seen;
} Model;

static int64_t value_of(const Model *model, const Entity *entity, Kind kind, int type) {
    return entity->is_written[kind][type] ? entity->values[kind][type] : model->version;
}

static void write_value(Entity *entity, Kind kind, int type, int64_t value) {
    entity->is_written[kind][type] = true;
    entity->values[kind][type] = value;
}

static void add_json(Text *text, Kind kind, int64_t value) {
    text_add(text, kind == TEXT ? "'d%d'" : kind == LIST ? "[%d]" : "%d", (int)value);
}

static Entity *touch(Model *model, unsigned id) {
    Entity *entity = &model->entities[id];
    if (!entity->exists) *entity = (Entity){.exists = true, .tree = NO_TREE};
    return entity;
}

/* An agent with an even id thinks only when it gets a new tree, so signals wait for it. */
static void change_tree(Model *model, unsigned id) {
    Entity *entity = touch(model, id);
    int tree = random_below(&model->random, 8) ? (int)random_below(&model->random, TYPES) : NO_TREE;
    entity->has_new_tree |= tree != entity->tree;
    entity->tree = tree;
    entity->is_slow = id % 2 == 0;
    text_add(&model->updates, "{'id':%u,'think':%s,", id, entity->is_slow ? "1e9" : "0");
    text_add(&model->updates, tree == NO_TREE ? "'tree':null}," : "'tree':'type%d'},", tree);
}

/* Writes one variable of one entity or of many, as a row, as a column or as one value for all. */
static void write_values(Model *model, unsigned id_limit) {
    uint64_t *random = &model->random;
    Kind kind = random_below(random, KIND_COUNT);
    int type = (int)random_below(random, TYPES);
    unsigned count = 1 + random_below(random, random_below(random, 30) ? 4 : 90);
    bool is_column = kind != LIST && random_below(random, 2);
    if (kind == LIST) count = 1;
    int64_t value = random_below(random, 5);
    Text values = {0};
    text_add(&model->updates, kind == LIST ? "{'id':" : "{'id':[");
    for (unsigned i = 0; i < count; i++) {
        unsigned id = random_below(random, id_limit);
        if (is_column) value = random_below(random, 5);
        write_value(touch(model, id), kind, type, value);
        text_add(&model->updates, "%s%u", i ? "," : "", id);
        if (i && is_column) text_add(&values, ",");
        if (!i || is_column) add_json(&values, kind, value);
    }
    text_add(&model->updates, "%s,'%c%d':%s%s%s},", kind == LIST ? "" : "]", kind_letters[kind],
             type, is_column ? "[" : "", text_of(&values), is_column ? "]" : "");
    text_free(&values);
}

static void send_signal(Model *model, unsigned id) {
    Entity *entity = &model->entities[id];
    if (!entity->exists || entity->tree == NO_TREE) return;
    int type =
        random_below(&model->random, 3) ? (int)random_below(&model->random, TYPES) : entity->tree;
    unsigned x = random_below(&model->random, 100);
    entity->signal_counts[type]++;
    entity->signal_sums[type] += x;
    text_add(&model->signals, "{'signal':'s%d','to':%u,'args':{'x':%u}},", type, id, x);
}

static void think(Model *model, Entity *entity) {
    int tree = entity->tree;
    bool is_due = !entity->is_slow || entity->has_new_tree;
    entity->has_new_tree = false;
    if (!entity->exists || tree == NO_TREE || !is_due) return;
    if (entity->signal_counts[tree])
        write_value(entity, VAR, tree,
                    value_of(model, entity, VAR, tree) + entity->signal_sums[tree] +
                        entity->signal_counts[tree] * value_of(model, entity, FIELD, tree));
    memset(entity->signal_counts, 0, sizeof entity->signal_counts);
    memset(entity->signal_sums, 0, sizeof entity->signal_sums);
}

/* The items of a JSON array, without the last comma. */
static const char *items_of(Text *text) {
    if (text->size) text->bytes[--text->size] = '\0';
    return text_of(text);
}

/* The world grows with `id_limit`, so its columns change their form in both directions. */
static void play_tick(Model *model, unsigned id_limit) {
    uint64_t *random = &model->random;
    text_clear(&model->removals);
    text_clear(&model->updates);
    text_clear(&model->signals);
    for (int i = 0; i < 6; i++) {
        unsigned id = random_below(random, id_limit);
        if (model->entities[id].exists) text_add(&model->removals, "%u,", id);
        model->entities[id].exists = false;
    }
    for (int i = 0; i < 40; i++) {
        change_tree(model, random_below(random, id_limit));
        write_values(model, id_limit);
    }
    for (int i = 0; i < 150; i++) send_signal(model, random_below(random, id_limit));
    fixture_tick(&model->fixture, "{'remove':[%s],'update':[%s],'signals':[%s]}",
                 items_of(&model->removals), items_of(&model->updates), items_of(&model->signals));
    assert_int_equal(model->fixture.output.rejected_count, 0);
    assert_int_equal(model->fixture.output.error_count, 0);
    for (unsigned id = 0; id < ENTITIES; id++) think(model, &model->entities[id]);
}

static const char *name_of(char letter, int type) {
    static char name[16];
    snprintf(name, sizeof name, "%c%d", letter, type);
    return name;
}

static int64_t number_in(thk_value value) {
    if (value.kind == THK_TEXT) return value.as.text[1] - '0';
    uint64_t number = 0;
    if (value.kind != THK_NIL)
        assert_true(thk_to_uint(value.kind == THK_ARRAY ? thk_item(value, 0) : value, &number));
    return (int64_t)number;
}

static void check_entity(Model *model, unsigned id) {
    const Entity *entity = &model->entities[id];
    thk_value report = fixture_inspect(&model->fixture, id), row;
    for (int type = 0; type < TYPES; type++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            assert_int_equal(number_in(thk_get(thk_get(report, kind < VAR ? "fields" : "vars"),
                                               name_of(kind_letters[kind], type))),
                             value_of(model, entity, kind, type));
        assert_int_equal(number_in(thk_get(thk_get(report, "signals"), name_of('s', type))),
                         entity->signal_counts[type]);
        model->waiting_seen += type != entity->tree && entity->signal_counts[type];
    }
    assert_int_equal(
        thk_world_save_agent(model->fixture.world, model->fixture.workspace, id, &row, NULL),
        THK_OK);
    for (int type = 0; type < TYPES; type++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            assert_int_equal(thk_get(row, name_of(kind_letters[kind], type)).kind != THK_NIL,
                             entity->is_written[kind][type]);
    }
}

static void values_survive_changes_of_tree_reloads_and_images(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Model *model = calloc(1, sizeof *model);
        Text source = brain_of(TYPES, 0);
        model->fixture = fixture_open(NULL, text_of(&source));
        model->random = seed;
        for (unsigned tick = 1; tick <= 40; tick++) {
            play_tick(model, tick < 8 ? 50 : tick * ENTITIES / 40);
            if (!random_below(&model->random, 5)) {
                text_free(&source);
                source = brain_of(TYPES, model->version = random_below(&model->random, 9));
                assert_int_equal(fixture_reload(&model->fixture, text_of(&source), NULL), THK_OK);
            }
            if (seed % 2 && !random_below(&model->random, 5))
                fixture_save_and_restore(&model->fixture);
            for (unsigned id = 0; id < ENTITIES; id++) {
                if (model->entities[id].exists) check_entity(model, id);
            }
        }
        assert_true(model->waiting_seen > 1000);
        Text *texts[] = {&source, &model->removals, &model->updates, &model->signals};
        for (size_t i = 0; i < LENGTH(texts); i++) text_free(texts[i]);
        fixture_close(&model->fixture);
        free(model);
    }
}

/* ---- Sizes ---- */

static size_t bytes_of(const Fixture *fixture) { return thk_world_get_stats(fixture->world).bytes; }

/* The entities take the types in turn, so neighbouring slots have different types. */
static Fixture open_zone(unsigned types, unsigned agents) {
    Text source = brain_of(types, 0), rows = {0};
    Fixture fixture = fixture_open(NULL, text_of(&source));
    for (unsigned id = 0; id < agents; id++)
        text_add(&rows, "{'id':%u,'tree':'type%u','f%u':2},", id, id % types, id % types);
    fixture_tick(&fixture, "{'update':[%s]}", items_of(&rows));
    assert_int_equal(fixture.output.start.count, agents);
    text_free(&source);
    text_free(&rows);
    return fixture;
}

static void memory_does_not_grow_with_the_types(void **state) {
    (void)state;
    Fixture few = open_zone(10, 10000), many = open_zone(200, 10000);
    assert_true(bytes_of(&many) < bytes_of(&few) * 3 / 2);
    fixture_save_and_restore(&many);
    assert_true(bytes_of(&many) < bytes_of(&few) * 3 / 2);
    fixture_close(&few);
    fixture_close(&many);
}

static void a_new_var_costs_only_the_trees_that_use_it(void **state) {
    (void)state;
    Fixture fixture = open_zone(10, 10000);
    size_t before = bytes_of(&fixture);
    Text old = brain_of(10, 0), source = {0};
    text_add(&source, "var added: vec  tree user { set(added, pos) }\n%s", text_of(&old));
    assert_int_equal(fixture_reload(&fixture, text_of(&source), NULL), THK_OK);
    assert_true(bytes_of(&fixture) < before + 1000);
    text_free(&old);
    text_free(&source);
    fixture_close(&fixture);
}

/* ---- The side table ---- */

static void signal_many_times(Fixture *fixture, unsigned times) {
    Text ids = {0};
    for (unsigned i = 0; i < times; i++) text_add(&ids, "0,");
    fixture_tick(fixture, "{'signals':[{'signal':'s5','to':[%s]}]}", items_of(&ids));
    text_free(&ids);
}

static void unread_signals_have_their_limit_and_are_freed(void **state) {
    (void)state;
    enum { MOST_WAITING = 16384 };
    Fixture fixture = open_zone(10, 1);
    signal_many_times(&fixture, 1);
    size_t before = bytes_of(&fixture);
    for (int round = 0; round < 2; round++) {
        signal_many_times(&fixture, MOST_WAITING + 1);
        assert_int_equal(fixture.output.rejected_count, 1);
        assert_int_equal(bytes_of(&fixture), before);
    }
    fixture_close(&fixture);
}

static void a_reload_does_not_lose_values_in_the_side_table_unasked(void **state) {
    (void)state;
    const char *sources[] = {"var v: int  action a  tree t { a }",
                             "field f: int  action a  tree t { a }",
                             "field f: int in 0..1  var v: int  action a  tree t { a }",
                             "field f: int  var v: int in 0..1  action a  tree t { a }"};
    Fixture fixture = fixture_open(NULL, "field f: int  var v: int  action a  tree t { a }");
    for (unsigned id = 0; id < 200; id++)
        fixture_tick(&fixture, "{'update':[{'id':%u,'tree':'t'}]}", id);
    fixture_tick(&fixture, "{'update':[{'id':7,'f':5,'v':5}]}");
    for (size_t i = 0; i < LENGTH(sources); i++)
        assert_int_not_equal(fixture_reload(&fixture, sources[i], NULL), THK_OK);
    assert_int_equal(fixture_reload_with(&fixture, "action a  tree t { a }",
                                         &(thk_reload_def){.discards_all = true}, NULL),
                     THK_OK);
    fixture_tick(&fixture, "{'remove':[7]}");
    assert_int_equal(thk_world_get_stats(fixture.world).agents, 199);
    fixture_close(&fixture);
}

static void a_plan_reads_vars_that_the_tree_does_not_use(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "var wood: int in 0..9  action chop { effect wood += 1 }  action a  tree t { a }");
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t','wood':3}]}");
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string("wood >= 5");
    request.world = fixture.world;
    request.agent = 1;
    thk_planner *planner = thk_planner_create();
    thk_value result;
    assert_int_equal(thk_planner_start(planner, &request, NULL), THK_OK);
    assert_true(thk_planner_run(planner, request.budget, NULL));
    assert_int_equal(thk_planner_result(planner, &result, NULL), THK_OK);
    assert_int_equal(thk_get(result, "steps").count, 2);
    thk_planner_destroy(planner);
    fixture_close(&fixture);
}

/* Each write adds a row to a sparse column, which moves the rows that earlier writes have found. */
static void shared_values_of_few_entities_take_many_writes_in_one_tick(void **state) {
    (void)state;
    enum { WRITERS = 100, ALL = 2000 };
    Fixture fixture = fixture_open(
        NULL,
        "shared m: map<entity, int>  shared jobs: queue<entity>  field foe: entity  action a\n"
        "tree t { set(self.m[self], 2)  add(self.m[foe], 3)  post(self.jobs, foe, unique: true)\n"
        "  post(self.jobs, foe, unique: true)  a }");
    Text rows = {0};
    for (unsigned id = 0; id < ALL; id++)
        text_add(&rows, id < WRITERS ? "{'id':%u,'tree':'t','foe':%u}," : "{'id':%u,'foe':%u},", id,
                 ALL - 1 - id % 2);
    fixture_tick(&fixture, "{'update':[%s]}", items_of(&rows));
    fixture_tick(&fixture, "{'remove':[%u]}", ALL - 1);
    for (unsigned id = 0; id < WRITERS; id++) {
        thk_value shared = thk_get(fixture_inspect(&fixture, id), "shared");
        assert_int_equal(thk_get(shared, "m").count, 1 + id % 2);
        assert_int_equal(thk_get(shared, "jobs").count, id % 2);
    }
    text_free(&rows);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_survive_changes_of_tree_reloads_and_images),
        cmocka_unit_test(memory_does_not_grow_with_the_types),
        cmocka_unit_test(a_new_var_costs_only_the_trees_that_use_it),
        cmocka_unit_test(unread_signals_have_their_limit_and_are_freed),
        cmocka_unit_test(a_reload_does_not_lose_values_in_the_side_table_unasked),
        cmocka_unit_test(a_plan_reads_vars_that_the_tree_does_not_use),
        cmocka_unit_test(shared_values_of_few_entities_take_many_writes_in_one_tick)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

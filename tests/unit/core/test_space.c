/* Spatial queries against brute force. */
#include "fixture.h"

#include <math.h>

enum { MOST_THINGS = 400, MOST_CORNERS = 9, LAYOUTS = 9 };

/* `all` is no tag, so a query of it looks at every item. */
static const char source[] =
    "tag thing  field radius: float  field hp: int  field spot: vec\n"
    "event lists(near_: list<entity>, fixed: list<entity>, weak: list<entity>, around: "
    "list<entity>, how_many: int, first_: entity, first_weak: entity, first_like: entity)\n"
    "event distances(ids: list<entity>, far: list<float>, from_spot: list<float>)\n"
    "let all = slice(thing, 0)\n"
    "tree indexed { lists(near(thing, radius), near(thing, 2.5), near([e in thing where e.hp == "
    "0], radius), near(thing, radius, spot),\n"
    "    count(near(thing, radius)), nearest(thing), nearest([e in thing where e.hp == 0]), "
    "nearest([e in thing where e.hp == hp and e.radius > 1]))\n"
    "  lists(near(all, radius), near(all, 2.5), [e in near(all, radius) where e.hp == 0], "
    "near(all, radius, spot),\n"
    "    count(near(all, radius)), nearest(all), nearest([e in all where e.hp == 0]), nearest([e "
    "in all where e.hp == hp and e.radius > 1]))\n"
    "  distances(thing, [distance(e) for e in thing], [distance(e, spot) for e in thing]) }\n";

typedef struct {
    double pos[3], corners[MOST_CORNERS][2], radius;
    size_t corner_count;
    bool exists;
} Thing;

typedef struct {
    uint64_t random;
    unsigned layout;
    size_t count;
    Thing things[MOST_THINGS];
} Map;

static void place(Map *map, double *pos) {
    double u = random_fraction(&map->random), v = random_fraction(&map->random),
           w = random_fraction(&map->random);
    double cluster = random_below(&map->random, 5);
    const double layouts[LAYOUTS][3] = {
        {u * 30 - 15, v * 30 - 15, 0},
        {floor(u * 12), floor(v * 12), 0}, /* ties, and points exactly at the radius */
        {cluster * 1e7 + u * 6, -cluster * 3e6 + v * 6, 0},
        {u * 30, w, v * 30}, /* y is up */
        {u * 12, v * 12, w * 12},
        {u * 900, u * 900, 0},
        {1, 2, 3},
        {pow(10, u * 40), -pow(10, v * 3), 0},
        {1e17 + floor(u * 9) * 16, -1e17 + floor(v * 9) * 16, 0}};
    memcpy(pos, layouts[map->layout], sizeof layouts[0]);
}

static void change_thing(Map *map, size_t id, bool may_be_bounded, Text *rows) {
    Thing *thing = &map->things[id];
    double spot[3];
    place(map, thing->pos);
    place(map, spot);
    static const double radii[] = {0, 1, 2, 2.5, 5, 16, 1e8, 1e-9, 1e200, -1};
    thing->radius = random_below(&map->random, 2) ? radii[random_below(&map->random, LENGTH(radii))]
                                                  : pow(2, random_fraction(&map->random) * 16 - 8);
    thing->exists = true;
    text_add(rows,
             "%s{'id':%zu,'tags':'thing','tree':%s,'hp':%u,'radius':%.17e,'pos':[%.17e,%.17e,%.17e]"
             ",'spot':[%.17e,%.17e,%.17e],'boundary':[",
             rows->size ? "," : "", id, id % 5 ? "null" : "'indexed'",
             random_below(&map->random, 30), thing->radius, thing->pos[0], thing->pos[1],
             thing->pos[2], spot[0], spot[1], spot[2]);
    thing->corner_count = may_be_bounded && random_below(&map->random, 6) == 0
                              ? 3 + random_below(&map->random, MOST_CORNERS - 2)
                              : 0;
    for (size_t i = 0; i < thing->corner_count; i++) {
        double angle = 2 * M_PI * (double)i / (double)thing->corner_count,
               reach = 0.3 + 4 * random_fraction(&map->random);
        thing->corners[i][0] = thing->pos[0] + reach * cos(angle);
        thing->corners[i][1] = thing->pos[1] + reach * sin(angle);
        text_add(rows, "%s[%.17e,%.17e]", i ? "," : "", thing->corners[i][0], thing->corners[i][1]);
    }
    text_add(rows, "]}");
}

/* By another method than the engine's: the winding angle, and a search along each edge. */
static double distance_to_polygon(const Thing *area, const double *point) {
    double turn = 0, best = INFINITY;
    for (size_t i = 0; i < area->corner_count; i++) {
        const double *a = area->corners[i], *b = area->corners[(i + 1) % area->corner_count];
        double ax = a[0] - point[0], ay = a[1] - point[1], bx = b[0] - point[0],
               by = b[1] - point[1], low = 0, high = 1;
        turn += atan2(ax * by - ay * bx, ax * bx + ay * by);
        for (int step = 0; step < 30; step++) {
            double t = (low + high) / 2, x = ax + (bx - ax) * t, y = ay + (by - ay) * t;
            *(x * (bx - ax) + y * (by - ay) > 0 ? &high : &low) = t;
        }
        best = fmin(best, hypot(ax + (bx - ax) * low, ay + (by - ay) * low));
    }
    return fabs(turn) > M_PI ? 0 : best;
}

static void check_distance(const Thing *a, const Thing *b, double distance) {
    if (a->corner_count && b->corner_count) {
        for (size_t i = 0; i < a->corner_count; i++)
            assert_true(distance <= distance_to_polygon(b, a->corners[i]) + 1e-6);
        return;
    }
    double expected = a->corner_count   ? distance_to_polygon(a, b->pos)
                      : b->corner_count ? distance_to_polygon(b, a->pos)
                                        : hypot(hypot(a->pos[0] - b->pos[0], a->pos[1] - b->pos[1]),
                                                a->pos[2] - b->pos[2]);
    assert_true(fabs(distance - expected) <= 1e-6 + expected * 1e-12);
}

/* `found` must be those within the radius, by distance and then by id. Returns how many. */
static size_t check_order(uint64_t agent, double radius, thk_value ids, thk_value distances,
                          thk_value found) {
    bool taken[MOST_THINGS] = {0};
    for (size_t count = 0;; count++) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < ids.count; i++) {
            double distance = distances.as.items[i].as.real;
            if (!taken[i] && ids.as.items[i].as.uint != agent && distance <= radius &&
                (best == SIZE_MAX || distance < distances.as.items[best].as.real))
                best = i;
        }
        assert_int_equal(best == SIZE_MAX, count == found.count);
        if (best == SIZE_MAX) return count;
        assert_int_equal(found.as.items[count].as.uint, ids.as.items[best].as.uint);
        taken[best] = true;
    }
}

static size_t check_output(const Map *map, const thk_tick_output *output) {
    enum { LISTS = 8, ALL_ARGUMENTS = 2 * LISTS + 3 };
    size_t found = 0;
    assert_int_equal(output->error_count + output->rejected_count, 0);
    for (size_t i = 0; i < output->start.count / 3; i++) {
        const thk_value *arguments = &output->start.arguments[i * ALL_ARGUMENTS],
                        *measured = &arguments[(size_t)2 * LISTS];
        uint64_t agent = output->start.agent[i * 3];
        Text indexed = {0}, scanned = {0};
        text_add_value(&indexed, thk_array(arguments, LISTS));
        text_add_value(&scanned, thk_array(arguments + LISTS, LISTS));
        assert_string_equal(indexed.bytes, scanned.bytes);
        text_free(&indexed);
        text_free(&scanned);
        found +=
            check_order(agent, map->things[agent].radius, measured[0], measured[1], arguments[0]);
        check_order(agent, map->things[agent].radius, measured[0], measured[2], arguments[3]);
        for (size_t k = 0; k < measured[0].count; k += 7)
            check_distance(&map->things[agent], &map->things[measured[0].as.items[k].as.uint],
                           measured[1].as.items[k].as.real);
    }
    return found;
}

static void queries_equal_brute_force(void **state) {
    (void)state;
    size_t found = 0;
    for (unsigned round = 0; round < LAYOUTS * 4; round++) {
        static Map map;
        map = (Map){round + 1, round % LAYOUTS, round / LAYOUTS == 3 ? 12 : 60 + round * 7};
        Fixture fixture = fixture_open(NULL, source);
        for (int tick = 0; tick < 3; tick++) {
            Text rows = {0}, removals = {0};
            for (size_t id = map.count; id-- > 0;) {
                unsigned fate = random_below(&map.random, tick == 1 ? 12 : 200);
                if (tick == 0 || fate == 0)
                    change_thing(&map, id, round / LAYOUTS >= 2 && map.layout < 7, &rows);
                else if (fate == 1 && tick == 1)
                    text_add(&removals, "%s%zu", removals.size ? "," : "", id);
            }
            fixture_tick(&fixture, "{'remove':[%s],'update':[%s]}", text_of(&removals),
                         text_of(&rows));
            found += check_output(&map, &fixture.output);
            text_free(&rows);
            text_free(&removals);
        }
        fixture_close(&fixture);
    }
    assert_true(found > 20000);
}

/* Fuel counts the engine's work. The agents do not have enough fuel for one scan, so their success
 * proves that no scan is made. */
static void queries_do_not_scan_the_world(void **state) {
    (void)state;
    enum { COUNT = 40000 };
    static double points[COUNT][3];
    static uint32_t ids[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        ids[i] = i;
        points[i][0] = i;
    }
    Fixture fixture = fixture_open(
        NULL,
        "tag thing var n: int var sum_: int event say(what: int)\n"
        "tree t { for_each(range(0, 1000), n) {\n"
        "  add(sum_, count(near(thing, 3)) + count(near([e in thing where e.pos.x > 2], 3)))\n"
        "  add(sum_, round(nearest([e in thing where e.pos.x > 20]).pos.x)) } say(sum_) }");
    thk_entry columns[] = {thk_pair("id", thk_packed(THK_U32, ids, COUNT)),
                           thk_pair("tags", thk_string("thing")),
                           thk_pair("pos", thk_packed(THK_F64, points, (size_t)COUNT * 3))};
    thk_value update = thk_map(columns, LENGTH(columns));
    fixture_tick_input(&fixture, (thk_tick_input){.update = thk_array(&update, 1)});
    fixture_tick(&fixture, "{'update':[{'id':0,'tree':'t'}]}");
    assert_int_equal(fixture.output.start.count, 1);
    assert_int_equal(fixture.output.start.arguments[0].as.uint, 1000 * (3 + 1 + 21));
    fixture_close(&fixture);
}

/* With several blocks of agents, the later ones' answers come from a grid. */
static void a_crowd_finds_its_nearest_as_a_scan_does(void **state) {
    (void)state;
    static const char crowd[] =
        "tag thing  field radius: float  field hp: int  field spot: vec\n"
        "event found(indexed: list<entity>, scanned: list<entity>)\n"
        "let all = slice(thing, 0)\n"
        "let area = polygon([spot, spot + vec(3, 0, 0), spot + vec(0, 2, 0)])\n"
        "tree indexed { found(\n"
        "  [nearest(thing), nearest(thing, spot), nearest(thing, area),\n"
        "   nearest([e in thing where e.hp < 20])],\n"
        "  [nearest(all), nearest(all, spot), nearest(all, area),\n"
        "   nearest([e in all where e.hp < 20])]) }\n";
    for (unsigned round = 0; round < LAYOUTS * 2; round++) {
        static Map map;
        map = (Map){round + 1, round % LAYOUTS, MOST_THINGS};
        Fixture fixture = fixture_open(NULL, crowd);
        for (int tick = 0; tick < 2; tick++) {
            Text rows = {0};
            for (size_t id = map.count; id-- > 0;) {
                change_thing(&map, id, round >= LAYOUTS && tick && map.layout < 7, &rows);
                text_add(&rows, ",{'id':%zu,'tree':'indexed'}", id);
            }
            fixture_tick(&fixture, "{'update':[%s]}", text_of(&rows));
            text_free(&rows);
            assert_int_equal(fixture.output.start.count, MOST_THINGS);
            for (size_t i = 0; i < MOST_THINGS; i++) {
                const thk_value *lists = &fixture.output.start.arguments[2 * i];
                for (size_t k = 0; k < lists->count; k++)
                    assert_int_equal(thk_item(lists[0], k).as.uint, thk_item(lists[1], k).as.uint);
            }
        }
        fixture_close(&fixture);
    }
}

/* Agent 1 stands at the origin, in a corner of each ring's box but outside the ring. */
static Fixture open_among_rings(const char *nodes, int ring_count, int points) {
    Text text = {0};
    text_add(&text,
             "tag ring  var n: int  var e: entity  signal hello  event ok\n"
             "let all = slice(ring, 0)  tree t { %s  ok }",
             nodes);
    Fixture fixture = fixture_open(NULL, text_of(&text));
    text_clear(&text);
    for (int i = 0; i < ring_count; i++) text_add(&text, "%s%d", i ? "," : "{'id':[", 2 + i);
    text_add(&text, "],'tags':'ring'}");
    for (int ring = 0; ring < ring_count; ring++) {
        text_add(&text, ",{'id':%d,'boundary':[", 2 + ring);
        for (int i = 0; i < points; i++)
            text_add(&text, "%s[%.4f,%.4f]", i ? "," : "", 90 + 100 * cos(2 * M_PI * i / points),
                     90 + 100 * sin(2 * M_PI * i / points));
        text_add(&text, "]}");
    }
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t'},%s]}", text_of(&text));
    text_free(&text);
    return fixture;
}

/* These queries find almost nothing, so nearly all of their work is measuring distances. */
static void measuring_polygons_uses_fuel(void **state) {
    (void)state;
    static const char *const searches[] = {"set(n, count(near(ring, 1)))",
                                           "set(n, count(near(all, 1)))",
                                           "set(n, count(near(ring, -1, first(ring).boundary)))",
                                           "set(e, nearest(ring))",
                                           "set(e, nearest(all))",
                                           "set(e, nearest([r in ring where r.pos.x == 0]))",
                                           "set(e, nearest([r in ring where r != e]))",
                                           "send(hello, to: first(ring), within: 0)"};
    for (size_t i = 0; i < LENGTH(searches) * 2; i++) {
        int ring_count = i % 2 ? 20 : 2; /* with an index, and without */
        for (int points = 4; points <= 1024; points *= 256) {
            Text nodes = {0};
            text_add(&nodes, "for_each(range(0, 1000), n) { %s }", searches[i / 2]);
            Fixture fixture = open_among_rings(text_of(&nodes), ring_count, points);
            if (fixture.output.error_count != (points > 4))
                fail_msg("%s, among %d of %d points", searches[i / 2], ring_count, points);
            assert_int_equal(fixture.output.start.count, points == 4);
            if (points > 4) assert_non_null(strstr(fixture.output.errors->message.as.text, "fuel"));
            fixture_close(&fixture);
            text_free(&nodes);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(queries_equal_brute_force),
                                       cmocka_unit_test(a_crowd_finds_its_nearest_as_a_scan_does),
                                       cmocka_unit_test(queries_do_not_scan_the_world),
                                       cmocka_unit_test(measuring_polygons_uses_fuel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The values and the errors of expressions. */
#include "scenario.h"

/* An expression of a type, and what an event that is given it must show. */
static const struct {
    const char *type, *expression, *result;
} cases[] = {
    {"int", "1 + 2 * 3 - -4", "11"},
    {"float", "7 / 2", "3.5"},
    {"int", "-7 % 3", "2"},
    {"float", "5.5 % -2", "-0.5"},
    {"float", "1.5s + 200ms", "1.7"},
    {"int", "hp > 50 ? hp : 0", "100"},
    {"float", "a ? 1 : 2.5", "2.5"},
    {"int", "floor(-1.5) + ceil(1.2) + round(2.5)", "3"},
    {"int", "clamp(hp, 0, 9) + abs(-2) + min(hp, 1) + max(hp, 1)", "112"},
    {"float", "sqrt(hp) + lerp(2, 4, 0.25)", "12.5"},
    {"float", "linear(hp, 200, 0)", "0.5"},
    {"float", "quadratic(hp, 0, 200)", "0.25"},
    {"float", "power(hp, 0, 400, 0.5)", "0.5"},
    {"float", "smoothstep(hp, 0, 400)", "0.15625"},
    {"float", "logistic(hp, 99, 1)", "0.731058579"},
    {"float", "bell(hp, 90, 10)", "0.60653066"},
    {"float", "now", "0.1"},
    {"bool", "not a and b or hp == 100", "true"},
    {"bool", "mood == calm and Mood.wary != mood", "true"},
    {"bool", "hp == 100.0", "true"},
    {"bool", "mood in [wary, angry]", "false"},
    {"bool", "[1, 2] == [1, hp - 98]", "true"},
    {"bool", "first(raider) is raider", "true"},
    {"bool", "\"raider\" in last(raider).tags", "true"},
    {"bool", "self is well", "false"},
    {"bool", "hp not in [1, 2] and not a", "true"},
    {"bool", "vec(1, 1) in polygon([vec(0, 0), vec(4, 0), vec(0, 4)])", "true"},
    {"string", "\"n\\t\" + text(hp) + text(mood) + text(self)", "'n\t100calm1'"},
    {"vec", "(vec(1, 2) + pos) * 2 - vec(0, 0, 1) / 2", "[2,4,-0.5]"},
    {"vec", "normalize(vec(3, 4))", "[0.6,0.8,0]"},
    {"float", "length(vec(3, 4)) + dot(vec(1, 2), vec(3, 4)) + vec(1, 2, 3).z", "19"},
    {"list<int>", "[e.hp * 2 for e in raider where e.hp > 5]", "[16]"},
    {"list<entity>", "[e in raider where e.hp < 6]", "[7]"},
    {"list<int>", "[[1, 2][i] for i in range(0, 4)]", "[1,2]"},
    {"list<int>", "without(slice([1, 2, 3, 2] + [hp], 1), 2)", "[3,100]"},
    {"list<list<int>>", "[[k for k in range(0, j)] for j in [1, 2]]", "[[0],[0,1]]"},
    {"list<float>", "[]", "[]"},
    {"int", "sum([1, hp]) + min([4, hp]) + max([4, hp]) + index_of([4, hp], 100)", "206"},
    {"int", "twice(twice(hp + 1))", "404"},
    {"entity", "nearest(well)", "null"},
    {"float", "distance(polygon([vec(3, -1), vec(3, 1), vec(5, 0)]))", "3"},
    {"float",
     "distance(polygon([vec(-9, -1), vec(9, -1), vec(9, 1), vec(-9, 1)]), polygon([vec(-1, -9), "
     "vec(1, -9), vec(0, 9)]))",
     "0"},

    {"bool", "any(e in raider where e.hp > 5) and not any(e in raider where e.hp > 8)", "true"},
    {"bool", "all(e in raider where e.hp > 4) and not all(e in raider where e.hp > 5)", "true"},
    {"bool", "any(e in raider) and not any(e in well) and all(e in well where false)", "true"},
    {"bool", "all(e in [target, self] where e.hp > 0)", "true"},
    {"bool", "any(k in [1, 0] where 1 / k > 0) and not all(k in [1, 0] where 1 / k < 0)", "true"},
    {"bool", "any(k in [0, 1] where 1 / k > 0)", "error:division_by_zero"},
    {"int", "count(e in raider where e.hp > 5)", "1"},
    {"list<entity>", "sorted(e in raider by -e.hp)", "[8,7]"},
    {"list<int>", "sorted(k in [5, -2, 4, 3, 9] where k < 9 by k % 2)", "[-2,4,5,3]"},
    {"list<float>", "sorted(k in [2, -0.5, 0, -3, 1e3] by k)", "[-3,-0.5,0,2,1000]"},
    {"list<int>", "sorted(k in [1, -1, 2] by k * 0.0)", "[1,-1,2]"},
    {"list<Mood>", "sorted(k in [angry, calm, wary] by k)", "['calm','wary','angry']"},
    {"list<list<int>>", "sorted(l in [[3], [], [1, 2]] by l[0])", "[[1,2],[3]]"},
    {"list<int>", "sorted(k in range(0, 0) by k)", "[]"},
    {"entity", "best(e in raider by -e.hp)", "7"},
    {"entity", "best(e in near(raider, 10) by e.hp)", "8"},
    {"string", "best(s in [\"a\", \"b\", \"c\"] where s != \"a\" by 1)", "'b'"},
    {"vec", "best(p in ring(self, 2, 4) by p.y)", "[0,2,0]"},
    {"int", "best(k in [1, 2] where k > 2 by k)", "no"},
    {"entity", "best(e in well by e.hp)", "no"},
    {"int", "best(k in range(0, 400000) by k + k)", "error:out_of_fuel"},

    {"list<vec>", "ring(vec(1, 1, 5), 2, hp - 96)", "[[3,1,5],[1,3,5],[-1,1,5],[1,-1,5]]"},
    {"list<vec>", "grid(self, 2, 3, 1) + ring(pos, 1, 0)", "[[-2,0,0],[0,0,0],[2,0,0]]"},
    {"list<vec>", "grid(vec(1, 1), 2, 2)", "[[0,0,0],[2,0,0],[0,2,0],[2,2,0]]"},
    {"list<vec>", "grid(pos, 1, 0, 9223372036854775807)", "[]"},
    {"list<vec>", "ring(target, 1, 4)", "no"},
    {"list<vec>", "ring(pos, 1, -1)", "error:negative"},
    {"list<vec>", "ring(vec(1e308, 0), 1e308, 2)", "error:not_finite"},
    {"list<vec>", "grid(pos, 1, 9223372036854775807)", "error:at_most_65536"},

    {"float", "sin(radians(30)) + cos(x)", "1.5"},
    {"float", "pi", "3.14159265"},
    {"float", "tan(pi / 3) + tan(0)", "1.73205081"},
    {"float", "tan(-2)", "2.18503986"},
    {"float", "atan2(-0.0, -1) + atan2(0, 0)", "3.14159265"},
    {"float", "pow(hp, 0.5) + pow(-2, 3) + pow(-2, 2) + pow(0, 0) + pow(0, 2)", "7"},
    {"float", "log(exp(hp))", "100"},
    {"vec", "rotate(vec(2, 0, 7), atan2(4, 3))", "[1.2,1.6,7]"},
    {"vec", "cross(vec(1, 2, 3), vec(4, 5, 6))", "[-3,6,-3]"},
    {"bool", "has_bit(hp, 2) and not has_bit(hp, 3) and has_bit(-1, 63)", "true"},
    {"list<int>", "[bit_and(6, 3), bit_or(6, 3), bit_xor(6, 3)]", "[2,7,5]"},
    {"string", "text(2.5) + text(-1 / 3) + \"/\" + text(hp * 1.0) + text(-1e-9)",
     "'2.5-0.333333/1000'"},
    {"string", "text(0.125, 2) + \"/\" + text(hp, 1) + text(-9.99, 0)", "'0.13/100.0-10'"},
    {"float", "sin(1e15)", "error:an_angle"},
    {"float", "log(x)", "error:logarithm_of_0"},
    {"float", "exp(710)", "error:overflow"},
    {"float", "pow(-8, 0.5)", "error:not_whole"},
    {"float", "pow(0, -1)", "error:division_by_zero"},
    {"bool", "has_bit(1, 64)", "error:0_to_63"},
    {"string", "text(1.5, -1)", "error:0_to_15"},

    {"int", "target.hp + 1", "no"},
    {"bool", "not target.a", "no"},
    {"bool", "target == none or target.a", "true"},
    {"bool", "a and target.a", "false"},
    {"bool", "target.a or true", "no"},
    {"int", "[1][hp]", "no"},
    {"int", "[1][-1]", "no"},
    {"bool", "target is raider", "no"},
    {"float", "distance(target)", "no"},
    {"int", "a ? target.hp : 1", "1"},

    {"float", "1 / x", "error:division_by_zero"},
    {"int", "1 % n", "error:division_by_zero"},
    {"float", "1 / 0", "error:division_by_zero"},
    {"int", "9223372036854775807 + hp", "error:overflow"},
    {"int", "-9223372036854775808 - hp", "error:overflow"},
    {"int", "4611686018427387904 * hp", "error:overflow"},
    {"float", "1e308 * hp", "error:overflow"},
    {"int", "floor(1e17 * hp)", "error:overflow"},
    {"float", "sqrt(0 - hp)", "error:negative"},
    {"vec", "vec(1e308, 0) * hp", "error:not_finite"},
    {"bool", "a and 1 / x > 0", "false"},
    {"int", "count(range(0, hp * 100000000))", "error:out_of_fuel"},
    {"polygon", "polygon([pos])", "error:3_to_4096"},
};

static void expressions_have_their_values(void **state) {
    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Text nodes = {0}, script = {0}, declarations = {0};
        const char *result = cases[i].result;
        text_add(&nodes, "give(%s)", cases[i].expression);
        text_add(&declarations, "event give(value: %s)  let twice(k) = k + k", cases[i].type);
        text_add(&script, "7.tags='raider' 7.hp=5 8.tags='raider' 8.hp=8 > ");
        if (strcmp(result, "no") == 0 || strncmp(result, "error", 5) == 0)
            text_add(&script, "%s", result);
        else text_add(&script, "give(%s) ok", result);
        print_message("[ RUN      ] %s\n", cases[i].expression);
        scenario_play(&(Scenario){"", nodes.bytes, script.bytes, declarations.bytes});
        text_free(&nodes);
        text_free(&script);
        text_free(&declarations);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(expressions_have_their_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "pddl/pddl.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define DOMAIN(text) "(define (domain d) " text ")"
#define PROBLEM(text) "(define (problem p) (:domain d) " text ")"
#define ACTION(body) DOMAIN("(:predicates (a) (b ?x))\n(:action go " body ")")
#define TEN(text) text text text text text text text text text text
#define GOAL_A PROBLEM("(:goal (a))")

static bool translate(const char *domain, const char *problem, PddlBrain *brain, PddlError *error) {
    return pddl_translate(&(thk_source){"d.pddl", domain, strlen(domain)},
                          &(thk_source){"p.pddl", problem, strlen(problem)}, brain, error);
}

static void expect_brain(const char *domain, const char *problem, const char *source,
                         const char *goal) {
    PddlBrain brain = {0};
    PddlError error;
    if (!translate(domain, problem, &brain, &error)) fail_msg("%s", error.text);
    assert_string_equal(brain.source, source);
    assert_string_equal(brain.goal, goal);
    free(brain.source);
    free(brain.goal);
}

static void expect_error(const char *domain, const char *problem, const char *message) {
    PddlBrain brain;
    PddlError error;
    assert_false(translate(domain, problem, &brain, &error));
    assert_string_equal(error.text, message);
}

static const char boats[] =
    "\xef\xbb\xbf; Boats, caf\xc3\xa9 included\r\n(DEFINE (Domain D)\r\n"
    "(:requirements :typing :equality :negative-preconditions :action-costs)\r\n"
    "(:types Skiff - boat  port buoy) (:constants Home - port)\r\n"
    "(:predicates (AT ?b - boat ?p - port) (closed ?p - (either port buoy)) (tired))\r\n"
    "(:functions (total-cost) (miles ?a ?b - port) - number)\r\n"
    "(:action Sail :parameters (?b - boat ?from ?to - port)\r\n"
    " :precondition (and (at ?b?from) (not (= ?from ?to)) (not (closed ?to)) (not (tired)))\r\n"
    " :effect (and (not (at ?b ?from)) (at ?b ?to) (tired)\r\n"
    "   (increase (total-cost) (miles ?from ?to)) (increase (total-cost) 0.5))))";

#define VOYAGE(metric)                                                                             \
    PROBLEM("(:objects s - skiff  isle fort - port  bell - buoy)"                                  \
            "(:init (at s home) (closed fort) (= (total-cost) 0) (= (miles home isle) 7)"          \
            "  (= (miles home home) 0) (= (miles home fort) 1) (= (miles home bell) 1))"           \
            "(:goal (and (at s isle) (not (at s home))))" metric)

static void only_possible_actions_are_written(void **state) {
    (void)state;
    expect_brain(boats, VOYAGE("(:metric minimize (total-cost))"),
                 "var `at s home`: bool = true\nvar `tired`: bool\nvar `at s isle`: bool\n"
                 "action `sail s home isle` {\n  needs `at s home` and not `tired`\n"
                 "  effect `at s isle` = true, `tired` = true, `at s home` = false\n"
                 "  cost 7.5\n}\n",
                 "`at s isle` and not `at s home`");
}

static void without_a_metric_every_action_costs_one(void **state) {
    (void)state;
    PddlBrain brain;
    assert_true(translate(boats, VOYAGE(""), &brain, &(PddlError){0}));
    assert_non_null(strstr(brain.source, "action `sail s isle home`"));
    assert_null(strstr(brain.source, "cost"));
    free(brain.source);
    free(brain.goal);
}

static void adding_wins_over_deleting(void **state) {
    (void)state;
    expect_brain(ACTION(":precondition () :effect (and (not (a)) (a))"), GOAL_A,
                 "var `a`: bool\naction `go` {\n  effect `a` = true\n}\n", "`a`");
}

static void a_goal_that_nothing_changes_keeps_its_name(void **state) {
    (void)state;
    expect_brain(ACTION(":precondition (a) :effect (a)"),
                 PROBLEM("(:objects x y) (:init (b x)) (:goal (and (a) (b x) (not (= x y))))"),
                 "var `a`: bool\nvar `b x`: bool = true\nvar `= x y`: bool\n",
                 "`a` and `b x` and not `= x y`");
    expect_brain(DOMAIN(""), PROBLEM("(:goal (and))"), "", "true");
}

static void names_do_not_collide(void **state) {
    (void)state;
    expect_brain(DOMAIN("(:predicates (open) (pos)) (:action open :effect (and (open) (pos)))"),
                 PROBLEM("(:goal (open))"),
                 "var `open`: bool\nvar `pos (fact)`: bool\n"
                 "action `open (action)` {\n  effect `open` = true, `pos (fact)` = true\n}\n",
                 "`open`");
}

static void disjunctions_keep_only_what_can_change(void **state) {
    (void)state;
    expect_brain(DOMAIN("(:predicates (a) (b) (c) (fixed)) (:action go :effect (and (a) (b) (c)) "
                        ":precondition (and (imply (a) (or (b) (fixed))) (not (and (fixed) (c)))"
                        " (or (fixed) (and (not (b)) (not (c))))))"),
                 PROBLEM("(:goal (and (or (a) (b)) (c) (not (and (a) (b)))))"),
                 "var `a`: bool\nvar `b`: bool\nvar `c`: bool\n"
                 "action `go` {\n  needs not `b` and not `c` and (not `a` or `b`)\n"
                 "  effect `a` = true, `b` = true, `c` = true\n}\n",
                 "`c` and ((`a` or `b`) and (not `a` or not `b`))");
}

#define NUMERIC(body) DOMAIN("(:functions (x) (y) (k) (unset))\n(:action go " body ")")
#define FROM_1_AND_2(rest) PROBLEM("(:init (= (x) 1) (= (y) 2) (= (k) 3) (= (gone) 4))" rest)
#define X_AND_Y FROM_1_AND_2("(:goal (> (x) (y)))")

static void comparisons_are_linear_and_whole(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"(<= (+ (x) 1) (k))", "`x` <= 2"},
        {"(> (* 2 x) 5)", "`x` >= 3"},
        {"(not (>= (x) -2.5))", "`x` <= -3"},
        {"(>= (+ (* 1.7 (x)) (y) (x)) 8.4)", "27 * `x` + 10 * `y` >= 84"},
        {"(= (/ (x) (k)) (- (y)))", "`x` + 3 * `y` == 0"},
        {"(not (= (x) 1e2))", "`x` != 100"},
        {"(= (* 2 (x)) 5)", "false"},
        {"(= (+ 0.1 0.2 (x)) (+ (x) 0.3))", "true"},
        {"(< (unset) 1)", "false"},
        {"(< (/ (x) 0) 1)", "false"},
        {"(>= (* (x) (+ (y) 0.5)) 2)", "(`x`) * (2 * `y` + 1) >= 4"},
        {"(> (/ (x) (y)) 0.5)", "`y` != 0 and (`x`) / (`y`) > 0.5"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char problem[200];
        (void)snprintf(problem, sizeof problem, FROM_1_AND_2("(:goal %s)"), cases[i][0]);
        PddlBrain brain;
        assert_true(translate(NUMERIC(":effect (and (increase (x) 1) (increase (y) 1))"), problem,
                              &brain, &(PddlError){0}));
        assert_string_equal(brain.goal, cases[i][1]);
        free(brain.source);
        free(brain.goal);
    }
}

static void a_range_is_given_only_where_the_needs_keep_it(void **state) {
    (void)state;
    expect_brain(NUMERIC(":precondition (and (> (x) -2) (<= (+ (y) (x)) 9))"
                         ":effect (and (decrease (x) 2) (increase (y) (x)))"),
                 X_AND_Y,
                 "var `x`: int in -3..1 = 1\nvar `y`: int in ..9 = 2\n"
                 "action `go` {\n  needs `x` >= -1 and `y` + `x` <= 9\n"
                 "  effect `x` -= 2, `y` += `x`\n}\n",
                 "`x` - `y` >= 1");
}

static void fractions_are_scaled_to_ints_where_that_is_exact(void **state) {
    (void)state;
    expect_brain(NUMERIC(":effect (and (increase (x) 0.25) (decrease (y) (* 0.4 (x))))"), X_AND_Y,
                 "var `x * 4`: int in 4.. = 4\nvar `y * 10`: int = 20\n"
                 "action `go` {\n  effect `x * 4` += 1, `y * 10` -= `x * 4`\n}\n",
                 "5 * `x * 4` - 2 * `y * 10` >= 1");
    expect_brain(NUMERIC(":effect (and (scale-down (x) 2) (scale-up (y) (k)))"), X_AND_Y,
                 "var `x`: float = 1\nvar `y`: int = 2\n"
                 "action `go` {\n  effect `x` = 0.5 * `x`, `y` = 3 * `y`\n}\n",
                 "`x` - `y` > 0");
}

static void a_step_costs_what_it_adds_to_the_metric(void **state) {
    (void)state;
    expect_brain(NUMERIC(":effect (and (increase (x) 1) (decrease (y) (* 0.1 (x))))"),
                 FROM_1_AND_2("(:goal (> (x) 2)) (:metric maximize (- (* (k) (y)) (total-time)))"),
                 "var `x`: int in 1.. = 1\n"
                 "action `go` {\n  effect `x` += 1\n  cost (3 * `x` + 10) / 10\n}\n",
                 "`x` >= 3");
}

static void a_function_has_no_value_until_it_is_assigned(void **state) {
    (void)state;
    expect_brain(NUMERIC(":effect (assign (unset) 5)"), FROM_1_AND_2("(:goal (< (unset) 9))"),
                 "var `unset (has a value)`: bool\nvar `unset`: int in 0..5 = 0\n"
                 "action `go` {\n  effect `unset (has a value)` = true, `unset` = 5\n}\n",
                 "`unset (has a value)` and `unset` <= 8");
    expect_brain(NUMERIC(":effect (and (increase (x) 1) (increase (unset) 1))"), X_AND_Y,
                 "var `x`: int in 1..1 = 1\n", "`x` >= 3");
}

static void the_habits_of_published_files_are_accepted(void **state) {
    (void)state;
    expect_brain("(define (domain a_b) (:types t -object) (:predicates (has ?x -t))"
                 "(:functions (has ?x - t)) (:action get :parameters (?x -t)"
                 " :effect (and (has ?x) (increase(has ?x)1))))",
                 "(define (problem p) (:domain a-b) (:objects o -t) (:init (=(has o)0))"
                 "(:goal (>(has o)0)))",
                 "var `has o`: bool\nvar `has o (number)`: int in 0.. = 0\n"
                 "action `get o` {\n  effect `has o` = true, `has o (number)` += 1\n}\n",
                 "`has o (number)` >= 1");
}

static void missing_features_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {ACTION(":precondition (exists (?x) (b ?x))"), "existential quantifiers ('exists')"},
        {ACTION(":effect (forall (?x) (b ?x))"), "universal quantifiers ('forall')"},
        {ACTION(":effect (and (WHEN (a) (a)))"), "conditional effects ('when')"},
        {DOMAIN("\r(:derived (a) (a))"), "derived predicates (':derived')"},
        {DOMAIN("\r\n(:durative-action go)"), "durative actions (':durative-action')"},
        {DOMAIN("\n(:functions (f) - object)"), "object fluents"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char message[100];
        (void)snprintf(message, sizeof message, "d.pddl:2: %s are not supported", cases[i][1]);
        expect_error(cases[i][0], GOAL_A, message);
    }
    expect_error(ACTION(""), PROBLEM("(:init (at 5 (a)))"),
                 "p.pddl:1: timed initial literals are not supported");
}

static void mistakes_have_a_file_and_a_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", GOAL_A, "d.pddl:1: expected (define ...)"},
        {GOAL_A, GOAL_A, "d.pddl:1: expected (define (domain NAME) ...)"},
        {"(define\n(domain d", GOAL_A, "d.pddl:2: this '(' is never closed"},
        {DOMAIN("") "\n)", GOAL_A, "d.pddl:2: this ')' closes nothing"},
        {DOMAIN("(:predicates (`))"), GOAL_A, "d.pddl:1: unexpected byte 0x60"},
        {DOMAIN("(:types a - b b - a)"), GOAL_A, "d.pddl:1: 'b' is its own supertype"},
        {ACTION(":effect (c)"), GOAL_A, "d.pddl:2: unknown predicate 'c'"},
        {ACTION(":effect (b ?y)"), GOAL_A, "d.pddl:2: unknown parameter '?y'"},
        {ACTION(":effect (b)"), GOAL_A, "d.pddl:2: the predicate 'b' takes 1 argument, not 0"},
        {ACTION(":parameters (?x - t)"), GOAL_A, "d.pddl:2: unknown type 't'"},
        {ACTION(":effect (increase (total-cost) -2)"),
         PROBLEM("(:goal (a)) (:metric minimize (total-cost))"),
         "d.pddl:2: 'go' has the negative cost -2"},
        {NUMERIC(":effect (increase (fuel) 1)"), X_AND_Y, "d.pddl:2: unknown function 'fuel'"},
        {NUMERIC(":effect (assign (x))"), X_AND_Y, "d.pddl:2: 'assign' takes two operands"},
        {NUMERIC(":precondition (< (x) 1o)"), X_AND_Y, "d.pddl:2: expected a number, not '1o'"},
        {NUMERIC(":effect (assign (x) (* 1e300 1e300))"), X_AND_Y,
         "d.pddl:2: a number is too large"},
        {NUMERIC(":effect (assign (x) (* " TEN(TEN("x x ")) "))"), X_AND_Y,
         "d.pddl:2: an expression has over 128 terms"},
        {NUMERIC(""), FROM_1_AND_2("(:goal (and)) (:metric minimize (unset))"),
         "p.pddl:1: the metric has no value"},
        {NUMERIC(":effect (assign (x) 2)"),
         FROM_1_AND_2("(:goal (and)) (:metric minimize (* x x))"),
         "p.pddl:1: metrics that are not linear are not supported"},
        {ACTION(""), PROBLEM("\n\n(:goal (b z))"), "p.pddl:3: unknown object 'z'"},
        {ACTION(""), PROBLEM(""), "p.pddl:1: this problem has no :goal"},
        {"(define (domain e))", GOAL_A, "p.pddl:1: this problem is for the domain 'd', not 'e'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(cases[i][0], cases[i][1], cases[i][2]);
}

#define LONG "long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long"

static void a_problem_too_big_for_a_brain_is_refused(void **state) {
    (void)state;
    const char *problem =
        PROBLEM("(:objects a b c d e f g h i j k l) (:init (" LONG ")) (:goal (and))");
#define BIG(action) DOMAIN("(:predicates (" LONG ")) (:action go " action ")")
    expect_error(BIG(":parameters (?a ?b ?c ?d ?e ?f)"), problem,
                 "d.pddl:1: the problem has over 500000 ground facts and actions");
    expect_error(BIG(":parameters (?a ?b ?c ?d) :effect (not (" LONG ")) :precondition (and " TEN(
                     "(" LONG ") (" LONG ") (" LONG ") (" LONG ")") ")"),
                 problem, "p.pddl: as a brain this problem is over the limit of 64 MiB");
    expect_error(
        DOMAIN("(:predicates (" LONG ") (a)) (:action go :parameters (?a ?b ?c ?d ?e) "
               ":effect (and " TEN(TEN("(not (a))")) "))"),
        problem,
        "d.pddl:1: the ground actions have over 10000000 conditions, effects and operands");
}

/* Blanking any run of bytes gives a brain or a located error, and no crash or leak. */
static void damaged_files_are_survived(void **state) {
    (void)state;
    char domain[sizeof boats], problem[] = VOYAGE("(:metric minimize (total-cost))");
    memcpy(domain, boats, sizeof boats);
    char *texts[] = {domain, problem}, saved[12];
    size_t refused = 0;
    for (size_t file = 0; file < 2; file++) {
        for (size_t size = 1; size <= sizeof saved; size++) {
            for (char *at = texts[file]; strlen(at) >= size; at++) {
                memcpy(saved, at, size);
                memset(at, ' ', size);
                PddlBrain brain = {0};
                PddlError error;
                if (!translate(domain, problem, &brain, &error)) {
                    assert_memory_equal(error.text + 1, ".pddl:", 6);
                    refused++;
                }
                free(brain.source);
                free(brain.goal);
                memcpy(at, saved, size);
            }
        }
    }
    assert_true(refused > sizeof boats);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_possible_actions_are_written),
        cmocka_unit_test(without_a_metric_every_action_costs_one),
        cmocka_unit_test(adding_wins_over_deleting),
        cmocka_unit_test(a_goal_that_nothing_changes_keeps_its_name),
        cmocka_unit_test(names_do_not_collide),
        cmocka_unit_test(disjunctions_keep_only_what_can_change),
        cmocka_unit_test(comparisons_are_linear_and_whole),
        cmocka_unit_test(a_range_is_given_only_where_the_needs_keep_it),
        cmocka_unit_test(fractions_are_scaled_to_ints_where_that_is_exact),
        cmocka_unit_test(a_step_costs_what_it_adds_to_the_metric),
        cmocka_unit_test(a_function_has_no_value_until_it_is_assigned),
        cmocka_unit_test(the_habits_of_published_files_are_accepted),
        cmocka_unit_test(missing_features_are_named),

        cmocka_unit_test(mistakes_have_a_file_and_a_line),
        cmocka_unit_test(a_problem_too_big_for_a_brain_is_refused),
        cmocka_unit_test(damaged_files_are_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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

static void missing_features_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {ACTION(":precondition (or (a))"), "disjunctive conditions ('or')"},
        {ACTION(":precondition (not (and))"), "disjunctive conditions ('not' around 'and')"},
        {ACTION(":precondition (exists (?x) (b ?x))"), "existential quantifiers ('exists')"},
        {ACTION(":effect (forall (?x) (b ?x))"), "universal quantifiers ('forall')"},
        {ACTION(":effect (and (WHEN (a) (a)))"), "conditional effects ('when')"},
        {ACTION(":effect (increase (fuel) 1)"), "numeric fluents ('increase')"},
        {ACTION(":precondition (> (fuel) 1)"), "numeric fluents ('>')"},
        {ACTION(":effect (increase (total-cost) (* 2 3))"), "arithmetic expressions ('*')"},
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
    expect_error(ACTION(""), PROBLEM("(:metric minimize (total-time))"),
                 "p.pddl:1: metrics other than 'minimize (total-cost)' are not supported");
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
        {ACTION(""), PROBLEM("\n\n(:goal (b z))"), "p.pddl:3: unknown object 'z'"},
        {ACTION(""), PROBLEM(""), "p.pddl:1: this problem has no :goal"},
        {"(define (domain e))", GOAL_A, "p.pddl:1: this problem is for the domain 'd', not 'e'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_error(cases[i][0], cases[i][1], cases[i][2]);
}

#define LONG "long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long"

static void a_problem_too_big_for_a_brain_is_refused(void **state) {
    (void)state;
    const char *problem = PROBLEM("(:objects a b c d e f g h i j k l) (:goal (and))");
    expect_error(ACTION(":parameters (?a ?b ?c ?d ?e) :effect (a)"), problem,
                 "d.pddl:2: the problem has over 50000 ground facts and actions");
    expect_error(DOMAIN("(:predicates (" LONG ")) (:action " LONG LONG
                        " :parameters (?a ?b ?c ?d) :effect (" LONG "))"),
                 problem, "p.pddl: as a brain this problem is over the limit of 4 MiB");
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
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_possible_actions_are_written),
                                       cmocka_unit_test(without_a_metric_every_action_costs_one),
                                       cmocka_unit_test(adding_wins_over_deleting),
                                       cmocka_unit_test(a_goal_that_nothing_changes_keeps_its_name),
                                       cmocka_unit_test(names_do_not_collide),
                                       cmocka_unit_test(missing_features_are_named),
                                       cmocka_unit_test(mistakes_have_a_file_and_a_line),
                                       cmocka_unit_test(a_problem_too_big_for_a_brain_is_refused),
                                       cmocka_unit_test(damaged_files_are_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

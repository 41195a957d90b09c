/* The errors for modules, records, tables and maps. */
#include "fixture.h"

#include <string.h>

/* Each source has exactly one error. */
static const struct {
    const char *source, *error;
} cases[] = {
    {"use combat", "1:5: error: no file of this brain has 'module combat'"},
    {"module a  var x: int  module b  tree t { check(x > 0) }",
     "unknown name 'x'; write a.x, or add 'use a'"},
    {"module a  action go  module b  tree t { go }",
     "unknown node 'go'; write a.go, or add 'use a'"},
    {"module a  enum E { p }  module b  var e: E", "unknown type 'E'; write a.E, or add 'use a'"},
    {"module a  var speed: int  module root  let y = a.sped",
     "unknown name 'a.sped'; did you mean 'a.speed'?"},
    {"module a  var speed: int  let y = sped", "did you mean 'speed'?"},
    {"module a  field f: int  module root  let y = self.f", "no field 'f'; write a.f"},
    {"module a  var x: int  module b  var x: int  module c  use a, b  let y = x",
     "'x' is in more than one module; write a.x or b.x"},
    {"var x: int  module a  var x: int  module c  use a  let y = x", "write root.x or a.x"},
    {"module a  var x: int  module a  var x: int", "'a.x' is already declared"},
    {"module a  field pos: vec", "every entity already has 'pos'"},
    {"record R { r: list<R> }  var v: R  let y = v.r", "1:15: error: R would contain itself"},
    {"record A { b: B }  record B { a: A }", "A would contain itself"},
    {"record R { a: int, a: float }", "R already has a member 'a'"},
    {"record R { a: int in 0..9 }", "a record's member has no range"},
    {"record R { q: queue<int> }", "a queue is declared with 'shared'"},
    {"record R { a: int }  let y = R()", "'R' needs a value for 'a', which has no default"},
    {"record R { a: int }  let y = R(1, 2)", "R has only 1 member"},
    {"record R { a: int }  let y = R(1, a: 2)", "'a' is given twice"},
    {"record R { size: int }  let y = R(1).sise", "R has no member 'sise'; did you mean 'size'?"},
    {"record R { a: int }  let y = R(\"x\")", "'a' needs an int, but this is a string"},
    {"field f: int  record R { a: int = f }", "must be a constant"},
    {"record R { a: list<list<list<list<list<list<int>>>>>> }  var v: list<R>", "at most 8 levels"},
    {"record R { a: int }  field f: R  tree t { set(f.a, 1) }",
     "'f' is a field, which only the game"},
    {"table T { a: int } { x(1) }  var v: T  tree t { set(v.a, 1) }",
     "or a member, an item or a key"},
    {"table T { a: int } { x(1)  y }", "1:28: error: 'y' needs a value for 'a'"},
    {"table T { a: int } { x(1)  x(2) }", "T already has a row 'x'"},
    {"table T { a: int } { x(b: 1) }", "T has no column 'b'"},
    {"table T { a: int in 1..5 } { x(6) }", "1:32: error: this 'a' is outside its range 1..5"},
    {"table T { a: int } { x(y.a)  y(x.a) }", "this 'a' is defined in terms of itself"},
    {"table T { a: int }", "expected the table's rows"},
    {"table T from \"t.csv\" { a: int }", "1:14: error: the compiler reads no files"},
    {"var m: map<float, int>", "a map's key is an entity, an enum, an int or a string"},
    {"let y = {}", "nothing here tells the type of this empty map"},
    {"let y = {1: 2, 1: 3}", "this map has a key twice"},
    {"let y = {1: 2, \"a\": 3}", "a map's keys need one type"},
    {"let y = {1.5: 2}", "they are entities, enums, ints or strings"},
    {"var m: map<int, int>  action a { effect m = {1: 2} }  tree t { achieve(m[1] == 2) }",
     "the planner cannot follow 'm'"},
    {"var l: list<int>  action a { effect l[0] = 1 }  tree t { achieve(l[0] == 1) }",
     "the planner cannot follow 'l'"},
};

static void each_mistake_gives_one_clear_error(void **state) {
    (void)state;
    thk_registry *registry = thk_registry_create();
    size_t wrong = 0;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Text text = diagnose(registry, cases[i].source);
        const char *all = text_of(&text), *first = strstr(all, "error: ");
        if (!strstr(all, cases[i].error) || !first || strstr(first + 1, "error: ")) {
            print_error("%s\ngave: %s\n", cases[i].source, all);
            wrong++;
        }
        text_free(&text);
    }
    thk_registry_destroy(registry);
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_mistake_gives_one_clear_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

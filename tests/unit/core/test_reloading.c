/* Moving a world to an edited brain. */
#include "scenario.h"

static const Scenario scenarios[] = {
    {"with the same shape an agent carries on", "wait(300ms) go(1) go(2)",
     "> | edit:300ms/9s edit:go(1)/go(hp) x2 > | > +go(100) | edit:go(2)/go(7) ok:go > +go(7)"},
    {"with another it is cancelled, and keeps its vars", "add(n, 1) go(n)",
     "> +go(1) | edit:go(n)/eat_go(n) > -go +eat ?vars.n=2 | ok:go >"},
    {"a result that crosses the reload gets no cancel", "walk",
     "> +walk | edit:{_walk/{_run ok:walk > +run"},
    {"two reloads between ticks cancel once", "walk",
     "> +walk | edit:{_walk/{_run edit:{_run/{_eat > -walk +eat"},
    {"an agent of an unchanged tree is left alone", "walk",
     "2.tree='other' > +walk 2.+run | edit:{_walk/{_eat > -walk +eat | 2.ok:run > 2.say(1)",
     "tree other { run say(1) }"},
    {"claims and jobs are given back", "take(jobs, into: n) { claim(first(well)) { go(n) } }",
     "9.tags='well' @jobs=[5] > | > hold(9) | > +go(5) | edit:go(n)/walk > -go free(9) | > hold(9) "
     "| > +walk ?vars.n=5",
     "shared jobs: queue<int>"},
    {"members are kept by name", "idle",
     "mood='wary' bag={'wary':1,'angry':2} > | edit:calm,_wary,_angry/angry,_glad,_calm,_wary > "
     "?vars.mood='wary' ?vars.bag={'angry':2,'wary':1}",
     "var bag: map<Mood, int>"},
    {"new names start at their defaults, and old ones go", "idle",
     "old=5 hp=7 > | edit:var_old:_int/var_new:_int_=_3 > ?vars.new=3 ?vars.old=null ?fields.hp=7",
     "var old: int"},
    {"an int may become a float", "idle", "q=5 > | edit:q:_int/q:_float > ?vars.q=5", "var q: int"},
    {"a type may change while nothing is stored", "idle", "> | edit:q:_int/q:_string > ?vars.q=''",
     "var q: int"},
    {"what the brain cannot hold is refused, and nothing changes", "walk",
     "q=5 mood='angry' 2.tree='other' > +walk | edit:q:_int/q:_string > "
     "rejected:'q'_holds_values_of_type_int | edit:q:_int/q:_int_in_0..4 > "
     "rejected:'q'_of_entity_1:_its_value_is_outside |"
     "edit:,_angry/ > rejected:Mood_has_no_member_'angry' | edit:tree_other/tree_renamed > "
     "rejected:agent_2_has_the_tree_'other' | ok:walk > ok ?vars.q=5",
     "var q: int  tree other { idle }"},
    {"a plan goes on if it still works", "achieve(n == 2)",
     "> +up | edit:cost_1/cost_5 > | ok:up > +up | edit:n_+=_1/n_+=_3 > -up no",
     "action up { effect n += 1  cost 1 }"},
    {"a failed search is tried again", "achieve(n == 2)", "> no | edit:n_=_1/n_=_2 > +up",
     "action up { effect n = 1 }"},
    {"waiting signals stay, with a new parameter at its default", "on(hit) { say(k) }",
     "think=100 > no | ,'signals':[{'signal':'hit','to':1,'args':{'k':4}}] > | "
     "edit:hit(k:/hit(j:_int_=_30,_s:_string_=_\"s\",_k: edit:say(k)/say(j_+_k) > ?signals.hit=1 | "
     "think=0 > say(34) ok",
     "signal hit(k: int)"},
    {"a waiting signal's int may become a float", "on(hit) { say(floor(k * 2)) }",
     "think=100 > no | ,'signals':[{'signal':'hit','to':1,'args':{'k':4}}] > | "
     "edit:hit(k:_int/hit(k:_float think=0 > say(8) ok",
     "signal hit(k: int)"},
    {"a list of ints may become one of floats", "idle",
     "q=[5,-2] 2.tree='main' > | edit:q:_list<int>/q:_list<float> > ?vars.q=[5,-2] ?2.vars.q=[]",
     "var q: list<int>"},
    {"narrowed ranges stay", "up",
     "ranges={'k':[0,0]} > no | edit:var_k/var_j:_int_var_k > no | ranges=null > +up",
     "var k: int in 0..9  action up { effect k += 1 }"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

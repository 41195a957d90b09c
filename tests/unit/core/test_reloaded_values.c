/* What stored values do when the brain is edited. */
#include "scenario.h"

static const Scenario scenarios[] = {
    /* ---- Defaults ---- */
    {"unwritten values follow their defaults", "idle",
     "2.f=9 3.f=1 3.v=1 > | edit:g:_int_=_1/g:_int_=_2&f:_int_=_1/f:_int_=_2&v:_int_=_1/v:_int_=_2 "
     "> "
     "?globals.g=2 ?fields.f=2 ?vars.v=2 ?2.fields.f=9 ?3.fields.f=1 ?3.vars.v=1",
     "global g: int = 1  field f: int = 1  var v: int = 1"},
    {"what a tree has written stays, and what it has cleared does not",
     "set(v, 1) set(w, 5) clear(w) add(s, 0) idle",
     "> | edit:v:_int_=_1/v:_int_=_2&w:_int_=_1/w:_int_=_2&s:_int_=_1/s:_int_=_2 > ?vars.v=1 "
     "?vars.w=2 ?globals.s=1",
     "var v: int = 1  var w: int = 1  shared s: int = 1"},
    {"a removed entity leaves nothing written", "idle",
     "2.f=1 > | rm:2 > | 3.a=true > | edit:f:_int_=_1/f:_int_=_2 > ?3.fields.f=2",
     "field f: int = 1"},
    {"a var stays written in another tree", "idle",
     "v=1 > | tree='other' > | edit:v:_int_=_1/v:_int_=_2 > ?vars.v=1",
     "var v: int = 1  tree other { idle }"},
    {"a failed scan writes nothing", "force_success { min_element([4], v, w) { fail } } idle",
     "> | edit:v:_int_=_1/v:_int_=_2 > ?vars.v=2", "var v: int = 1  var w: int"},
    {"texts and lists follow too, and outlive their brain", "set(own, [\"kept\"]) idle",
     "> | edit:\"old\"/\"new\"&[1]/[2]&set(own,_[\"kept\"])/ > ?vars.t='new' ?fields.l=[2] "
     "?vars.own=['kept']",
     "var t: string = \"old\"  field l: list<int> = [1]  var own: list<string>"},
    {"a private var follows its default", "counter",
     "> say(1) ok | edit:k:_int_=_1/k:_int_=_2 > say(2) ok",
     "tree counter { var k: int = 1  say(k) }"},

    /* ---- Renaming ---- */
    {"was carries values, and the game may use the old name", "idle",
     "hp=7 n=3 @night=true > | "
     "edit:hp:_int_=_100/health:_int_=_100_was_hp&var_n:/var_count^_was_n:&night:_bool/"
     "dark:_bool_was_night "
     "> ?fields.health=7 ?vars.count_=3 ?globals.dark=true | hp=8 > ?fields.health=8"},
    {"a rename stays through later edits, and can be undone", "idle",
     "q=7 > | edit:q:_int/p:_int_was_q > | edit:var_p/var_q:_int_var_p q=1 > | edit:idle/wait(1s) "
     "> ?vars.p=7 ?vars.q=1 | "
     "discard:q edit:var_q:_int_var_p/var_p > | edit:p:_int_was_q/q:_int > ?vars.q=7",
     "var q: int"},
    {"two names can be swapped", "idle",
     "n=1 m=2 > | edit:var_n:_int__var_m:_int/var_n:_int_was_m_var_m:_int_was_n > ?vars.n=2 "
     "?vars.m=1"},
    {"tags, enums and members are renamed", "idle",
     "tags=['well'] mood='wary' > | "
     "edit:raider,_well/spring_was_well,_raider&enum_Mood_{_calm,_wary/"
     "enum_Temper_was_Mood_{_calm,_alert_was_wary&mood:_Mood/mood:_Temper > ?tags=['spring'] "
     "?vars.mood='alert' | "
     "2.mood='wary' 2.tags='well' > ?2.vars.mood='alert' ?2.tags=['spring']"},
    {"trees, actions and private vars are renamed", "counter",
     "> +go(1) | "
     "edit:counter_{_var_k:_int__add(k,_1)_go(k)/"
     "tally_was_counter_{_var_j:_int_was_k_add(j,_1)_move(j)&{_counter/{_tally&"
     "action_go(to:_int)/action_move(to:_int)_was_go&tree_main/tree_first^_was_main > "
     "?tree='first_' | ok:go > ok | > +move(2)",
     "tree counter { var k: int  add(k, 1) go(k) }"},
    {"a private var moves into a subtree, stays there, and moves back", "counter",
     "> say(1) ok | edit:counter_{/counter_{_inner_}_tree_inner_{ > rejected:add_'was_counter.k' "
     "say(2) ok | "
     "edit:counter_{_var_k:_int/counter_{_inner_}_tree_inner_{_var_k:_int_was_counter.k > say(3) "
     "ok | edit:calm,/calm,_glad, > say(4) ok | edit:inner_}_tree_inner_{_/&_was_counter.k/ > "
     "say(5) ok",
     "tree counter { var k: int  add(k, 1) say(k) }"},
    {"each use of a tree moves its own values", "counter(1) counter(5)",
     "> say(1) say(5) ok | "
     "edit:{_var_k:_int/"
     "{_inner(by)_}_tree_inner(by:_int)_{_var_j_was_counter.k:_int&add(k,_by)_say(k)/"
     "add(j,_by)_say(j) > say(2) say(10) ok",
     "tree counter(by: int) { var k: int  add(k, by) say(k) }"},
    {"inlining a tree needs was, though its declaration stays", "outer",
     "> say(1) ok | edit:{_counter_}/{_var_k:_int_add(k,_1)_say(k)_} > "
     "rejected:'counter.k'_has_moved_out say(2) ok | "
     "edit:{_counter_}/{_var_k:_int_was_counter.k_add(k,_1)_say(k)_} > say(3) ok",
     "tree counter { var k: int  add(k, 1) say(k) }  tree outer { counter }"},
    {"a claim on a renamed field stays", "claim(first(well), amount: 2, of: stock) { walk }",
     "9.tags='well' 9.stock=5 > hold(9) | > +walk | "
     "edit:stock:_int/ore:_int_was_stock&of:_stock/of:_ore > "
     "?9.claimed=[{'by':'agents','amount':2,'of':'ore'}] | ok:walk > ok free(9) ?9.claimed=[]"},

    /* ---- Types ---- */
    {"members are kept by name", "idle",
     "mood='wary' bag={'wary':1,'angry':2} > | edit:calm,_wary,_angry/angry,_glad,_calm,_wary > "
     "?vars.mood='wary' ?vars.bag={'angry':2,'wary':1}",
     "var bag: map<Mood, int>"},
    {"an int may become a float, also in a collection", "idle",
     "q=5 l=[5,-2] bag={'wary':1} @jobs=[3] > | "
     "edit:q:_int/q:_float&list<int>/list<float>&Mood,_int/Mood,_float&"
     "queue<int>/queue<float> > ?vars.q=5 ?vars.l=[5,-2] ?vars.bag={'wary':1} "
     "?globals.jobs=[{'item':3,'priority':0}]",
     "var q: int  var l: list<int>  var bag: map<Mood, int>  shared jobs: queue<int>"},
    {"a type may change while nothing is written", "idle", "> | edit:q:_int/q:_string > ?vars.q=''",
     "var q: int"},
    {"narrowed ranges stay", "up",
     "ranges={'k':[0,0]} > no | edit:var_k/var_j:_int_var_k > no | ranges=null > +up",
     "var k: int in 0..9  action up { effect k += 1 }"},
    {"a node that remembers a deleted member starts again",
     "for_each([angry, calm], mood) { walk } ",
     "> +walk | mood='calm' > | edit:wary,_angry/wary&[angry,/[wary, > -walk +walk"},

    /* ---- Losing values ---- */
    {"each kind of loss is refused, and nothing changes", "walk",
     "q=5 mood='angry' tags=['well'] @night=false 2.tree='other' > +walk | "
     "edit:var_q:_int/ > rejected:'q'_is_no_longer_declared,_so_1_written_value_would | "
     "edit:q:_int/q:_string > rejected:'q'_is_now_of_type_string | "
     "edit:var_q/field_q > rejected:'q'_is_now_another_kind | "
     "edit:q:_int/q:_int_in_0..4 > rejected:'q'_now_has_the_range_0..4 | "
     "edit:,_angry/ > rejected:'mood'_has_lost_the_member_'angry' | edit:,_well/ > rejected:'well' "
     "| "
     "edit:tree_other/tree_renamed > "
     "rejected:'other'_is_no_longer_a_tree_for_agents,_so_1_agent_would | "
     "edit:var_q:_int/&global_night:_bool/ > rejected:values_of_'night',_'q' | ok:walk > ok "
     "?vars.q=5",
     "var q: int  tree other { idle }"},
    {"the advice fits the cause", "idle",
     "q=1 l=['angry'] > | edit:q:_float/q:_int > rejected:keep_the_type_float,_or | "
     "edit:q:_float/q:_float_in_2..3 > rejected:widen_the_range | edit:,_wary,_angry/ > "
     "rejected:the_members_'wary',_'angry'",
     "var q: float  var l: list<Mood>"},
    {"what nobody has written goes freely", "idle",
     "> | edit:var_old:_int/var_new:_int_=_3&,_well/ > ?vars.new=3 ?vars.old=null", "var old: int"},
    {"discard permits one name", "idle",
     "q=5 p=6 > | discard:p edit:var_q:_int/ > rejected:'q' | discard:q edit:var_q:_int/ > "
     "?vars.q=null ?vars.p=6",
     "var q: int  var p: int"},
    {"it discards only the values that do not fit", "idle",
     "q=5 2.q=3 l=['calm','angry'] > | discard:q edit:q:_int/q:_int_in_1..4 > ?vars.q=1 "
     "?2.vars.q=3 | "
     "discard:l edit:,_angry/ > ?vars.l=['calm']",
     "var q: int  var l: list<Mood>"},
    {"the agents of a discarded tree stop", "idle",
     "2.tree='other' 2.n=4 > 2.+run | discard:other edit:tree_other_{_run_}/ > 2.-run ?2.tree=null "
     "?2.vars.n=4",
     "tree other { run }"},
    {"a private var is named with its tree", "counter",
     "> ok | edit:var_k:_int__add(k,_1)/succeed > rejected:'counter.k' ok | "
     "discard:counter.k edit:var_k:_int__add(k,_1)/succeed > ok",
     "tree counter { var k: int  add(k, 1) }"},
    {"it goes freely with a use of its tree", "counter",
     "> ok | edit:sequence_{_counter/sequence_{_say(1) > say(1) ok",
     "tree counter { var k: int  add(k, 1) }"},
    {"a taken job counts as a value of its queue",
     "take(jobs, into: mood) { set(mood, calm) walk }",
     "@jobs=['angry'] > | > +walk | edit:,_angry/ > rejected:'jobs'", "shared jobs: queue<Mood>"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

/* Planning in trees. */
#include "scenario.h"

#define CAMP                                                                                       \
    "var wood: int in 0..20  var has_axe: bool  var warm: bool\n"                                  \
    "action get_axe { effect has_axe = true  cost 2 }\n"                                           \
    "action chop { needs has_axe  effect wood += 3  cost 4 }\n"                                    \
    "action light_fire { needs wood >= 5  effect wood -= 5, warm = true }\n"

#define VAULT                                                                                      \
    "field has_key: bool  var is_open: bool  var wood: int\n"                                      \
    "action gather { effect wood += 1 }  action unlock { needs has_key and wood > 0  effect "      \
    "is_open = true }\n"

#define SHOP                                                                                       \
    "field gold: int in 0..  field bread: int in 0..9\n"                                           \
    "action work { effect gold += 5 }  action buy { needs gold >= 5  effect gold -= 5, bread += "  \
    "1 }\n"

#define FARM                                                                                       \
    "tag ox, farmland, bandit  field yoked: int in 0..1  field tilled: bool  var my_ox: entity\n"  \
    "travel move(to: vec)\n"                                                                       \
    "role beast = prefer my_ox from [e in ox where e.hp > 0] best beast.hp\n"                      \
    "  avoid_after_failure 60s until count(bandit) == 0\n"                                         \
    "role plot = from farmland\n"                                                                  \
    "action yoke { at beast  needs beast.yoked == 0  effect beast.yoked = 1 }\n"                   \
    "action lead { at plot  brings beast  needs beast.yoked == 1 }\n"                              \
    "action till { at plot  needs distance(beast, plot) < 2  effect plot.tilled = true }\n"
#define OXEN "7.tags='ox' 7.hp=50 8.tags='ox' 8.hp=90 9.tags='farmland' 9.pos=[30,0] "

/* Well 7 is the better one. `clauses` follow `avoid_after_failure 10s`. */
#define SPRINGS(clauses)                                                                           \
    "field is_open: bool  field water: int in 0..  field gold: int in 0..\n"                       \
    "role spring = from well best spring.hp avoid_after_failure 10s " clauses "\n"                 \
    "action use { needs spring.hp > 0  effect n = 1 }  action open { effect spring.is_open = "     \
    "true }\n"                                                                                     \
    "action buy { needs spring.hp > 0  effect gold -= 5, water += 1 }\n"
#define WELLS "7.tags='well' 7.hp=200 8.tags='well' "

#define WALLED                                                                                     \
    "travel move(to: vec) { around raider }  action drink { at vec(15, 0)  effect n = 1 }"
#define RING                                                                                       \
    "10.tags='raider' 10.boundary=[[10,-6],[11,-6],[11,6],[10,6]] "                                \
    "11.tags='raider' 11.boundary=[[19,-6],[20,-6],[20,6],[19,6]] "                                \
    "12.tags='raider' 12.boundary=[[9,4],[21,4],[21,5],[9,5]] "                                    \
    "13.tags='raider' 13.boundary=[[9,-5],[21,-5],[21,-4],[9,-4]] "

#define BOWS                                                                                       \
    "enum Item { bow, stick }  tag trader  var bag: map<Item, int> in 0..  var fed: bool  var "    \
    "ready: map<Item, bool>\n"                                                                     \
    "role seller = from trader\n"                                                                  \
    "action cut { needs not a  effect bag[stick] += 1 }\n"                                         \
    "action gather(item: Item) { needs item == bow  effect ready[item] = true  expands "           \
    "achieve(bag[stick] >= 2) }\n"                                                                 \
    "action craft(item: Item) { needs ready[item]  effect bag[item] += 1, ready[item] = false }\n" \
    "action trade(item: Item) { needs seller.stock > 0  effect bag[item] += 1  cost seller.x }\n"  \
    "action hunt { needs bag[bow] > 0  effect fed = true }\n"

static const Scenario scenarios[] = {
    {"it runs the cheapest plan, and applies its effects", "achieve(warm)",
     "> +get_axe ?plans.0.cost=11 | > | ok:get_axe > +chop | ok:chop > +chop ?vars.wood=3 | "
     "ok:chop > +light_fire | ok:light_fire > ok ?vars.wood=1 | > ok",
     CAMP},
    {"counting unmet flags would miss the cheapest", "achieve(p1 and p2 and p3)",
     "> +one ?plans.0.cost=3 | ok:one > +cheap",
     "var p1: bool var p2: bool var p3: bool  action one { effect p1 = true  cost 2 }  action two "
     "{ effect p1 = true, p2 = true }\n"
     "action cheap { needs p1 and not p2  effect p2 = true, p3 = true }  action dear { needs p1, "
     "p2  effect p3 = true  cost 5 }"},
    {"with no plan it fails at once, names what is missing, and the next goal runs",
     "selector { achieve(is_open) achieve(wood > 0) }",
     "> +gather ?plans.0.reason='nothing_can_bring_about_has_key'", VAULT},
    {"it plans again once the world has changed", "achieve(is_open)",
     "x2 > no no | has_key=true > +gather", VAULT},
    {"a goal that comes true cancels the step", "achieve(warm)",
     "> +get_axe | warm=true > -get_axe ok", CAMP},
    {"a failed step is planned again", "achieve(warm)",
     "has_axe=true > +chop | no:chop > +chop ?vars.wood=0", CAMP},
    {"a change that leaves the plan sound changes nothing", "achieve(warm)",
     "has_axe=true > +chop | wood=9 > | ok:chop > +chop", CAMP},
    {"one that breaks it cancels the step", "achieve(warm)",
     "has_axe=true > +chop | has_axe=false > -chop +get_axe", CAMP},
    {"effects apply even if the step is interrupted as its result arrives",
     "when(not a) { achieve(warm) }", "> +get_axe | a=true ok:get_axe > no ?vars.has_axe=true",
     CAMP},
    {"the game may make a prediction true early", "achieve(bread >= 2)",
     "gold=10 > +buy | gold=5 > | bread=1 > | ok:buy > +buy | gold=0 > | bread=2 ok:buy > ok",
     SHOP},
    {"a prediction that didn't come true is planned for again", "achieve(bread >= 1)",
     "> +work | ok:work > +work | gold=5 ok:work > +buy", SHOP},
    {"two spots that swap the lead within the margin don't end the plan",
     "utility(margin: 0.2) { option(x) { achieve(has_axe) } option(1) { achieve(wood > 0) } }",
     "x=1.1 > +get_axe | x=0.9 > | x=1.1 > | x=0.9 ok:get_axe > ok", CAMP},
    {"a goal without a plan yields to the next",
     "utility { option(2) { achieve(is_open) } option(1) { achieve(wood > 5) } }",
     "> +gather | x25 > | has_key=true x10 > -gather +gather", VAULT},
    {"an action that a tree calls checks its needs and ranges, and has its effects", "chop",
     "> no | has_axe=true > +chop | ok:chop > ok ?vars.wood=3 | wood=18 > no | wood=10 "
     "ranges={'wood':[0,12]} > no",
     CAMP},
    {"effects are computed from the state before", "swap",
     "n=1 m=2 > +swap | ok:swap > ok ?vars.n=2 ?vars.m=1", "action swap { effect n = m, m = n }"},
    {"a shared effect shows in the tick of its result", "achieve(total >= 2)",
     "> +give | ok:give > +give | ok:give > ok",
     "shared total: int  action give { effect total += 1 }"},
    {"parameters and costs that are expressions", "achieve(mood == angry and n == 5)",
     "> +feel('angry') ?plans.0.cost=9 | ok:feel > +count_up(2)",
     "action feel(how: Mood) { effect mood = how }  action count_up(by: int in 1..3) { effect n += "
     "by  cost mood == angry ? (by == 3 ? 5 : by + 1) : 9 }"},
    {"a cost that turns out negative is an error", "achieve(n == 1)",
     "x=-1 > error:cost_of_'act'_is_negative | x=1 > +act", "action act { effect n = 1  cost x }"},
    {"alternatives, and a tree's argument in the goal", "reach(hp - 98)",
     "> +up | ok:up > +up | ok:up > ok",
     "action up { needs a or n < 2 or m > 0  effect n += 1 }  tree reach(k: int) { achieve(n >= k) "
     "}"},
    {"a value that steps only use together", "achieve(sum(values(bag)) >= 2 and bag[wary] * 2 > 3)",
     "> +take_('wary') ?plans.0.cost=2",
     "var bag: map<Mood, int> in 0..5  action take_(kind: Mood) { effect bag[kind] += 1 }"},
    {"a free step that does no good is left out", "achieve(n == 1 and m == 0)", "> +reach",
     "action idle_ { effect mood = wary  cost 0 }  action reach { needs mood == wary or m == 0  "
     "effect n = 1 }"},
    {"an endless search ends at its budget", "achieve(n * n == 2, budget: 100000)",
     "> no ?plans.0.status='budget'", "action up { effect n += 1 }"},

    {"a role takes the best, and travel is no step", "achieve(plot.tilled)",
     OXEN "8.pos=[5,0] > +move([5,0,0]) "
          "?plans.0.steps=[{'action':'yoke','args':{'beast':8},'cost':6},{'action':'lead','args':{'"
          "beast':8,'plot':9},'cost':26},"
          "{'action':'till','args':{'beast':8,'plot':9},'cost':1}] | pos=[5,0] ok:move > +yoke(8) "
          "| 8.yoked=1 ok:yoke > +lead(8,9) | pos=[20,0] 8.pos=[20,0] > |"
          "pos=[30,0] 8.pos=[29,0] ok:lead > +till(8,9) | 9.tilled=true ok:till > ok",
     FARM},
    {"a remembered entity comes first, while it is fit", "when(a) { achieve(plot.tilled) }",
     OXEN "my_ox=7 a=true > +yoke(7) | 7.hp=0 a=false > -yoke no | a=true > +yoke(8)", FARM},
    {"one that cannot be yoked is passed over", "achieve(plot.tilled)",
     OXEN "8.ranges={'yoked':[0,0]} > +yoke(7)", FARM},
    {"and alone it gives no plan", "achieve(plot.tilled)",
     OXEN "7.tags=[] 8.ranges={'yoked':[0,0]} > no "
          "?plans.0.reason='nothing_can_bring_about_beast.yoked_==_1;_entity_8_keeps_beast.yoked_"
          "in_0..0' | 8.ranges=null x4 > no no no no | > +yoke(8)",
     FARM},
    {"a role without an entity is named", "achieve(plot.tilled)",
     "9.tags='farmland' > no "
     "?plans.0.reason='nothing_can_bring_about_plot.tilled;_the_role_'beast'_finds_no_entity'",
     FARM},
    {"what was interrupted is avoided until the danger is over",
     "when(not a) { achieve(plot.tilled) }",
     OXEN "> +yoke(8) | a=true 5.tags='bandit' > -yoke no | a=false > +yoke(7) | no:yoke > "
          "+yoke(8) | rm:5 no:yoke > +yoke(7)",
     FARM},
    {"'until' doesn't end an avoidance that had no cause", "achieve(n == 1)",
     WELLS "a=true > +use(7) | no:use > +use(8) | ok:use > ok | n=0 > +use(8) | ok:use > ok | "
           "n=0 ,'dt':10 > +use(7)",
     SPRINGS("until a")},
    {"the last failure decides whether there was a cause", "achieve(n == 1)",
     WELLS "> +use(7) | a=true no:use > +use(8) | a=false no:use > +use(7) | no:use > +use(7) | "
           "a=true no:use > +use(8)",
     SPRINGS("until a")},
    {"'until' can name the place of the failure", "achieve(n == 1)",
     WELLS "5.tags='raider' 5.pos=[41,0] > +use(7) | pos=[40,0] no:use > +use(8) | pos=[0,0] "
           "ok:use > ok | n=0 > +use(8) | ok:use > ok | n=0 5.pos=[0,0] > +use(7)",
     SPRINGS("until count(near(raider, 3, from: failed_at)) == 0")},
    {"that place survives a reload", "achieve(n == 1)",
     WELLS "5.tags='raider' 5.pos=[41,0] > +use(7) | pos=[40,0] no:use > +use(8) | pos=[0,0] "
           "ok:use > ok | edit:10s/20s n=0 > +use(8) | ok:use > ok | n=0 rm:5 > +use(7)",
     SPRINGS("until count(near(raider, 3, from: failed_at)) == 0")},
    {"a failure from before it was asked for was at the entity", "achieve(n == 1)",
     WELLS "5.tags='raider' 7.pos=[2,0] pos=[40,0] > +use(7) | no:use > +use(8) | ok:use > ok | "
           "edit:from:_spring/from:_failed^at n=0 > +use(8) | ok:use > ok | n=0 rm:5 > +use(7)",
     SPRINGS("until count(near(raider, 3, from: spring)) == 0")},
    {"a declared 'failed_at' keeps its meaning", "achieve(n == 1)",
     WELLS "> +use(7) | no:use > +use(8) | ok:use > ok | n=0 failed_at=2 > +use(7)",
     "var failed_at: int " SPRINGS("until failed_at > 1")},
    {"what is avoided strictly is no last resort", "achieve(n == 1)",
     WELLS "> +use(7) | no:use > +use(8) | no:use > no | ,'dt':9 > no | ,'dt':1 > +use(7)",
     SPRINGS("strictly")},
    {"unless the failure had no cause", "achieve(n == 1)",
     WELLS "> +use(7) | no:use > +use(8) | no:use > no | a=true ,'dt':1 > +use(7) | a=true no:use "
           "> +use(8) | no:use > +use(7)",
     SPRINGS("strictly until a")},
    {"a success without its effect is a failure", "achieve(spring.is_open)",
     WELLS "> +open(7) | ok:open > +open(8) | 8.is_open=true ok:open > ok", SPRINGS("")},
    {"even if the game has taken the price", "achieve(water == 1)",
     WELLS "gold=10 > +buy(7) | gold=5 ok:buy > +buy(8) | gold=0 water=1 ok:buy > ok", SPRINGS("")},
    {"a plan that breaks for another reason blames nobody", "achieve(spring.is_open and n == 1)",
     WELLS "n=1 > +open(7) | 7.is_open=true n=0 ok:open > +use(7)", SPRINGS("")},
    {"an ox that is not brought along has failed", "achieve(plot.tilled)",
     OXEN
     "8.yoked=1 > +lead(8,9) | pos=[30,0] ok:lead > +move([0,0,0]) ?plans.0.steps.0.args.beast=7",
     FARM},
    {"the time grows with repeated failures", "when(a) { achieve(n == 1) }",
     "7.tags='well' 8.tags='well' 7.hp=200 a=true > +use(7) | no:use > +use(8) | ok:use > ok | n=0 "
     ",'dt':10 > +use(7) | no:use > +use(8) | ok:use > ok |"
     "n=0 ,'dt':10 > +use(8) | ok:use > ok | n=0 ,'dt':10 > +use(7)",
     "role spring = from well best spring.hp avoid_after_failure 10s  action use { needs spring.hp "
     "> 0  effect n = 1 }"},
    {"a bound entity that is removed causes a cancel and a new plan", "achieve(plot.tilled)",
     OXEN "6.tags='farmland' 6.pos=[90,0] > +yoke(8) | rm:9 > -yoke +yoke(8) "
          "?plans.0.steps.2.args.plot=6",
     FARM},
    {"a role that binds anew takes different entities, by the shortest way", "achieve(n == 3)",
     "5.tags='well' 5.pos=[9,0] 6.tags='well' 6.pos=[-2,0] 7.tags='well' 7.pos=[3,0] 8.tags='well' "
     "8.pos=[50,0] > +move([-2,0,0]) ?plans.0.cost=16 ?plans.0.steps.2.args.source=5",
     "travel move(to: vec)  role source = each from well  action draw { at source  effect n += 1 "
     "}"},
    {"a role looks past the nearest, if they are unfit", "achieve(n == 1)",
     "5.tags='well' 5.hp=0 6.tags='well' 6.hp=0 7.tags='well' 7.hp=0 8.tags='well' 8.pos=[9,0] "
     "9.tags='well' 9.pos=[5,0] > +use(9)",
     "role spring = from [w in well where w.hp > 0] among 1  action use { needs spring.hp > 0  "
     "effect n = 1 }"},
    {"or avoided", "achieve(n == 1)",
     "7.tags='well' 8.tags='well' 8.pos=[1,0] 9.tags='well' 9.pos=[2,0] > +use(7) | no:use > "
     "+use(8) | no:use > +use(9) | no:use > +use(7)",
     "role spring = from well among 1 avoid_after_failure 9s  action use { needs spring.hp > 0  "
     "effect n = 1 }"},
    {"a change in a bound entity that breaks the plan cancels the step at once",
     "achieve(plot.tilled)",
     OXEN "8.yoked=1 > +lead(8,9) | x3 > | 8.yoked=0 > -lead +yoke(8) | x3 > | "
          "8.ranges={'yoked':[0,0]} > -yoke +yoke(7)",
     FARM},
    {"so does its moving away", "achieve(plot.tilled)",
     OXEN "8.yoked=1 8.pos=[30,0] > +move([30,0,0]) | x3 > | 8.pos=[20,0] > -move +move([20,0,0])",
     FARM},
    {"a price that is never negative keeps other purchases, and their bad costs, out of the search",
     "achieve(n == 1)", "> +buy",
     "field price: int in 0..  var gold: int in 0..\n"
     "action buy { effect gold -= price, n = 1 }  action tip { effect gold -= price  cost x - 1 }"},
    {"a role is one entity, though two would be cheaper", "achieve(n == 1 and m == 1)",
     "7.tags='well' 7.x=1 7.hp=9 8.tags='well' 8.x=4 8.hp=4 9.tags='well' 9.x=9 9.hp=1 > +draw(8) "
     "| ok:draw > +pour(8)",
     "role spring = from well  action draw { effect n = 1  cost spring.x }  action pour { needs n "
     "== 1  effect m = 1  cost spring.hp }"},
    {"a role claims its entity", "achieve(n == 1)",
     "8.tags='well' 9.tags='well' 9.pos=[0.5,0] 2.tree='main' > hold(8) 2.hold(9) | > +draw(8) "
     "2.+draw(9) | ok:draw > ok free(8)",
     "travel move(to: vec)  role source = claimed from well  action draw { at source  effect n += "
     "1 }"},
    {"a plan frees a removed entity that it is done with", "achieve(m == 1)",
     "8.tags='well' 9.tags='raider' > hold(8) hold(9) | > +draw(8) | ok:draw > +soak(9) | rm:8 > "
     "free(8) | ok:soak > ok free(9)",
     "role source = claimed from well  role foe = claimed from raider  action draw { needs "
     "source.hp > 0  effect n = 1 }  action soak { needs n == 1, foe.hp > 0  effect m = 1 }"},
    {"a role may depend on another", "achieve(n == 1)",
     "7.tags='raider' 7.pos=[50,0] 8.tags='well' 9.tags='well' 9.pos=[51,0] > +poison(7,9)",
     "role foe = from raider  role source = from near(well, 5, foe)  action poison { needs "
     "source.hp > 0  effect n = 1 }"},
    {"needs and effects reach into a list", "achieve(n == 1)",
     "7.tags='raider' 7.enemies=[1] > +calm_(7) | 7.enemies=[] ok:calm_ > +ride(7)",
     "field enemies: list<entity>  role animal = from raider  action calm_ { effect animal.enemies "
     "-= self }  action ride { needs self not in animal.enemies  effect n = 1 }"},
    {"a plan that counts a list's items runs, and is watched", "achieve(n == 1)",
     "7.tags='well' 8.tags=['well','raider'] > +grab(8) | > | ok:grab > +fight | > | held=[7] > "
     "-fight +grab(8)",
     "var held: list<entity>  role loot = from well  action grab { effect held += loot }\n"
     "action fight { needs count([i in held where i is raider]) > 0  effect n = 1 }"},
    {"the way goes round a lake", "achieve(n == 1)",
     "8.tags='raider' 8.boundary=[[2,-1],[8,-1],[8,5],[5,2],[2,5]] > +move([2,-1,0]) | ok:move > "
     "+move([8,-1,0]) | ok:move > +move([10,0,0]) | pos=[10,0] ok:move > +rest",
     "travel move(to: vec) { around raider }  action rest { at vec(10, 0)  effect n = 1 }"},
    {"a goal's parts are met in their order, though a step undoes the first",
     "achieve(n == 1 then m == 1 then mood == wary)",
     "> +c_drink | ok:c_drink > +b_purify | no:b_purify > +b_purify | ok:b_purify > +a_enter | "
     "ok:a_enter > ok",
     "action a_enter { effect mood = wary }  action b_purify { effect m = 1, n = 0 }  action "
     "c_drink { effect n = 1 }"},
    {"so are a need's", "achieve(mood == wary)",
     "> +c_drink | ok:c_drink > +b_purify | ok:b_purify > +a_enter",
     "action a_enter { needs n == 1 then m == 1  effect mood = wary }  action b_purify { effect m "
     "= 1 }  action c_drink { effect n = 1 }"},
    {"a step expands into a plan of its own", "achieve(fed)",
     "> +cut "
     "?plans.0.steps.0={'action':'gather','args':{'item':'bow'},'cost':2,'steps':[{'action':'cut','"
     "args':{},'cost':1},{'action':'cut','args':{},'cost':1}]} |"
     "ok:cut > +cut | ok:cut > +craft('bow') | ok:craft > +hunt",
     BOWS},
    {"whose cost counts", "achieve(fed)",
     "7.tags='trader' 7.stock=1 7.x=2.5 > +trade('bow',7) | 7.x=3.5 no:trade > +cut", BOWS},
    {"without one, the next best is taken", "achieve(fed)",
     "a=true > no "
     "?plans.0.reason=''gather(bow)'_has_no_plan_of_its_own,_since_nothing_can_bring_about_ready["
     "stick],_or_not_a;_"
     "the_role_'seller'_finds_no_entity;_this_is_no_proof,_since_'gather(bow)'_was_not_tried_with_"
     "every_choice_of_other_steps' |"
     "7.tags='trader' 7.stock=1 7.x=99 ,'dt':1 > +trade('bow',7)",
     BOWS},
    {"a tree can call such a step too", "gather(bow)",
     "bag={'stick':1} > +cut | ok:cut > ok ?vars.ready={'bow':true}", BOWS},
    {"a step that expands goes to its place first, and not back there", "achieve(n == 1)",
     "> +move([9,0,0]) | > | pos=[9,0] ok:move > +draw | ok:draw > +move([20,0,0]) | pos=[20,0] "
     "ok:move > +pour | ok:pour > ok",
     "travel move(to: vec)  action draw { needs distance(vec(9, 0)) < 2  effect m = 1 }\n"
     "action pour { at vec(20, 0)  needs m == 1  effect m = 2 }\n"
     "action water { at vec(9, 0)  effect n = 1  expands achieve(m == 2) }"},
    {"an expansion that never bottoms out has no plan", "achieve(n == 1)", "> no",
     "action loop { effect n = 1  expands achieve(n == 1) }"},
    {"a cost that gets a value gives a plan", "achieve(n == 1)",
     "7.hp=3 > no | target=7 ,'dt':1 > +buy", "action buy { effect n = 1  cost target.hp }"},
    {"so does a wall that opens", "achieve(n == 1)",
     RING
     "> no | ,'dt':1 > no | 10.boundary=[[10,3],[11,3],[11,6],[10,6]] ,'dt':1 > +move([15,0,0])",
     WALLED},
    {"and being put inside it", "achieve(n == 1)", RING "> no | pos=[15,0] ,'dt':1 > +drink",
     WALLED},
    {"a step's own progress doesn't cancel it", "achieve(energy >= 100)",
     "energy=50 > +sleep | energy=51 > | energy=99 > | energy=100 ok:sleep > ok",
     "field energy: int in 0..100  action sleep { effect energy += 50 }"},
    {"a goal with a role may be met by another", "achieve(plot.tilled)",
     OXEN "> +yoke(8) | 9.tilled=true > -yoke ok", FARM},
    {"an entity that has become unfit on the way is not used", "achieve(plot.tilled)",
     OXEN "8.pos=[5,0] > +move([5,0,0]) | 8.hp=0 pos=[5,0] ok:move > | > +move([0,0,0])", FARM},
    {"an ox is not blamed for a plot that was removed", "achieve(plot.tilled)",
     OXEN "8.yoked=1 5.tags='bandit' > +lead(8,9) | rm:9 6.tags='farmland' 6.pos=[40,0] > -lead "
          "+lead(8,6)",
     FARM},
    {"a step's body may be a tree", "achieve(n == 1)",
     "7.tags='raider' > say(1) +attack(7) | ok:attack > ok",
     "role foe = from raider  action fight { needs foe.hp > 0  effect n = 1  expands { say(1) "
     "attack(foe) } }"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

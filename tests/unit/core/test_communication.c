/* Signals, answers, live parameters, maps, shared values, queues and claims. */
#include "scenario.h"

#define HIT "signal hit(by: entity, amount: int = 9)"
#define SIGNAL(rest) " ,'signals':[" rest "] "
#define HIT_FOR(amount) "{'signal':'hit','to':1,'args':{'amount':" #amount "}}"
#define CLAIM(rest) " ,'claims':[{" rest "}] "
#define THREAT "var threat: map<entity, int>  event table(of: map<entity, int>)"
#define JOBS "shared jobs: queue<int>"

static const Scenario scenarios[] = {
    {"on runs for each signal, in order", "on(hit) { say(amount) fail }",
     "> no |" SIGNAL(HIT_FOR(1) "," HIT_FOR(2)) "> say(1) say(2) ok | > no", HIT},
    {"a signal as a value", "when(hit) { say(hit.count) say(sum(hit.amount)) }",
     "> no |" SIGNAL(HIT_FOR(1) ",{'signal':'hit','to':[1]}") "> say(2) say(10) ok", HIT},
    {"signals pile up until the next think", "say(hit.count)",
     "think=100 > say(0) ok | x3" SIGNAL(HIT_FOR(1)) "> ?signals.hit=3 | think=0 > say(3) ok", HIT},
    {"those that come while the child runs join the line", "on(hit) { go(amount) }",
     SIGNAL(HIT_FOR(1) "," HIT_FOR(2)) "> +go(1) |" SIGNAL(
         HIT_FOR(3)) "> | ok:go > +go(2) | no:go > +go(3) | ok:go > ok",
     HIT},
    {"a signal moves a machine",
     "machine { state(one) { walk goto(two, when: hit) } state(two) { run goto(one, when: hit) } }",
     "> +walk |" SIGNAL(HIT_FOR(1)) "> -walk +run | >", HIT},
    {"signals outlive a change of tree", "idle",
     "think=100 > |" SIGNAL(HIT_FOR(5)) "> | tree='other' > say(5) | think=0 >",
     HIT " tree other { on(hit) { say(amount) } }"},
    {"a signal within a radius", "on(hit) { point(by) }",
     "2.tree='main' 2.pos=[3,4] 3.tree='main' 3.pos=[6,0] 7.hp=1" SIGNAL(
         "{'signal':'hit','at':[0,0],'radius':5,'args':{'by':7}}") "> point(7) ok 2.point(7) 2.ok "
                                                                   "3.no",
     HIT},
    {"bad signals are rejected, and the rest arrive", "say(hit.count)",
     "7.hp=1" SIGNAL("{'signal':'hit','to':[99,7,1]},{'signal':'hti','to':1},{'signal':'hit'},{'"
                     "signal':'hit','to':1,'args':{'amont':1}}," HIT_FOR(
                         'x') ",5") "> say(1) ok rejected:no_such_agent rejected:no_tree "
                                    "rejected:did_you_mean_'hit' rejected:either rejected:'amount' "
                                    "rejected:an_int rejected:a_map",
     HIT},
    {"an agent's signal arrives at the next think, in id order",
     "force_success { on(hit) { point(by) } } once { send(hit(self), within: 10) } idle",
     "3.tree='main' 2.tree='main' 4.tree='main' 4.pos=[11,0] > | ,'resync':true > point(2) "
     "point(3) 2.point(1) 2.point(3) 3.point(1) 3.point(2)",
     HIT},
    {"send to one", "selector { on(hit) { say(amount) } send(hit(self, 3), to: target) }",
     "> no | target=1 > ok | > say(3) ok", HIT},

    {"an action's value", "find(into: n) say(n)", "> +find | ok:find=7 > say(7) ok",
     "action find -> int"},
    {"a value may name an entity of the same request", "find(into: target) point(target)",
     "> +find | ok:find=7 7.hp=1 > point(7) ok", "action find -> entity"},
    {"a failure's reason", "selector { walk(reason: why) tell(why) }",
     "> +walk | no:walk='stuck' > tell('stuck') ok | > +walk | no:walk > tell('') ok",
     "var why: string  event tell(text: string)"},
    {"a value for a closed ticket is dropped", "when(not a) { find(into: n) }",
     "> +find | a=true > -find no | ok:find=7 > no ?vars.n=0", "action find -> int"},
    {"a bad or missing value fails the action", "find(into: n)",
     "> +find | ok:find='x' > no rejected:an_int | > +find | ok:find > no rejected:nil",
     "action find -> int"},
    {"a live parameter is sent again once it has moved far enough", "chase(target.pos, hp)",
     "7.pos=[0,0] target=7 > +chase([0,0,0],100) | 7.pos=[1,1] hp=1 > | 7.pos=[2,0] > "
     "~chase([2,0,0],100) | 7.pos=[3,0] > | rm:7 > -chase no",
     "action chase(live to: vec tolerance 2, speed: int)"},
    {"a live entity", "follow(target)",
     "7.hp=1 8.hp=1 target=7 > +follow(7) | rm:7 target=8 > ~follow(8) | rm:8 > -follow no",
     "action follow(live who: entity)"},
    {"an interrupted action is not amended", "parallel(succeed: any) { aim(hp) wait(100ms) }",
     "> +aim(100) | hp=1 > -aim ok", "action aim(live at: int)"},

    {"a map by key, from the tree", "add(threat[target], 5) table(threat)",
     "> no | 8.hp=1 7.hp=1 target=8 x2 > table({8:5}) ok table({8:10}) ok | target=7 > "
     "table({7:5,8:10}) ok",
     THREAT},
    {"a map by key, from the game", "table(threat)",
     "7.hp=1 8.hp=1 threat={'7':1,'8':2,'99':3} > table({7:1,8:2}) ok | threat={'7':null,'8':'x'} "
     "> table({8:2}) ok rejected:key_8 | threat=null > table({}) ok",
     THREAT},
    {"a full snapshot replaces a map", "table(threat)",
     "7.hp=1 threat={'7':1} > table({7:1}) ok | 7.hp=1 threat={'1':2} ,'full':true > table({1:2}) "
     "ok",
     THREAT},
    {"a removed entity's key goes", "point(max_key(threat)) say(count(threat))",
     "7.hp=1 8.hp=1 threat={'7':9,'8':2} > point(7) say(2) ok | rm:7 7.hp=1 > point(8) say(1) ok | "
     "rm:8 > point(null) say(0) ok",
     THREAT},
    {"a copy of a map doesn't change with it",
     "set(old, threat) add(threat[self], 1) table(old) clear(old[self]) table(threat)",
     "x2 > table({}) table({1:1}) ok table({1:1}) table({1:2}) ok",
     THREAT " var old: map<entity, int>"},
    {"a map's range is that of its values", "add(bag[wary], -1) say(bag[wary])",
     "> no | bag={'wary':1,'calm':-1} > say(0) ok rejected:range | > no",
     "var bag: map<Mood, int> in 0.."},
    {"add appends to a list", "set(old, items) add(items, hp) say(count(old)) say(sum(items))",
     "x2 > say(0) say(100) ok say(1) say(200) ok", "var items: list<int>  var old: list<int>"},
    {"add overflows into an error", "add(n, 9223372036854775807)", "> ok | > error:overflow"},

    {"a shared value shows on the next tick, and the highest id wins",
     "say(alarm) set(alarm, hp) idle",
     "3.tree='main' 3.hp=3 2.tree='main' 2.hp=2 > say(0) 2.say(0) 3.say(0) ?globals.alarm=3",
     "shared alarm: int"},
    {"adds all count, after sets, and end within the range",
     "add(gold, hp) when(a) { set(gold, 5) }",
     "hp=20 2.tree='main' 2.hp=-18 2.a=true > no 2.ok ?globals.gold=7 | 2.hp=0 > no 2.ok "
     "?globals.gold=10",
     "shared gold: int in 0..10"},
    {"a shared value on an entity",
     "selector { point(squad.foe) succeed } set(squad.foe, self) add(squad.kills[wary], 1)",
     "> no | 9.hp=1 squad=9 2.tree='main' 2.squad=9 > point(null) ok 2.point(null) 2.ok "
     "?9.shared.foe=2 ?9.shared.kills={'wary':2} ?globals.foe=null",
     "field squad: entity  shared foe: entity  shared kills: map<Mood, int>"},
    {"a queue gives its most urgent item to the lowest id", "take(jobs, into: n) say(n) idle",
     "2.tree='main' 3.tree='main' 4.tree='main' @jobs=[5,{'item':6,'priority':2},7] > | > say(6) "
     "2.say(5) 3.say(7) 4.no | > 4.no",
     JOBS},
    {"post", "post(jobs, hp, priority: hp) post(jobs, 1, unique: true) idle",
     "2.tree='main' 2.hp=200 > "
     "?globals.jobs=[{'item':200,'priority':200},{'item':100,'priority':100},{'item':1,'priority':"
     "0}]",
     JOBS},
    {"an interrupted item goes back to its place, and a failed one behind its equals",
     "when(not a) { take(jobs, into: n) { go(n) } }",
     "@jobs=[5,6] > | a=true > no ?globals.jobs.0.item=5 | a=false > | > +go(5) | no:go > no | > | "
     "> +go(6) | ok:go > ok | > | > +go(5) | 9.hp=1 rm:1 > "
     "?9.globals.jobs=[{'item':5,'priority':0}]",
     JOBS},
    {"a penalty lets a lesser job by", "take(jobs, into: n, penalty: 2) { go(n) }",
     "@jobs=[{'item':5,'priority':1},6] > | > +go(5) | no:go > no | > | > +go(6)", JOBS},
    {"a job whose result comes with an interruption is done",
     "when(not a) { take(jobs, into: n) { go(n) say(n) } }",
     "@jobs=[5] > | > +go(5) | a=true ok:go > no ?globals.jobs=[]", JOBS},
    {"or with its agent's removal", "take(jobs, into: n) { go(n) }",
     "@jobs=[5] > | > +go(5) | 9.hp=1 ok:go rm:1 > ?9.globals.jobs=[]", JOBS},
    {"or with an error beside it",
     "alongside { set(m, 1 % hp) take(jobs, into: n) { cooldown(1s) { go(n) } } }",
     "@jobs=[5] > | > +go(5) | ok:go hp=0 > error:division ?globals.jobs=[]", JOBS},
    {"a shared effect of an agent that dies with its result", "swing",
     "> +swing | 9.hp=1 ok:swing rm:1 > ?9.globals.score_={}",
     "shared kills: int in 0..9  shared score_: map<entity, int>  action swing { effect self.kills "
     "+= 1, score_[self] += 1 }"},
    {"overlapping atomics do let go",
     "when(not a) { parallel { repeat { atomic { walk } } repeat { atomic { run } } } }",
     "> +walk +run | a=true ok:walk > | x2 > | ok:run > no"},
    {"a cooldown inside atomic counts the held action",
     "when(not a) { atomic { cooldown(9s) { walk } } }",
     "> +walk | a=true > | ok:walk > no | a=false > no"},
    {"a claim that another blocks doesn't unseat the agent's own",
     "reactive_selector { claim(first(well)) { run } claim(first(well), of: 2) { walk } }",
     "9.tags='well'" CLAIM("'entity':9,'amount':1") "> hold(9) | > +walk | x3 > |" CLAIM(
         "'entity':9,'amount':2") "> -walk no free(9)"},
    {"unique posts are cheap",
     "for_each(range(0, 3000), n) { post(jobs, n, unique: true) } say(count(jobs))",
     "x3 > say(0) ok say(3000) ok say(3000) ok", JOBS},
    {"a state that has just been reached sees this think's signals",
     "machine { state(one) { walk goto(two) } state(two) { run goto(three, when: hit) } "
     "state(three) { eat } }",
     "> +walk | ok:walk" SIGNAL(HIT_FOR(1)) "> +eat", HIT},
    {"but not if more remains to do", "when(not a) { take(jobs, into: n) { go(n) walk } }",
     "@jobs=[5] > | > +go(5) | a=true ok:go > no ?globals.jobs.0.item=5", JOBS},
    {"atomic acts on its result before it is interrupted",
     "when(not a) { atomic { walk say(1) run } }", "> +walk | a=true > | ok:walk > say(1) no"},
    {"a signal for an agent that the same request removes is dropped", "idle",
     "2.tree='main' > | rm:2" SIGNAL("{'signal':'hit','to':2}") ">", HIT},
    {"an interrupted request takes nothing",
     "parallel(succeed: any) { take(jobs, into: n) succeed }",
     "@jobs=[5] > ok ?globals.jobs.0.item=5", JOBS},
    {"a removed entity leaves a queue", "say(count(work))",
     "7.hp=1 8.hp=1 @work=[7,8] > say(2) ok | rm:7 > say(1) ok", "shared work: queue<entity>"},

    {"the lowest id wins a claim, and an end releases it", "claim(first(well)) { walk }",
     "9.tags=['well'] 2.tree='main' > hold(9) | > +walk 2.no | > 2.no | tree=null > -walk 2.no "
     "free(9) | > 2.hold(9) | > 2.+walk | 2.no:walk > 2.no 2.free(9)"},
    {"a removed holder releases", "claim(first(well)) { walk }",
     "9.tags=['well'] > hold(9) | rm:1 > free(9) ?9.claimed=[]"},
    {"so does an error", "claim(first(well)) { error }",
     "9.tags=['well'] > hold(9) | > free(9) error:error"},
    {"the child goes on when the entity is removed", "claim(first(well)) { walk run }",
     "9.tags=['well'] > hold(9) | > +walk | ok:walk rm:9 > +run free(9) | ok:run > ok"},
    {"a removed entity is freed at once, though its holder doesn't think",
     "claim(first(well)) { walk }",
     "9.tags='well' > hold(9) | think=100 > +walk | x2 > | rm:9 9.tags='well' 2.tree='main' > "
     "free(9) 2.hold(9) | tree=null > -walk 2.+walk"},
    {"or is held by an atomic", "claim(first(well)) { atomic { walk } }",
     "9.tags='well' > hold(9) | > +walk | rm:9 > free(9) | ok:walk > ok"},
    {"the child doesn't start on a removed entity", "claim(first(well)) { walk }",
     "9.tags='well' > hold(9) | rm:9 > no free(9)"},
    {"amounts", "claim(first(well), amount: hp, of: stock) { idle }",
     "9.tags=['well'] 9.stock=5 hp=3 2.tree='main' 2.hp=3 3.tree='main' 3.hp=2 > hold(9) 3.hold(9) "
     "?9.claimed=[{'by':'agents','amount':5,'of':'stock'}] | > 2.no"},
    {"seats, and what is left",
     "say(unclaimed(first(well).stock)) claim(first(well), of: 2) { idle }",
     "9.tags=['well'] 9.stock=5 2.tree='main' 3.tree='main'" CLAIM(
         "'entity':9,'amount':1,'of':'stock'") "> say(4) 2.say(4) 3.say(4) hold(9) 2.hold(9) | > "
                                               "3.no"},
    {"a loser gets its next choice in the same settlement",
     "claim_first(well, into: target) { attack(target) }",
     "8.tags=['well'] 9.tags=['well'] 2.tree='main' 3.tree='main' > hold(8) 2.hold(9) | > "
     "+attack(8) 2.+attack(9) 3.no"},
    {"a taken entity disturbs no lower branch",
     "reactive_selector { claim(first(well)) { run } walk }",
     "9.tags=['well']" CLAIM("'entity':9") "> +walk | x2 > |" CLAIM(
         "'entity':9,'held':false") "> -walk hold(9) | > +run"},
    {"the game takes a claim over", "claim(first(well)) { walk }",
     "9.tags=['well'] > hold(9) | > +walk |" CLAIM(
         "'entity':9") "> -walk no free(9) ?9.claimed=[{'by':'game'}] | > no"},
    {"an agent's own claim doesn't stop its higher branch",
     "reactive_selector { when(a) { claim(first(well)) { run } } claim(first(well)) { walk } }",
     "9.tags=['well'] > hold(9) | > +walk | a=true > -walk free(9) hold(9) | > +run"},
    {"bad claims are rejected", "idle",
     CLAIM(
         "'entity':9},{'entity':1,'of':'hp'},{'entity':1,'hold':true") "> rejected:no_such_entity "
                                                                       "rejected:'hp' "
                                                                       "rejected:'held'"},

    {"a polygon needs three points", "idle", "boundary=[[0,0],[1,1]] > rejected:at_least_3"},
    {"distance is to a concave edge",
     "show(distance(first(well))) show(closest_point(first(well)).x)",
     "9.tags=['well'] 9.boundary=[[0,0],[9,0],[9,9],[7,9],[7,2],[2,2],[2,9],[0,9]] pos=[6,8] > "
     "show(1) show(7) ok | pos=[8,8] > show(0) show(8) ok | 9.boundary=null > show(11.3137085) "
     "show(0) ok"},
    {"a view cone", "check(in_cone(target, vec(1, 0), 90, 10))",
     "> no | target=7 7.pos=[5,5] > ok | 7.pos=[5,5.1] > no | 7.pos=[11,0] > no | 7.pos=[0,0] > "
     "ok"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

/* Records, tables, maps with any kind of key, and assignment to their parts. */
#include "scenario.h"

#define SPOT                                                                                       \
    "record Spot { who: entity, at: vec = vec(1, 1), count: int = 0, note: string = \"none\" } "   \
    "var spot: Spot  event tell(spot: Spot) "
#define PACK                                                                                       \
    "record Slot { item: string, count: int = 1 }  "                                               \
    "record Pack { slots: list<Slot> = [], gold: map<string, int> = {} }  var pack: Pack "         \
    "shared store: Pack "
#define SPELL                                                                                      \
    "table Spell { id: int, range: float = 2, next: Spell = bite, words: list<string> = [] } "     \
    "{ bite(17)  howl(id: 40, range: roar.range * 2, words: [\"awoo\"])  roar(3, 5, howl) } "      \
    "field spell: Spell "

static const Scenario scenarios[] = {
    /* ---- Records ---- */
    {"a record starts with its defaults", "tell(spot)",
     "> tell({'who':null,'at':[1,1,0],'count':0,'note':'none'}) ok", SPOT},
    {"a record is made by name or by position", "tell(Spot(self, count: hp)) say(Spot(none).count)",
     "> tell({'who':1,'at':[1,1,0],'count':100,'note':'none'}) say(0) ok", SPOT},
    {"a member without a value leaves no record", "tell(Spot(self, count: target.hp))", "> no",
     SPOT},
    {"the game sends a map, in which members may be missing", "say(spot.count) say(spot.who.hp)",
     "7.hp=3 spot={'who':7,'count':2} > say(2) say(3) ok | rm:7 > say(2) no", SPOT},
    {"a wrong member is rejected, and the old value stays", "idle",
     "spot={'count':2} > | spot={'cont':3} > rejected:did_you_mean_'count' | spot={'count':'x'} > "
     "rejected:member_count:_expected_an_int | spot=4 > rejected:a_map_for_Spot ?vars.spot.count=2",
     SPOT},
    {"records are equal by their members",
     "check(spot == Spot(none) and spot != Spot(self) and Spot(self) in [spot, Spot(self)])",
     "> ok", SPOT},
    {"a copy does not follow its original", "set(copy, spot) add(spot.count, 2) say(copy.count)",
     "> say(0) ok | > say(2) ok | > say(4) ok", SPOT "var copy: Spot"},
    {"clear gives a member its default",
     "set(spot.note, \"x\") clear(spot.note) set(spot.count, 1)",
     "> ok ?vars.spot.note='none' ?vars.spot.count=1", SPOT},
    {"an action answers with a record", "look(into: spot) say(spot.count)",
     "> +look | ok:look={'count':4} > say(4) ok", SPOT "action look -> Spot"},
    {"a signal carries a record", "reactive_selector { on(seen) { say(what.count) } idle }",
     ",'signals':[{'signal':'seen','to':1,'args':{'what':{'count':6}}}] > say(6) ok",
     SPOT "signal seen(what: Spot)"},
    {"a queue holds records, also those with a member called item",
     "take(orders, into: slot) { say(slot.count) }",
     "@orders=[{'item':'a','count':2},{'item':{'item':'b','count':3},'priority':1}] > | > say(3) "
     "ok "
     "| > | > say(2) ok",
     PACK "shared orders: queue<Slot>  var slot: Slot"},

    /* ---- Parts ---- */
    {"set writes an item of a list", "set(l, [1, 2, 3]) set(l[1], 9) add(l[2], 4) clear(l[0])",
     "> ok ?vars.l=[9,7]", "var l: list<int>"},
    {"an index outside the list fails",
     "set(l, [1]) selector { set(l[1], 9) set(l[-1], 9) clear(l[1]) add(l[5], 1) set(s[0], 1) }",
     "> no ?vars.l=[1]", "var l: list<int>  shared s: list<int>"},
    {"set reaches any depth",
     "add(pack.slots, Slot(\"axe\")) add(pack.slots[0].count, 2) add(pack.gold[\"coin\"], 5)",
     "> ok | > ok ?vars.pack={'slots':[{'item':'axe','count':5},{'item':'axe','count':1}],"
     "'gold':{'coin':10}}",
     PACK},
    {"agents write different parts of one shared record",
     "add(store.gold[text(self)], hp) add(store.slots, Slot(text(self))) idle",
     "7.tree='main' 7.hp=3 > ?globals.store={'slots':[{'item':'1','count':1},"
     "{'item':'7','count':1}],'gold':{'1':100,'7':3}}",
     PACK},
    {"a missing key is made on the way", "set(spots[self].count, 3) clear(deep[1][2])",
     "> ok ?vars.spots={1:{'who':null,'at':[1,1,0],'count':3,'note':'none'}} ?vars.deep={}",
     SPOT "var spots: map<entity, Spot>  var deep: map<int, map<int, int>>"},
    {"a tree's var parameter may be a part", "bump(spot.count) bump(spot.count)",
     "> ok ?vars.spot.count=2", SPOT "tree bump(var total: int) { add(total, 1) }"},

    {"a list inside a record has the limit of any list",
     "set(path, Path(range(n, 40000) + range(n, 40000)))", "> error:at_most_65536_items",
     "record Path { steps: list<int> }  var path: Path"},
    {"a default may use a record that is declared later", "check(Early().is_same)", "> ok",
     "record Early { is_same: bool = {1: Late(1)}[2] == Late(7) }  record Late { y: int = 7 }"},

    /* ---- Maps ---- */
    {"int keys are in order", "set(k, {3: \"c\", -1: \"a\", hp: \"z\"}) set(k[0], \"b\")",
     "> ok ?vars.k={-1:'a',0:'b',3:'c',100:'z'}", "var k: map<int, string>"},
    {"string keys are in order, also with a long common start",
     "set(k, {\"long key b\": 2, \"long key a\": 1, \"\": 0}) set(k[\"long key\"], 3) "
     "clear(k[\"long key a\"]) say(sum(values(k))) check(keys(k) == [\"\", \"long key\", \"long "
     "key b\"])",
     "> say(5) ok", "var k: map<string, int>"},
    {"the game sends int keys as text too", "say(k[-4]) say(count(k))",
     "k={'-4':1,'5':2} > say(1) say(2) ok | k={'5':null,'x':1} > say(1) say(1) ok "
     "rejected:expected_an_int",
     "var k: map<int, int>"},
    {"a literal has enums or entities as keys",
     "say({calm: 1, wary: 2}[mood]) say({self: 5}[self]) say({target: 1}[self])",
     "> say(1) say(5) no"},
    {"the last value of a repeated key counts", "say({hp: 1, 100: 2}[100])", "> say(2) ok"},

    /* ---- Tables ---- */
    {"a row has its columns",
     "say(spell.id) show(spell.range) say(spell.next.id) say(count(spell.words))",
     "> say(17) show(2) say(17) say(0) ok | spell='howl' > say(40) show(10) say(17) say(1) ok | "
     "spell='roar' > say(3) show(5) say(40) say(0) ok",
     SPELL},
    {"a table's name is the list of its rows",
     "say(sum([s.id for s in Spell where s.range > 2])) say(count(Mood))", "> say(43) say(3) ok",
     SPELL},
    {"a constant row gives a constant", "fixed(howl.id)", "> say(40) ok",
     SPELL "tree fixed(const number: int) { say(number) }"},

    /* ---- Planning ---- */
    {"the planner reads a table", "achieve(n >= 80)",
     "> +cast('howl') | ok:cast > +cast('howl') | ok:cast > ok",
     SPELL "action cast(what: Spell) { needs what != bite  effect n += what.id  cost 1 }"},
    {"the planner reads the column of a row that it changes", "achieve(held.range > 6)",
     "> +learn | ok:learn > +practise",
     SPELL "var held: Spell  action learn { effect held = roar }  "
           "action practise { needs held == roar  effect held = held.next }"},
    {"the planner follows members and constant keys", "achieve(pack.gold[\"gem\"] >= 1)",
     "> +find | ok:find > +dig | ok:dig > ok ?vars.pack.gold={'gem':1}",
     SPOT PACK "action find { effect spot = Spot(self, count: 2) }  "
               "action dig { needs spot.count > 1  effect pack.gold[\"gem\"] += 1 }"},

    {"the planner follows an effect on a whole map of an enum",
     "achieve(moods[wary] == 2 and n == 1)",
     "> +wipe | ok:wipe > +gain | ok:gain > +gain | ok:gain > ok",
     "var moods: map<Mood, int> = {wary: 2}  action wipe { effect moods = {}, n = 1 }  "
     "action gain { effect moods[wary] += 1 }"},
    {"an effect reads a whole record once", "pick say(spot.count)",
     "> +pick | ok:pick > say(49999) ok",
     SPOT "action pick { effect spot = Spot(self, count: best(i in range(n, 50000) by i * 1 + 0 + "
          "0 + 0)) }"},

    /* ---- Reloading ---- */
    {"a copy of a default record keeps its values", "set(copy, spot) add(spots, spot) idle",
     "> | edit:count:_int_=_0/count:_int_=_5 > ?vars.spot.count=5 ?vars.copy.count=0 "
     "?vars.spots=[{'who':null,'at':[1,1,0],'count':0,'note':'none'}]",
     SPOT "var copy: Spot  var spots: list<Spot>"},
    {"and it does not lose an enum's member unnoticed", "add(all, one) idle",
     "> | edit:{_low,_high/{_high > rejected:the_member_'low'_of_its_enum",
     "enum Level { low, high }  record Guard { level: Level }  var one: Guard  var all: "
     "list<Guard>"},
    {"members are added, moved, widened and renamed", "idle",
     "spot={'count':2,'note':'a'} > | edit:{_who:_entity,/{_extra:_int_=_7,&count:_int_=_0/"
     "total:_float_=_0_was_count,_who:_entity > "
     "?vars.spot={'extra':7,'at':[1,1,0],'total':2,'who':null,'note':'a'} | spot={'count':3} > "
     "?vars.spot.total=3",
     SPOT},
    {"a member with a written value is not dropped without leave", "idle",
     "spots=[{'count':2,'note':'a'}] > | edit:count:_int_=_0,/ > "
     "rejected:the_member_'count'_of_its_record | "
     "discard:spots edit:count:_int_=_0,/ > ?vars.spots=[{'who':null,'at':[1,1,0],'note':'a'}]",
     SPOT "var spots: list<Spot>"},
    {"a member that has only defaults may go", "idle",
     "spot={'note':'a'} > | edit:count:_int_=_0,/ > ?vars.spot.note='a'", SPOT},
    {"constants in records and keys outlive their brain",
     "set(pack.gold[\"coin\"], 1) add(pack.slots, Slot(\"axe\")) set(spot.count, 1) idle",
     "> | edit:idle/walk > +walk | edit:1)_walk/1)_run > -walk +run "
     "?vars.pack={'slots':[{'item':'axe','count':1}],'gold':{'coin':1}} ?vars.spot.note='none'",
     SPOT PACK},
    {"an effect on a part crosses a reload", "earn",
     "> +earn | edit:{_earn/{_walk&{_slots/{_extra:_int_=_0,_slots ok:earn > +walk "
     "?vars.pack.gold={'pay':3}",
     PACK "action earn { effect pack.gold[\"pay\"] += 3 }"},
    {"rows keep their names, and read the new cells", "say(spell.id)",
     "spell='howl' > say(40) ok | edit:bite(17)/nip(1)_bite(17)&id:_40/id:_41 > say(41) ok", SPELL},
    {"an enum can become a table", "idle",
     "mood='wary' > | edit:enum_Mood_{_calm/table_Mood_{_speed:_int_=_1_}_{_calm > "
     "?vars.mood='wary'"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

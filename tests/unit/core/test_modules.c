/* What names mean in and between modules. */
#include "scenario.h"

/* Each ends in the root, where the scenario's own tree is. */
#define WOLVES                                                                                     \
    "module wolves  enum Rank { omega, alpha }  field fear: int = 1  var rank: Rank  tag pack "    \
    "record Den { depth: int = 4 }  signal howl(pitch: int)  action bite(force: int) "             \
    "let scared(limit: int = 0) = fear > limit  tree hunt { var kills: int  add(kills, 1) "        \
    "bite(fear + hp + kills) }  module root "

static const Scenario scenarios[] = {
    {"names have their prefix outside their module, and on the wire", "wolves.hunt",
     "1.wolves.fear=5 > +wolves.bite(106)", WOLVES},
    {"every kind of name takes a prefix",
     "check(wolves.scared and not wolves.scared(1) and self.wolves.fear == 1 and "
     "wolves.rank == omega and wolves.alpha == wolves.Rank.alpha and count(wolves.pack) == 0 and "
     "not self is wolves.pack and wolves.Den().depth == 4 and den.depth == 4)",
     "> ok", WOLVES "var den: wolves.Den"},
    {"a signal takes a prefix",
     "reactive_selector { on(wolves.howl) { say(pitch) } send(wolves.howl(3), to: self) }",
     "> ok | > say(3) ok", WOLVES},
    {"use leaves the prefix out", "check(scared and self.fear == 1 and alpha != rank) hunt",
     "> +wolves.bite(102)", WOLVES "use wolves"},
    {"a module's own name wins, and root reaches the hidden one", "cats.purr",
     "> say(9) say(100) ok",
     "module cats  field hp: int = 9  tree purr { say(hp) say(root.hp) } module root"},
    {"a module's action does not hide a built-in node elsewhere", "wait(0.1s) cats.wait",
     "> | > +cats.wait", "module cats  action wait  module root"},
    {"a local name wins over a module's", "peek(vec(7, 0))", "> say(7) ok",
     "module spot  let x = 1  module root  tree peek(spot: vec) { say(round(spot.x)) }"},
    {"so does a value that has members", "set(foe, self) say(foe.hp) say(round(pos.x))",
     "> say(100) say(0) ok",
     "module foe  field hp: int = 1  module pos  field x: float = 5  module root  var foe: entity"},
    {"the new keywords are still names", "record(table) use", "> +record(2) | ok:record > +use",
     "field table: int = 2  var module: int  action record(use: int)  action use"},
    {"a brain's own pi and tan win", "say(pi + tan(1)) tan", "> say(5) +tan",
     "let pi = 3  let tan(k: int) = k + 1  action tan"},
    {"pi and tan are still members and enums",
     "check(kind == pi and hue == tan.dark and count([pi, rho]) == 2 and (a ? rho : pi) == kind "
     "and pi() > 3)",
     "> ok", "enum Kind { pi, rho }  enum tan { dark }  var kind: Kind  var hue: tan"},
    {"the game is told a field's whole name", "idle", "fear=1 > rejected:mean_'wolves.fear'",
     WOLVES},
    {"the game is told a var's whole name", "idle", "rank=1 > rejected:mean_'wolves.rank'", WOLVES},
    {"the game is told a tree's whole name", "idle", "7.tree='hunt' > rejected:mean_'wolves.hunt'",
     WOLVES},
    {"the game is told a tag's whole name", "idle", "tags=['pack'] > rejected:mean_'wolves.pack'",
     WOLVES},
    {"the game is told a global's whole name", "idle", "@moon=true > rejected:mean_'sky.moon'",
     "module sky  global moon: bool  module root"},
    {"the game is told a signal's whole name", "idle",
     ",'signals':[{'to':1,'signal':'howl'}] > rejected:mean_'wolves.howl'", WOLVES},
    {"the game is told why a tree of parts cannot run", "idle",
     "7.tree='t' > rejected:tree_'t':_it_holds_'task'",
     "tree heal { task { eat } }  tree t { heal }"},
    {"the game is told why a tree with a parameter cannot run", "idle",
     "7.tree='t' > rejected:'k'_has_no_default", "tree t(k: int) { go(k) }"},
    {"was moves values between modules", "idle",
     "q=7 > | edit:var_q:_int/module_cats_var_q:_int_was_root.q_module_root > | "
     "edit:cats_var_q:_int_was_root.q/dogs_var_p:_int_was_cats.q > | "
     "edit:p:_int_was_cats.q/r:_int_was_p > | "
     "edit:idle/say(dogs.r) > say(7) ok",
     "var q: int"},
    {"a module is renamed as a whole", "wolves.hunt",
     "1.wolves.fear=5 > +wolves.bite(106) | "
     "edit:module_wolves/module_dogs_was_wolves&wolves.hunt/dogs.hunt > | "
     "ok:wolves.bite > ok | > +dogs.bite(107)",
     WOLVES},
    {"the root's declarations move into a module", "idle",
     "q=7 > | edit:var_q:_int/module_cats_was_root_var_q:_int_module_root&idle/say(cats.q) > "
     "say(7) ok",
     "var q: int"},
    {"a private var moves between the trees of a module", "wolves.hunt",
     "> +wolves.bite(102) | ok:wolves.bite > ok | "
     "edit:hunt_{_var_kills:_int/hunt_{_inner_}_tree_inner_{_var_kills:_int_was_hunt.kills > "
     "+wolves.bite(103)",
     WOLVES},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }

// Plays the cases on standard input in behavior3js, and prints what each tick did.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const b3 = createRequire(import.meta.url)("behavior3js");
globalThis.b3 = b3; // its Repeater reads this global

let game;
globalThis.Date = class extends Date {
  getTime() {
    return game.tick * 50;
  }
};

const custom = (base, name, members) => b3.Class(base, { name, ...members });
const names = {
  Act: custom(b3.Action, "Act", {
    open() {
      game.open.set(this.id, game.tick);
    },
    tick() {
      const { ticks, succeeds } = this.properties;
      if (game.tick - game.open.get(this.id) < ticks) return b3.RUNNING;
      return succeeds ? b3.SUCCESS : b3.FAILURE;
    },
    close() {
      game.open.delete(this.id);
    },
  }),
  Say: custom(b3.Action, "Say", {
    tick() {
      game.said.push(this.id);
      return b3.SUCCESS;
    },
  }),
};
for (const name of ["A", "B", "C"]) {
  names[name] = custom(b3.Condition, name, {
    tick: () => (game.facts[name] ? b3.SUCCESS : b3.FAILURE),
  });
}

// Corrects the two faults that docs/importing.md lists. Returns what to do after each tick.
function correct(tree, blackboard) {
  const nodes = [];
  const visited = new Set();
  const below = (node) => node.children ?? (node.child ? [node.child] : []);
  const interrupt = (node) => {
    if (blackboard.get("isOpen", tree.id, node.id)) node.close();
    blackboard.set("isOpen", false, tree.id, node.id);
  };
  (function prepare(node) {
    nodes.push(node);
    node.enter = () => visited.add(node);
    if (node.name === "Limiter") {
      blackboard.set("i", 0, tree.id, node.id);
      node.open = () => {};
    }
    if (below(node).length) node.close = () => below(node).forEach(interrupt);
    below(node).forEach(prepare);
  })(tree.root);
  return () => {
    nodes.filter((node) => !visited.has(node)).forEach(interrupt);
    visited.clear();
    blackboard.set("openNodes", [], tree.id);
  };
}

function play({ tree: data, facts, corrected }) {
  const tree = new b3.BehaviorTree();
  const blackboard = new b3.Blackboard();
  tree.load(data, names);
  game = { open: new Map() };
  const finish = corrected ? correct(tree, blackboard) : () => {};
  return facts.map((values, tick) => {
    Object.assign(game, { tick, facts: values, said: [] });
    const error = tree.tick({}, blackboard) === b3.ERROR;
    finish();
    return { open: Object.fromEntries(game.open), said: game.said, error };
  });
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(play)));

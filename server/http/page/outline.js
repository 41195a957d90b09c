// A tree's shape, and what an agent did in it.
import { RUNNING } from "./api.js";

/** @import { Frame, OutlineNode, Reading, Tree, Values } from "./api.js" */

/** @typedef {OutlineNode & {children: Branch[], parent: Branch | null, size: number}} Branch */
/** @typedef {{status: number, readings: Reading[]}} Outcome */

/** The names under which nodes remember a time of the world's clock. */
export const DEADLINES = ["until", "due"];

/** @type {WeakMap<Tree, Map<number, Branch>>} */
const shapes = new WeakMap();

/**
 * By id, and the root first.
 * @param {Tree} tree
 */
export function branchesOf(tree) {
  let branches = shapes.get(tree);
  if (branches) return branches;
  shapes.set(tree, (branches = new Map()));
  /** @type {Branch[]} */
  const path = [];
  for (const node of tree.nodes) {
    while (path.length && path[path.length - 1].depth >= node.depth) path.pop();
    /** @type {Branch} */
    const branch = { ...node, children: [], parent: path.at(-1) ?? null, size: 1 };
    branch.parent?.children.push(branch);
    for (const above of path) above.size++;
    path.push(branch);
    branches.set(node.id, branch);
  }
  return branches;
}

/** @param {Frame} frame */
export function treeOfAgent(frame) {
  return frame.brain.trees.find((tree) => tree.name === frame.agent?.tree);
}

/**
 * How each node came out of the agent's latest thought, by id.
 * @param {Frame} frame
 */
export function outcomesOf(frame) {
  /** @type {Map<number, Outcome>} */
  const outcomes = new Map();
  for (const { node, status, values } of frame.thought?.visits ?? []) {
    const readings = values?.length ? values : (outcomes.get(node)?.readings ?? []);
    outcomes.set(node, { status, readings });
  }
  // A node can be running without having been ticked, such as a task under another.
  for (const { id } of frame.agent?.running ?? []) {
    outcomes.set(id, { status: RUNNING, readings: outcomes.get(id)?.readings ?? [] });
  }
  return outcomes;
}

/**
 * What a node read, with its score if it is an option: its chooser read those for it, the score
 * last.
 * @param {Branch} branch
 * @param {Map<number, Outcome>} outcomes
 */
export function readingsOf({ id, parent }, outcomes) {
  const chosenBy = outcomes.get(parent?.id ?? 0)?.readings.filter(({ node }) => node === id) ?? [];
  const own = outcomes.get(id)?.readings.filter(({ node }) => !node) ?? [];
  return { score: chosenBy.at(-1), readings: [...chosenBy, ...own] };
}

/**
 * The seconds for which each node that isn't running still can't, by id.
 * @param {Frame} frame
 */
export function waitsOf({ agent, now }) {
  const waits = (agent?.remembered ?? []).map(
    ({ id, memory }) => /** @type {[number, number]} */ ([id, secondsLeft(memory, now)]),
  );
  return new Map(waits.filter(([, left]) => left > 0));
}

/**
 * Until a node's deadline; NaN if it has none.
 * @param {Values | undefined} memory
 * @param {number} now
 */
export function secondsLeft(memory, now) {
  return Number(DEADLINES.map((key) => memory?.[key]).find(Boolean)) - now;
}

/**
 * Those that are not made of others, which say the most in the least room.
 * @param {Reading[]} readings
 */
export function simplest(readings) {
  /** @type {(text: string) => string} */
  const spaced = (text) =>
    ` ${text
      .split(/[\s(),[\]]+/)
      .join(" ")
      .trim()} `;
  const texts = readings.map(({ text }) => spaced(text));
  return readings.filter(
    (_, i) => !texts.some((part) => part !== texts[i] && texts[i].includes(part)),
  );
}

// All that one entity holds at the shown tick.
import { STATUSES } from "./api.js";
import { byId, el, onPick, show } from "./dom.js";
import { actionDot, callText, valueText } from "./format.js";
import { DEADLINES, branchesOf, readingsOf, secondsLeft, treeOfAgent, waitsOf } from "./outline.js";

/** @import { Agent, ActionRun, Frame, Id, NodeRef, Plan, Step, Values } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Branch, Outcome } from "./outline.js" */

/** Nodes of these families say what they do, whatever is below them. */
const NAMING_FAMILIES = ["tree", "action", "Planning"];

/**
 * @param {Child} name
 * @param {Child} value
 */
function pair(name, value, tag = "div.pair") {
  return el(tag, {}, el("span", {}, name), el("span.value", {}, value));
}

/**
 * @param {Values} values
 * @param {Values} [before] Those that differ from these stand out.
 */
function valueRows(values, before = values) {
  return Object.entries(values).map(([name, value]) => {
    const text = valueText(value);
    return pair(name, text, text === valueText(before[name]) ? "div.pair" : "div.pair.changed");
  });
}

/**
 * @param {Step[]} steps
 * @returns {HTMLElement}
 */
function stepList(steps) {
  const items = steps.map(({ action, args, cost, steps: inner }) => {
    const roles = el("span.faint", {}, ` ${callText("", args).slice(1, -1)}`);
    const name = el("span", {}, actionDot(action), action, roles);
    return el("li", {}, pair(name, valueText(cost)), inner && stepList(inner));
  });
  return el("ol.steps", {}, ...items);
}

/**
 * @param {Plan} plan
 * @param {string} goal
 */
function planRows({ status, steps, cost, reason }, goal) {
  const outcome =
    status === "found" ? `cost ${valueText(cost)}` : status === "none" ? "no plan" : status;
  return [
    pair(el("code", {}, goal), outcome),
    steps && stepList(steps),
    reason && el("p.reason", {}, reason),
  ];
}

/**
 * Its name, or else what it does, which says more than the timer or guard around that.
 * @param {Branch} option
 */
function optionName(option) {
  let inner = option;
  while (!inner.name && inner.children.length === 1 && !NAMING_FAMILIES.includes(inner.family))
    inner = inner.children[0];
  return inner.name ?? (inner === option ? (option.children[0] ?? option) : inner).text;
}

/**
 * @param {Map<number, Outcome>} outcomes
 * @param {Map<number, Branch>} branches
 * @param {Map<number, number>} waits
 */
function scoreRows(outcomes, branches, waits) {
  return [...outcomes.keys()].flatMap((id) => {
    const scores = (branches.get(id)?.children ?? []).flatMap((option) => {
      const { score } = readingsOf(option, outcomes);
      if (score) return [{ option, ...score }];
      const isLeftOut = option.node === "option" && waits.has(option.id);
      return isLeftOut
        ? [{ option, text: "It failed, and is left out for now", value: "left out" }]
        : [];
    });
    const best = scores.reduce((most, { value }) => Math.max(most, Number(value) || 0), 0);
    return scores.map(({ option, text, value }) => {
      const status = STATUSES[outcomes.get(option.id)?.status ?? -1] ?? "";
      const row = pair(optionName(option), valueText(value), `div.pair.score.${status}`);
      row.title = text;
      row.style.setProperty("--share", `${Math.round((100 * Number(value)) / best) || 0}%`);
      return row;
    });
  });
}

/**
 * @param {(NodeRef & {memory?: Values})[]} nodes
 * @param {number} now
 * @param {(nodeRef: NodeRef) => string} title
 */
function timerRows(nodes, now, title) {
  return nodes.map((node) => {
    const left = secondsLeft(node.memory, now);
    return left > 0 && pair(title(node), `${left.toFixed(2)} s left`);
  });
}

/** @param {(NodeRef & {memory?: Values, state?: string})[]} nodes */
function memoryRows(nodes) {
  return nodes.flatMap(({ name, node, memory = {}, state }) =>
    Object.entries(state ? { is: state, ...memory } : memory)
      .filter(([key]) => !DEADLINES.includes(key))
      .map(([key, value]) =>
        pair(el("span", {}, el("span.faint", {}, `${name ?? node} `), key), valueText(value)),
      ),
  );
}

/**
 * @param {Agent} agent
 * @param {(nodeRef: NodeRef) => string} title
 */
function claimRows({ running, plans, claimed }, title) {
  /** @type {(nodeRef: NodeRef, id: Id, amount?: number) => HTMLElement} */
  const held = (nodeRef, id, amount) => {
    const link = el("button.entity", { "data-entity": id }, `#${id}`);
    return pair(title(nodeRef), el("span", {}, amount ? `${amount} of ` : "", link));
  };
  return [
    ...running.map((node) => node.holds !== undefined && held(node, node.holds, node.amount)),
    ...plans.flatMap((plan) => (plan.claims ?? []).map((id) => held(plan, id))),
    ...claimed.map(({ by, amount, of }) =>
      pair(
        by === "game" ? "held by the game" : "held by agents",
        amount === undefined ? "whole" : valueText(amount) + (of ? ` of ${valueText(of)}` : ""),
      ),
    ),
  ];
}

export class Inspector {
  #pane = byId("inspector");
  /** @type {Set<string>} */
  #closed = new Set();
  /** @type {Frame | null} */
  #shown = null;
  /** @type {Agent | undefined} At the tick that was shown before. */
  #before;

  /**
   * @param {(agent: string) => void} pick
   * @param {() => void} redraw
   */
  constructor(pick, redraw) {
    onPick(this.#pane, "entity", pick);
    onPick(this.#pane, "section", (title, event) => {
      event.preventDefault();
      if (!this.#closed.delete(title)) this.#closed.add(title);
      redraw();
    });
  }

  /**
   * @param {Frame} frame
   * @param {Agent} agent
   * @param {Map<number, Outcome>} outcomes
   * @param {(ticket: string) => ActionRun | undefined} findActionRun
   * @returns {Record<string, Child[]>}
   */
  #sections(frame, agent, outcomes, findActionRun) {
    const before = this.#before?.agent === agent.agent ? this.#before : agent;
    const tree = treeOfAgent(frame);
    const branches = tree ? branchesOf(tree) : new Map();
    /** @type {(nodeRef: NodeRef) => string} */
    const title = ({ id, name, node }) => name ?? branches.get(id)?.text ?? node;
    const nodes = [...agent.running, ...agent.remembered];
    return {
      Doing: agent.tickets.map(({ ticket, action }) => {
        const run = findActionRun(String(ticket));
        const name = el("span", {}, actionDot(action), callText(action, run?.args));
        return pair(name, run?.args && `since ${run.from}`, "div.pair.doing");
      }),
      Plans: agent.plans.flatMap((plan) => planRows(plan, title(plan))),
      Scores: scoreRows(outcomes, branches, waitsOf(frame)),
      "Task stack": agent.running.flatMap(({ stack, next_turn }) => [
        ...(stack ?? []).map((task) => pair(title(task), `line ${task.line}`)).reverse(),
        next_turn !== undefined && pair("next turn", `in ${valueText(next_turn)} s`),
      ]),
      Timers: timerRows(nodes, frame.now, title),
      Cooldowns: Object.entries(agent.cooldowns ?? {}).map(([key, until]) =>
        pair(key, `${(until - frame.now).toFixed(2)} s left`),
      ),
      "Node memory": memoryRows(nodes.filter(({ id }) => branches.get(id)?.family !== "action")),
      Claims: claimRows(agent, title),
      "Waiting signals": valueRows(agent.signals, before.signals),
      Vars: valueRows(agent.vars, before.vars),
      Fields: valueRows(agent.fields, before.fields),
      Shared: valueRows(agent.shared, before.shared),
      World: valueRows(agent.globals, before.globals),
    };
  }

  /**
   * @param {Frame} frame
   * @param {string | null} id
   * @param {Map<number, Outcome>} outcomes
   * @param {(ticket: string) => ActionRun | undefined} findActionRun
   */
  draw(frame, id, outcomes, findActionRun) {
    if (frame.tick !== this.#shown?.tick) this.#before = this.#shown?.agent;
    this.#shown = frame;
    const { agent } = frame;
    if (!agent) {
      const hint = "Pick an agent on the map or in the list, to see what it does and why.";
      return show(this.#pane, [
        el("p.faint", {}, id === null ? hint : `There is no #${id} at this tick.`),
      ]);
    }
    const facts = [...agent.tags, agent.tree && agent.think > 0 && `thinks every ${agent.think} s`];
    const sections = Object.entries(this.#sections(frame, agent, outcomes, findActionRun))
      .filter(([, rows]) => rows.some(Boolean))
      .map(([title, rows]) =>
        el(
          "details",
          { open: this.#closed.has(title) ? undefined : "" },
          el("summary", { "data-section": title }, title),
          ...rows,
        ),
      );
    show(this.#pane, [
      el("h2", {}, agent.tree ?? "entity", el("span.faint", {}, `#${agent.agent}`)),
      el("p.faint", {}, facts.filter(Boolean).join(" · ")),
      ...sections,
    ]);
  }
}

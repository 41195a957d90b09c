// The drawn tree, and the panel about the node that is selected in it.
import { RUNNING, STATUSES } from "./api.js";
import { byId, el, onPick, show } from "./dom.js";
import { counted, countText, readingList, statusMark } from "./format.js";
import { branchesOf, readingsOf, simplest, treeOfAgent, waitsOf } from "./outline.js";

/** @import { Frame, Tree } from "./api.js" */
/** @import { Branch, Outcome } from "./outline.js" */

/**
 * @typedef {object} Scene
 * @property {Frame} frame
 * @property {Map<number, Outcome>} outcomes
 * @property {Set<number> | undefined} reached The nodes that any agent has been seen to tick.
 * @property {boolean} hasOtherVersions Agents have also been seen to run another version of the
 *   brain. `reached` says nothing about those ticks, since each version numbers its own nodes.
 * @property {number | null} selected
 */

/** @typedef {{branch: Branch, cells: string[], open?: boolean}} Row A leaf has no `open`. */

const ROW_HEIGHT = 26; // As in panels.css.
const SPARE_ROWS = 10;
const SMALL_TREE = 20;
const SOURCE_LINES = 5;
const HINT = "Select a node to see its source and all that it read, and to find it in the past.";
/** @type {Record<string, string>} */
const WAITS = { option: "failed; retry in", cooldown: "ready in", every: "next in" };
const PAST_TENSE = ["succeeded", "failed", "ran", "erred", "was stopped"];

export class TreeView {
  #pane = byId("tree");
  #choice = /** @type {HTMLSelectElement} */ (byId("tree-choice"));
  /** @type {Map<number, boolean>} The nodes that were opened or closed by hand. */
  #opened = new Map();
  #opensAll = false;
  #followed = -1;
  /** @type {string | null} A tree that is looked at in place of the agent's. */
  #other = null;
  /** @type {WeakMap<object, string[]>} */
  #lines = new WeakMap();

  /**
   * @param {(node: number) => void} select
   * @param {(status: number) => void} findLast
   * @param {() => void} redraw
   */
  constructor(select, findLast, redraw) {
    this.#pane.addEventListener("scroll", redraw);
    onPick(this.#pane, "node", (node, event) => {
      const fold = /** @type {Element} */ (event.target).closest("button.fold");
      if (!fold) return select(Number(node));
      this.#opened.set(Number(node), fold.parentElement?.ariaExpanded !== "true");
      redraw();
    });
    onPick(byId("node"), "status", (status) => findLast(STATUSES.indexOf(status)));
    for (const id of ["fold-auto", "fold-none"]) {
      byId(id).addEventListener("click", () => {
        this.#opensAll = id === "fold-none";
        this.#opened.clear();
        redraw();
      });
    }
    this.#choice.addEventListener("change", () => {
      this.#other = this.#choice.value;
      redraw();
    });
    show(
      byId("status-key"),
      STATUSES.map((name, status) => el("span", {}, statusMark(status), name)),
    );
  }

  /** Goes back to the agent's own tree. */
  follow() {
    this.#other = null;
  }

  /** @param {Scene} scene */
  draw(scene) {
    const { frame } = scene;
    const { trees } = frame.brain;
    const own = treeOfAgent(frame);
    const inUse = frame.survey.trees[(frame.survey.tree.find(Boolean) ?? 1) - 1];
    const wanted = this.#other ?? own?.name ?? inUse;
    const tree = trees.find(({ name }) => name === wanted) ?? own ?? trees.at(0);
    show(
      this.#choice,
      trees.map(({ name }) => el("option", {}, name)),
    );
    if (tree && this.#choice.value !== tree.name) this.#choice.value = tree.name;
    byId("fold-auto").ariaPressed = String(!this.#opensAll);
    byId("fold-none").ariaPressed = String(this.#opensAll);
    show(byId("tree-note"), [tree && this.#note(frame, tree === own)]);
    const branch = tree && branchesOf(tree).get(scene.selected ?? 0);
    show(
      byId("node"),
      branch ? this.#panel(scene, branch, tree === own) : [el("div.bar.faint", {}, HINT)],
    );
    // After the panel, which takes its room from the rows.
    show(byId("rows"), tree ? this.#rows(scene, tree, tree === own) : []);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isOwn
   */
  #note({ thought, tick }, isOwn) {
    if (!isOwn) return "all agents of this tree";
    if (!thought) return "no thought is known yet";
    if (thought.omitted) return `${counted(thought.omitted, "further visit")} left out`;
    return thought.tick === tick ? "" : `as it last thought, at tick ${thought.tick}`;
  }

  /**
   * @param {Scene} scene
   * @param {Tree} tree
   * @param {boolean} isOwn
   */
  #rows(scene, tree, isOwn) {
    const { frame, outcomes, selected } = scene;
    const branches = branchesOf(tree);
    const place = frame.survey.trees.indexOf(tree.name) + 1;
    const agents = frame.survey.tree.reduce((sum, each) => sum + Number(each === place), 0);
    const aboveSelected = new Set();
    for (let at = branches.get(selected ?? 0)?.parent; at; at = at.parent) aboveSelected.add(at);

    /** @type {(branch: Branch) => boolean} */
    const isActive = ({ id }) => (isOwn ? outcomes.has(id) : frame.survey.running[id] > 0);
    /** @type {(branch: Branch) => boolean} */
    const isRunning = ({ id }) => outcomes.get(id)?.status === RUNNING;
    /** @type {(branch: Branch) => boolean} */
    const isOpen = (branch) =>
      this.#opened.get(branch.id) ??
      (this.#opensAll ||
        branches.size <= SMALL_TREE ||
        agents === 0 ||
        !branch.parent ||
        aboveSelected.has(branch) ||
        branch.children.some(isActive));

    /** @type {Row[]} */
    const rows = [];
    /**
     * @param {Branch} branch
     * @param {string[]} above The classes of the cells that pass by it.
     * @param {string} through Those of its own cell, for the line that goes on to later siblings.
     * @param {string} turn And for the line that leads to it.
     */
    const add = (branch, above, through, turn) => {
      const cells = branch.parent ? [...above, through + turn] : [];
      const open = branch.children.length ? isOpen(branch) : undefined;
      rows.push({ branch, cells, open });
      if (!open) return;
      const lastRunning = branch.children.findLastIndex(isRunning);
      branch.children.forEach((child, i) => {
        const goesOn = i < branch.children.length - 1 ? ".through" : "";
        add(
          child,
          branch.parent ? [...above, through] : [],
          goesOn + (i < lastRunning ? ".lit-through" : ""),
          i <= lastRunning && isRunning(child) ? ".turn.lit-turn" : ".turn",
        );
      });
    };
    for (const branch of branches.values()) if (!branch.parent) add(branch, [], "", "");
    const tip = rows.findLastIndex(({ branch }) => isRunning(branch));
    this.#follow(
      selected === null ? tip : rows.findIndex(({ branch }) => branch.id === selected),
      rows.length,
      selected !== null,
    );

    // Only the rows in view are built, so the size of a tree costs little.
    const first = Math.max(0, Math.floor(this.#pane.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = first + Math.ceil(this.#pane.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    byId("rows").style.paddingTop = `${Math.min(first, rows.length) * ROW_HEIGHT}px`;
    const waits = waitsOf(frame);
    return rows
      .slice(first, end)
      .map((row) => this.#row(scene, row, agents, isOwn, waits.get(row.branch.id)));
  }

  /**
   * Scrolls to a row when it becomes the one of interest. Under the pointer it moves only as far
   * as a clicked row needs to stay in view.
   * @param {number} index Or -1.
   * @param {number} count
   * @param {boolean} isSelected
   */
  #follow(index, count, isSelected) {
    const pane = this.#pane;
    byId("rows").style.height = `${count * ROW_HEIGHT}px`;
    const isNew = index >= 0 && index !== this.#followed;
    this.#followed = index;
    const top = index * ROW_HEIGHT - pane.scrollTop;
    const isInView = top >= 0 && top <= pane.clientHeight - ROW_HEIGHT;
    if (!isNew || isInView) return;
    if (!pane.matches(":hover")) pane.scrollTop += top - pane.clientHeight / 2;
    else if (isSelected) pane.scrollTop += top < 0 ? top : top + 2 * ROW_HEIGHT - pane.clientHeight;
  }

  /**
   * @param {Scene} scene
   * @param {Row} row
   * @param {number} agents
   * @param {boolean} isOwn
   * @param {number} [wait] Seconds.
   */
  #row(scene, { branch, cells, open }, agents, isOwn, wait) {
    const { frame, outcomes, reached, hasOtherVersions, selected } = scene;
    const { id, text } = branch;
    const outcome = outcomes.get(id);
    const running = frame.survey.running[id] ?? 0;
    const ticked = frame.crowd[id] ?? 0;
    const isUnreached = reached && !reached.has(id) && !running && !ticked;
    const { score, readings } = readingsOf(branch, outcomes);
    const head = text.startsWith(branch.node) ? branch.node : "";
    const look = outcome ? STATUSES[outcome.status] : running && !isOwn ? "busy" : "idle";
    return el(
      `div.node.${look}${isUnreached ? ".unreached" : ""}`,
      {
        role: "treeitem",
        "data-node": id,
        "aria-level": branch.depth + 1,
        "aria-expanded": open,
        "aria-selected": id === selected,
      },
      ...cells.map((cell) => el(`span.branch${cell}`)),
      open === undefined
        ? el("span.fold")
        : el("button.fold", { "aria-label": open ? "Fold" : "Open" }, open ? "▾" : "▸"),
      el(
        "span.card",
        { "data-family": branch.family, title: text },
        statusMark(outcome?.status),
        el("code", {}, el("b", {}, head), text.slice(head.length)),
        branch.name && !text.includes(branch.name) && el("span.label", {}, branch.name),
      ),
      open === false && el("span.folded", {}, `+${branch.size - 1}`),
      el(
        "span.seen",
        {},
        ...readingList([
          ...(wait
            ? [{ text: WAITS[branch.node] ?? "waits for", value: `${wait.toFixed(2)} s` }]
            : []),
          ...(score ? [{ ...score, text: "score" }] : []),
        ]),
        ...readingList(
          simplest(readings).filter((each) => each !== score || !/^[\d.]+$/.test(each.text)),
        ),
      ),
      el(
        running ? "span.crowd.here" : "span.crowd",
        {
          "--share": `${Math.round((100 * running) / (agents || 1))}%`,
          title: isUnreached
            ? "No agent has reached it in the ticks that the timeline has read" +
              (hasOtherVersions ? ", except perhaps on the other side of a reload" : "")
            : `Running in ${countText(running)} of ${counted(agents, "agent")}; ` +
              `ticked ${counted(ticked, "time")} in this tick`,
        },
        isUnreached
          ? hasOtherVersions
            ? "not in this version"
            : "never"
          : running
            ? countText(running)
            : ticked > 0 && `(${countText(ticked)})`,
      ),
      el("span.line", {}, String(branch.line)),
    );
  }

  /**
   * @param {Scene} scene
   * @param {Branch} branch
   * @param {boolean} isOwn
   */
  #panel({ frame, outcomes }, branch, isOwn) {
    const file = frame.brain.files[branch.file] ?? { name: null, text: "" };
    const lines = this.#lines.get(file) ?? file.text.split(/\r?\n/);
    this.#lines.set(file, lines);
    const start = Math.max(0, branch.line - Math.ceil(SOURCE_LINES / 2));
    const { readings } = readingsOf(branch, outcomes);
    return [
      el(
        "div.bar",
        {},
        el("code", {}, file.name ? `${file.name}:${branch.line}` : `line ${branch.line}`),
        isOwn && el("span.faint", {}, "When it last"),
        ...(isOwn ? STATUSES : []).map((name, status) =>
          el("button", { "data-status": name }, statusMark(status), PAST_TENSE[status]),
        ),
      ),
      readings.length > 0 && el("div.seen", {}, ...readingList(readings)),
      el(
        "div.source",
        {},
        ...lines.slice(start, start + SOURCE_LINES).map((line, i) => {
          const number = start + i + 1;
          const tag = number === branch.line ? "div.here" : "div";
          return el(tag, {}, el("span", {}, String(number)), line);
        }),
      ),
    ];
  }
}

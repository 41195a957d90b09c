// One agent's past, read from the daemon a range at a time and kept.
import { STATUS_ROOM, fetchTraceRange } from "./api.js";

/** @import { ActionRun, ThinkGroup, Note, TraceRange } from "./api.js" */

/** The past is read backwards in blocks, since each costs the daemon a jump. */
const BLOCK_TICKS = 400;

export class AgentHistory {
  /** @type {Map<string, ActionRun>} By ticket. */
  runs = new Map();
  /** @type {Note[]} */
  notes = [];
  /** @type {(ThinkGroup & {brain: string})[]} In order. */
  thinkGroups = [];
  /** @type {[number, number][]} The ranges of ticks that have been read, in order. */
  known = [];
  /** @type {Map<string, Set<number>>} By brain: the nodes that any agent ticked. */
  reached = new Map();
  isClosed = false;
  #first = 0;
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();

  /**
   * @param {string} world
   * @param {string} agent
   * @param {() => void} onGrowth
   */
  constructor(world, agent, onGrowth) {
    this.world = world;
    this.agent = agent;
    this.onGrowth = onGrowth;
  }

  /** @param {TraceRange} range */
  #add(range) {
    for (const run of range.runs) {
      const other = this.runs.get(run.ticket) ?? run;
      const [from, to] = [Math.min(run.from, other.from), Math.max(run.to, other.to)];
      this.runs.set(run.ticket, { ...other, ...run, from, to });
    }
    for (const note of range.notes) this.notes.push(note);
    const thinkGroups = range.thoughts.map((thinkGroup) => ({ ...thinkGroup, brain: range.brain_key }));
    this.thinkGroups = this.thinkGroups.concat(thinkGroups).sort((a, b) => a.ticks[0] - b.ticks[0]);
    const reached = this.reached.get(range.brain_key) ?? new Set();
    range.reached.forEach((isReached, node) => isReached && reached.add(node));
    if (reached.size) this.reached.set(range.brain_key, reached);

    const ranges = this.known.concat([[range.from, range.to]]).sort((a, b) => a[0] - b[0]);
    this.known = [];
    for (const range of ranges) {
      const before = this.known.at(-1);
      if (before && range[0] <= before[1] + 1) before[1] = Math.max(before[1], range[1]);
      else this.known.push(range);
    }
  }

  /**
   * Forgets what the daemon has forgotten.
   * @param {number} first
   */
  trim(first) {
    if (first <= this.#first) return;
    this.#first = first;
    for (const [ticket, { to }] of this.runs) if (to < first) this.runs.delete(ticket);
    this.notes = this.notes.filter(({ tick }) => tick >= first);
    this.thinkGroups = this.thinkGroups.filter(({ ticks }) => ticks[ticks.length - 1] >= first);
  }

  /**
   * The latest block of these ticks that has not been read.
   * @param {number} from
   * @param {number} to
   */
  #latestGap(from, to) {
    const end = (this.known.find(([a, b]) => a <= to && to <= b)?.[0] ?? to + 1) - 1;
    const after = (this.known.findLast(([, b]) => b < end)?.[1] ?? -1) + 1;
    const start = Math.max(from, this.#first, after, end - BLOCK_TICKS + 1);
    return start <= end ? [start, end] : null;
  }

  /**
   * Reads one block of these ticks, and tells whether there was any left to read.
   * @param {number} from
   * @param {number} to
   */
  read(from, to) {
    const turn = this.#reading.then(async () => {
      const gap = this.#latestGap(from, to);
      if (!gap) return false;
      for (let [start, end] = gap; start <= end && !this.isClosed;) {
        const range = await fetchTraceRange(this.world, this.agent, start, end);
        this.trim(range.first);
        if (range.from < start) return false; // Another world has taken its name.
        if (range.from <= end) this.#add(range);
        this.onGrowth();
        start = range.to + 1;
      }
      return !this.isClosed;
    });
    this.#reading = turn.catch(() => {});
    return turn;
  }

  /**
   * The nearest of some ticks before or after `tick`. It reads as far as it has to.
   * @param {() => number[]} candidates Those that are known so far.
   * @param {number} tick
   * @param {number} limit The first or the last tick that there is, which gives the direction.
   * @param {() => boolean} isAbandoned
   */
  async find(candidates, tick, limit, isAbandoned) {
    const way = Math.sign(limit - tick);
    for (let reach = 0; way && !this.isClosed && !isAbandoned();) {
      reach = Math.min(reach + BLOCK_TICKS, Math.abs(limit - tick));
      const [from, to] = way < 0 ? [tick - reach, tick - 1] : [tick + 1, tick + reach];
      while (await this.read(from, to));
      const within = candidates().filter(
        (each) => each >= Math.max(from, this.#first) && each <= to,
      );
      if (within.length)
        return within.reduce((a, b) => (way < 0 ? Math.max(a, b) : Math.min(a, b)));
      if (reach === Math.abs(limit - tick)) break;
    }
    return null;
  }

  /**
   * The ticks at which actions and events began.
   * @param {string} [name] Only these.
   */
  starts(name) {
    const runs = [...this.runs.values()].filter(
      ({ action, args }) => args && action === (name ?? action),
    );
    const events = this.notes.filter(
      ({ kind, text }) => kind === "event" && text === (name ?? text),
    );
    return [...runs.map(({ from }) => from), ...events.map(({ tick }) => tick)];
  }

  /**
   * @param {string} brain
   * @param {number} node
   * @param {number} status
   */
  ticksWhen(brain, node, status) {
    const visit = node * STATUS_ROOM + status;
    return this.thinkGroups
      .filter((thinkGroup) => thinkGroup.brain === brain && thinkGroup.visits.includes(visit))
      .flatMap(({ ticks }) => ticks);
  }
}

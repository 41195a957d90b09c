// What the daemon tells the page.

/** @typedef {number | string} Id Beyond 2^53 it is a string of digits. */

/**
 * @typedef {object} WorldRow
 * @property {string} name
 * @property {string} [brain]
 * @property {number} ticks
 * @property {number} entities
 * @property {number} agents
 * @property {number} [busy_ms] That its ticks have taken so far.
 * @property {string | null} [problem]
 * @property {boolean} [is_recording]
 *
 * @typedef {{worlds: WorldRow[], count: number, clock: number}} Listing
 */

/**
 * @typedef {object} OutlineNode
 * @property {number} id
 * @property {number} depth
 * @property {string} node
 * @property {string} [name]
 * @property {string} text
 * @property {string} family
 * @property {number} file
 * @property {number} line
 *
 * @typedef {{name: string, nodes: OutlineNode[]}} Tree
 * @typedef {{trees: Tree[], files: {name: string | null, text: string}[]}} Brain
 */

/**
 * @typedef {object} Survey `tree`, `action` and `tag` count from 1 in the lists of names.
 * @property {BigUint64Array} id
 * @property {Float64Array} x
 * @property {Float64Array} y
 * @property {Uint32Array} tree
 * @property {Uint32Array} action
 * @property {Uint32Array} tag
 * @property {string[]} trees
 * @property {string[]} actions
 * @property {string[]} tags
 * @property {{id: Id, points: number[][]}[]} boundaries
 * @property {Uint32Array} running By node id.
 * @property {Heatmap[]} [heatmaps]
 */

/**
 * @typedef {{name: string, origin: number[], end: number[], cell: number, size: number[],
 *   values: number[]}} Heatmap A large one comes with fewer and wider cells.
 */

/**
 * @typedef {Record<string, unknown>} Values
 * @typedef {{id: number, node: string, line: number, name?: string}} NodeRef
 * @typedef {{action: string, args: Values, cost: number, steps?: Step[]}} Step
 * @typedef {NodeRef & {status: string, steps?: Step[], cost?: number, reason?: string,
 *   claims?: Id[]}} Plan
 * @typedef {NodeRef & {depth: number, memory?: Values, state?: string, holds?: Id, amount?: number,
 *   stack?: NodeRef[], next_turn?: number}} RunningNode
 *
 * @typedef {object} Agent As `agent.inspect` gives it.
 * @property {Id} agent
 * @property {string | null} tree
 * @property {number} think
 * @property {string[]} tags
 * @property {Values} fields
 * @property {Values} vars
 * @property {Values} shared
 * @property {Values} globals
 * @property {Values} signals
 * @property {Record<string, number>} [cooldowns] When the timer of each key ends.
 * @property {{by: string, amount?: number, of?: unknown}[]} claimed
 * @property {RunningNode[]} running
 * @property {Plan[]} plans
 * @property {(NodeRef & {memory: Values})[]} remembered Nodes that are not running.
 * @property {{ticket: Id, action: string}[]} tickets
 *
 * @typedef {{text: string, value?: unknown, node?: number}} Reading
 * @typedef {{node: number, status: number, values: Reading[] | null}} Visit
 * @typedef {{tick: number, visits: Visit[], omitted: number}} Thought
 */

/**
 * @typedef {object} Extent
 * @property {number} first The ticks that can be shown.
 * @property {number} last
 * @property {Id} era Changes when this is another world of the same name.
 * @property {"stored" | "watched" | "recording"} kept
 * @property {string} brain_key
 *
 * @typedef {object} Moment
 * @property {number} tick
 * @property {number} now
 * @property {Survey} survey
 * @property {Uint32Array} crowd By node id: how often it was ticked.
 * @property {Brain} brain
 * @property {Agent} [agent]
 * @property {Thought} [thought] The agent's latest.
 *
 * @typedef {Extent & Moment} Frame
 */

/**
 * @typedef {{ticket: string, action: string, from: number, to: number, args?: Values}} ActionRun
 * @typedef {{tick: number, kind: "event" | "cancel" | "error", text: string, args?: Values}} Note
 * @typedef {{ticks: number[], visits: number[]}} ThinkGroup Thoughts in a row that went the same way.
 * @typedef {Extent & {from: number, to: number, runs: ActionRun[], notes: Note[], thoughts: ThinkGroup[],
 *   reached: Uint8Array}} TraceRange
 */

/** In the order of their numbers. */
export const STATUSES = ["success", "failure", "running", "error", "interrupted"];
export const RUNNING = STATUSES.indexOf("running");

/** A visit in a ThinkGroup is its node times this, plus its status. */
export const STATUS_ROOM = 8;

/**
 * @param {string} topic
 * @param {Record<string, string | number | null | undefined>} parameters
 */
async function ask(topic, parameters) {
  // Not relative to the page's address, which may hold a password that fetch would refuse.
  const url = new URL(`api/${topic}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== null && value !== undefined) url.searchParams.set(name, String(value));
  }
  const response = await fetch(url).catch(() => {
    throw new Error("The daemon doesn't answer. Trying again…");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/**
 * @param {string} named
 * @returns {Promise<Listing>}
 */
export function fetchWorlds(named) {
  return ask("worlds", { named });
}

/**
 * @param {string} world
 * @param {string | null} agent
 * @param {number | null} tick Null is the latest.
 * @param {Frame | null} earlier Its brain is not sent again.
 * @returns {Promise<Frame>}
 */
export async function fetchFrame(world, agent, tick, earlier) {
  const frame = await ask("frame", { world, agent, tick, brain: earlier?.brain_key });
  const { survey } = frame;
  survey.id = new BigUint64Array(bytesOf(survey.id).buffer);
  for (const key of ["x", "y"]) survey[key] = new Float64Array(bytesOf(survey[key]).buffer);
  for (const key of ["tree", "action", "tag", "running"]) {
    survey[key] = new Uint32Array(bytesOf(survey[key]).buffer);
  }
  frame.crowd = new Uint32Array(bytesOf(frame.crowd).buffer);
  frame.brain ??= earlier?.brain;
  return frame;
}

/**
 * It may end before `to`.
 * @param {string} world
 * @param {string} agent
 * @param {number} from
 * @param {number} to
 * @returns {Promise<TraceRange>}
 */
export async function fetchTraceRange(world, agent, from, to) {
  const range = await ask("range", { world, agent, tick: from, to });
  range.reached = bytesOf(range.reached);
  return range;
}

// Joins the panels to the session.
import { byId, inputById, show } from "./dom.js";
import { Inspector } from "./inspector.js";
import { readLink, writeLink } from "./link.js";
import { declareActions } from "./format.js";
import { WorldMap } from "./map.js";
import { outcomesOf } from "./outline.js";
import { EntityList, search } from "./entity_list.js";
import { Session } from "./session.js";
import { Timeline } from "./timeline.js";
import { TreeView } from "./tree.js";
import { Worlds } from "./worlds.js";

/** @import { Frame } from "./api.js" */

const LISTING_MS = 1000;
/** Browsers refuse to change the address much more often. */
const ADDRESS_MS = 400;
const KEPT = { stored: "stored", watched: "kept while you look", recording: "recorded" };

let isDrawDue = false;

const map = new WorldMap(pickAgent);
const entityList = new EntityList(pickAgent, redraw);
const inspector = new Inspector(pickAgent, redraw);
const tree = new TreeView(selectNode, findLastStatus, redraw);
const timeline = new Timeline(
  (tick) => session.goTo(tick),
  (action) => session.seek((agentHistory) => agentHistory.starts(action), "earlier"),
);
const worlds = new Worlds(openWorld);
const session = new Session(redraw, timeline);

// ---- Choices ----

/** @param {string} world */
function openWorld(world) {
  map.reset();
  tree.follow();
  session.look({ world, agent: null, tick: null, node: null });
}

/** @param {string} agent */
function pickAgent(agent) {
  tree.follow();
  session.look({ agent });
}

/** @param {number} node */
function selectNode(node) {
  session.look({ node: node === session.focus.node ? null : node });
}

/** @param {number} status */
function findLastStatus(status) {
  const brain = session.frame?.brain_key ?? "";
  const node = session.focus.node ?? 0;
  session.seek((agentHistory) => agentHistory.ticksWhen(brain, node, status), "earlier");
}

// ---- Drawing ----

/** @param {Frame} frame */
function drawControls(frame) {
  const scrubber = inputById("scrubber");
  Object.assign(scrubber, { min: frame.first, max: frame.last, value: session.tick });
  if (document.activeElement !== byId("tick")) inputById("tick").value = String(session.tick);
  show(byId("clock"), [`${frame.now.toFixed(2)} s`]);
  show(byId("window"), [`${frame.first} to ${frame.last} ${KEPT[frame.kept]}`]);
  show(byId("play"), [session.isMoving ? "Pause" : "Play"]);
  byId("live").ariaPressed = String(session.focus.tick === null);
  byId("live").hidden = frame.kept === "recording";
  for (const id of ["previous-action", "next-action"]) inputById(id).disabled = !session.agentHistory;
  byId("link").setAttribute("href", writeLink({ ...session.focus, tick: frame.tick }));
  document.body.dataset.tick = String(frame.tick);
}

/** @type {{frame?: Frame, query?: string}} What the map and the list were last drawn from. */
let surveyed = {};

function draw() {
  isDrawDue = false;
  const { frame, agentHistory, focus, problem } = session;
  show(byId("problem"), [problem]);
  byId("problem").hidden = !problem;
  show(byId("world-button"), [focus.world ?? "Worlds"]);
  document.title = focus.world === null ? "Thicket" : `${focus.world} – Thicket`;
  document.body.classList.toggle("stale", !frame);
  if (!frame) return;

  if (frame !== surveyed.frame || entityList.query !== surveyed.query) {
    surveyed = { frame, query: entityList.query };
    declareActions(frame.survey.actions);
    const found = search(frame.survey, entityList.query);
    const chosen = frame.agent ? frame.survey.id.indexOf(BigInt(frame.agent.agent)) : -1;
    map.draw(frame.survey, found, chosen);
    entityList.draw(frame.survey, found, chosen);
  }
  const outcomes = outcomesOf(frame);
  const reached = agentHistory?.reached.get(frame.brain_key);
  const hasOtherVersions = (agentHistory?.reached.size ?? 0) > 1;
  timeline.draw(frame, agentHistory, focus.node, session.tick);
  tree.draw({ frame, outcomes, reached, hasOtherVersions, selected: focus.node });
  inspector.draw(frame, focus.agent, outcomes, (ticket) => agentHistory?.runs.get(ticket));
  drawControls(frame);
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

// ---- Controls ----

/** @type {Record<string, [key: string, act: () => void]>} By the id of a button. */
const commands = {
  "previous-tick": ["ArrowLeft", () => session.goTo(session.tick - 1)],
  "next-tick": ["ArrowRight", () => session.goTo(session.tick + 1)],
  "previous-action": ["Shift+ArrowLeft", () => session.seek((past) => past.starts(), "earlier")],
  "next-action": ["Shift+ArrowRight", () => session.seek((past) => past.starts(), "later")],
  play: [" ", () => session.toggle()],
  live: ["End", () => session.look({ tick: null })],
};

for (const [id, [, act]] of Object.entries(commands)) byId(id).addEventListener("click", act);

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("input:not([type=range]), select");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  const pressed = (event.shiftKey ? "Shift+" : "") + event.key;
  const command = Object.values(commands).find(([key]) => key === pressed);
  if (!command) return;
  event.preventDefault();
  command[1]();
});

byId("scrubber").addEventListener("input", () => session.goTo(inputById("scrubber").valueAsNumber));
byId("tick").addEventListener("change", () => session.goTo(inputById("tick").valueAsNumber));
byId("world-filter").addEventListener("input", listWorlds);

byId("link").addEventListener("click", async () => {
  const link = /** @type {HTMLAnchorElement} */ (byId("link"));
  // Where the clipboard is not to be had, following the link still puts it in the address bar.
  const copying = navigator.clipboard?.writeText(location.origin + location.pathname + link.hash);
  link.textContent =
    (await copying?.then(() => "Copied").catch(() => null)) ?? "In the address bar";
  setTimeout(() => (link.textContent = "Copy link"), 1500);
});

addEventListener("resize", () => {
  surveyed = {};
  redraw();
});

// ---- The address, and the worlds ----

let address = "";

function followAddress() {
  address = location.hash;
  session.look(readLink(address));
}

addEventListener("hashchange", followAddress);
setInterval(() => {
  const wanted = writeLink(session.focus);
  if (location.hash !== address || wanted === address || session.focus.world === null) return;
  history.replaceState(null, "", wanted);
  address = location.hash;
}, ADDRESS_MS);

async function listWorlds() {
  // The session reports a daemon that doesn't answer.
  const listing = await worlds.refresh(session.focus.world).catch(() => null);
  const first = listing?.worlds.at(0);
  if (session.focus.world === null && first) openWorld(first.name);
  byId("welcome").hidden = session.focus.world !== null;
}

followAddress();
for (;;) {
  await listWorlds();
  do await new Promise((resolve) => setTimeout(resolve, LISTING_MS));
  while (document.hidden);
}

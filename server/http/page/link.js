// What is being looked at, as the part of the page's address after "#".

/**
 * @typedef {object} Focus
 * @property {string | null} world
 * @property {string | null} agent
 * @property {number | null} tick Null follows the game.
 * @property {number | null} node
 */

/**
 * @param {string} hash
 * @returns {Focus}
 */
export function readLink(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  const [agent, tick, node] = ["agent", "tick", "node"].map(
    (key) => parts.get(key)?.match(/^\d+$/)?.[0] ?? null,
  );
  return {
    world: parts.get("world"),
    agent,
    tick: tick === null ? null : Number(tick),
    node: node === null ? null : Number(node),
  };
}

/** @param {Focus} focus */
export function writeLink(focus) {
  const parts = Object.entries(focus).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(parts.map(([key, value]) => [key, String(value)]))}`;
}

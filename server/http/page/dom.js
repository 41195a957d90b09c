// Building and updating elements. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * An attribute that starts with "--", or is "background", is a style.
 * @param {string} tag Such as "span.faint".
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ").trim();
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (key.startsWith("--") || key === "background") element.style.setProperty(key, String(value));
    else element.setAttribute(key, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} wanted
 */
function update(old, wanted) {
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  show(old, [...wanted.childNodes]);
}

/**
 * Gives `parent` these children, but keeps the elements that are there, so that a click, the focus
 * and a selection outlast a new frame.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function show(parent, children) {
  const olds = [...parent.childNodes];
  const nodes = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  nodes.forEach((node, index) => {
    const old = olds[index];
    if (!old) parent.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof HTMLElement && old.nodeName === node.nodeName) {
      update(old, /** @type {HTMLElement} */ (node));
    } else old.replaceWith(node);
  });
  for (const old of olds.slice(nodes.length)) old.remove();
}

/**
 * Handles clicks on whatever inside `parent` has the attribute data-KEY.
 * @param {HTMLElement} parent
 * @param {string} key
 * @param {(value: string, event: MouseEvent) => void} handle
 */
export function onPick(parent, key, handle) {
  parent.addEventListener("click", (event) => {
    const picked = /** @type {Element} */ (event.target).closest(`[data-${key}]`);
    if (picked) handle(picked.getAttribute(`data-${key}`) ?? "", event);
  });
}

/**
 * Clears a canvas, and gives a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/**
 * @param {HTMLElement} tip
 * @param {string} text Empty hides it.
 * @param {MouseEvent} event On a canvas that fills the tip's parent.
 */
export function showTip(tip, text, event) {
  tip.hidden = !text;
  tip.textContent = text;
  const room = /** @type {HTMLElement} */ (tip.parentElement).clientWidth - tip.offsetWidth;
  tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, room))}px`;
  tip.style.top = `${Math.max(0, event.offsetY - 30)}px`;
}

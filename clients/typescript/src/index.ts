/** The client of Thicket, a game-AI daemon. docs/client-typescript.md is its manual. */
export { Actions, type Handler, type Order } from "./actions.js";
export { Client, type ClientOptions } from "./client.js";
export { ThicketError } from "./errors.js";
export { Tick } from "./tick.js";
export type * from "./types.js";

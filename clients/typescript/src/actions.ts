/** Runs a game's handler for each command, and collects the results for the next tick. */
import { narrow, pack } from "./codec.js";
import type { Tick } from "./tick.js";
import type { Command, Id, Ids, Log, TickInput, Values } from "./types.js";

/** An action that an agent has started, or an event. */
export interface Order<Args = Values> {
  readonly agent: Id;
  readonly ticket: number | null;
  readonly action: string;
  readonly args: Args;
  /** Aborted when the action is cancelled, or its agent removed. */
  readonly signal: AbortSignal;
  /** Called once `args` are new. */
  onAmend?: () => void;
  /** Does nothing once the order has ended or is cancelled, as does `fail`. */
  succeed(value?: unknown): void;
  fail(reason?: string): void;
}

/** If it returns a promise, the end of that is the end of the action. */
export type Handler<Args = Values> = (order: Order<Args>) => unknown;

interface OrderState {
  open: Map<number | null, OpenOrder>;
  succeeded: { ticket: number; value: unknown }[];
  failed: { ticket: number; reason?: string }[];
}

class OpenOrder implements Order {
  readonly agent: Id;
  readonly ticket: number | null;
  readonly action: string;
  args: Values;
  onAmend?: () => void;
  isCancelled = false;
  readonly #state: OrderState;
  #controller?: AbortController;

  constructor(state: OrderState, command: Command) {
    ({ agent: this.agent, ticket: this.ticket, action: this.action, args: this.args } = command);
    this.#state = state;
    if (this.ticket !== null) state.open.set(this.ticket, this);
  }

  /** Made on first use, because it costs more than the rest of an order. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isCancelled) this.#controller.abort();
    return this.#controller.signal;
  }

  succeed(value?: unknown): void {
    // A value that cannot be sent must fail here, and not every tick.
    if (value !== undefined) pack(value);
    if (this.#close()) this.#state.succeeded.push({ ticket: this.ticket as number, value });
  }

  fail(reason?: string): void {
    if (!this.#close()) return;
    this.#state.failed.push({ ticket: this.ticket as number, reason: reason?.toString() });
  }

  cancel(): void {
    if (!this.#close()) return;
    this.isCancelled = true;
    this.#controller?.abort();
  }

  #close(): boolean {
    return this.#state.open.get(this.ticket) === this && this.#state.open.delete(this.ticket);
  }
}

function idSet(lists: (Id | Ids)[]): Set<Id> {
  return new Set(lists.flatMap((ids) => (typeof ids === "object" ? [...ids] : ids)).map(narrow));
}

/** The handlers and open orders of one world. Pass it to each tick. */
export class Actions {
  readonly #handlers = new Map<string, Handler>();
  readonly #state: OrderState = { open: new Map(), succeeded: [], failed: [] };
  readonly #missing = new Set<string>();

  on<Args = Values>(action: string, handler: Handler<Args>): this {
    this.#handlers.set(action, handler as Handler);
    return this;
  }

  cancelAll(): void {
    for (const order of this.#state.open.values()) order.cancel();
  }

  /** @internal Adds the results to `input`. `undo` is for a tick that failed. */
  prepare(input: TickInput, log: Log) {
    const state = this.#state;
    const { resync } = input;
    const removed = idSet([input.remove ?? []]);
    const kept = input.full ? idSet((input.update ?? []).map((entry) => entry.id)) : undefined;
    const { succeeded, failed } = state;
    const answers = succeeded.map((item) => (item.value === undefined ? item.ticket : item));
    const withResults: TickInput = {
      ...input,
      succeeded: [...(input.succeeded ?? []), ...answers],
      failed: [...(input.failed ?? []), ...failed],
    };
    state.succeeded = [];
    state.failed = [];
    return {
      input: withResults,
      undo: () => {
        state.succeeded = succeeded.concat(state.succeeded);
        state.failed = failed.concat(state.failed);
      },
      runCommands: (tick: Tick) => {
        // The daemon sends no cancel for these.
        for (const order of resync || kept || removed.size ? state.open.values() : []) {
          if (resync || removed.has(order.agent) || kept?.has(order.agent) === false)
            order.cancel();
        }
        this.#runCommands(tick, log);
      },
    };
  }

  #runCommands(tick: Tick, log: Log): void {
    const { open } = this.#state;
    for (const { ticket } of tick.cancel) open.get(ticket)?.cancel();
    for (const command of tick.start) this.#start(new OpenOrder(this.#state, command), log);
    for (const { ticket, args } of tick.amend) {
      const order = open.get(ticket);
      if (!order) continue;
      order.args = args;
      try {
        order.onAmend?.();
      } catch (error) {
        reportHandlerError(order, error, log);
      }
    }
  }

  #start(order: OpenOrder, log: Log): void {
    const handler = this.#handlers.get(order.action);
    if (!handler) {
      const reason = `no handler for ${order.action}`;
      if (!this.#missing.has(order.action)) log(reason);
      this.#missing.add(order.action);
      return order.fail(reason);
    }
    try {
      const work = handler(order);
      if (!(work instanceof Promise)) return;
      work
        .then((value) => order.succeed(value))
        .catch((error) => reportHandlerError(order, error, log));
    } catch (error) {
      reportHandlerError(order, error, log);
    }
  }
}

/** One handler's exception must not stop the other agents' commands. */
function reportHandlerError(order: OpenOrder, error: unknown, log: Log): void {
  if (order.isCancelled && (error as Error | undefined)?.name === "AbortError") return;
  const reason = error instanceof Error ? error.message : String(error);
  log(`the handler of ${order.action} failed for agent ${order.agent}: ${reason}`);
  order.fail(reason);
}

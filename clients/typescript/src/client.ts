/** The daemon's methods. */
import type { Actions } from "./actions.js";
import { refuseInexactIds } from "./codec.js";
import { ThicketError } from "./errors.js";
import { Connection, type ConnectionOptions } from "./connection.js";
import { NumberedTick, requestFor } from "./request.js";
import { problems, Tick } from "./tick.js";
import type {
  ColumnReply,
  Id,
  Log,
  Plan,
  PlanQuery,
  QueryResult,
  RowReply,
  TickInput,
  Values,
} from "./types.js";

export interface ClientOptions extends ConnectionOptions {
  /** Gets a line per rejected value, agent error and outage. By default, standard error does. */
  log?: Log;
}

function oneLine(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

/** One connection. A request is sent when it is made, and its promise may be awaited later. */
export class Client {
  readonly #connection: Connection;
  readonly #log: Log;

  private constructor({ log = (line) => console.warn("thicket:", line), ...rest }: ClientOptions) {
    this.#log = (line) => log(oneLine(line));
    this.#connection = new Connection(rest, this.#log);
  }

  /** Rejects if the first attempt fails. */
  static async connect(options: ClientOptions = {}): Promise<Client> {
    const client = new Client(options);
    await client.#connection.open();
    return client;
  }

  /** The daemon's version, limits and plugins. */
  get hello(): Values {
    return this.#connection.hello ?? {};
  }

  /** Calls `makeRequests`, and writes the requests that it makes many at a time. They have all been
   * written when this returns, so requests after an `await` are no part of the batch. */
  batch<T>(makeRequests: () => T): T {
    return this.#connection.batch(makeRequests);
  }

  /** Why there is no connection at the moment. */
  get outage(): ThicketError | undefined {
    return this.#connection.outage;
  }

  /** Why the client has ended for good. */
  get failure(): ThicketError | undefined {
    return this.#connection.failure;
  }

  /** Unanswered requests fail. */
  close(): void {
    this.#connection.end(new ThicketError("connection", "the client is closed"));
  }

  /** Calls any method of the protocol. */
  call<Result = Values[]>(method: "brain.list" | "world.list", params?: Values): Promise<Result>;
  call<Result = Values & { image: Uint8Array }>(
    method: "world.save",
    params: Values,
  ): Promise<Result>;
  call<Result = Values>(method: string, params?: Values): Promise<Result>;
  async call(method: string, params: Values = {}): Promise<unknown> {
    return this.#connection.send(requestFor(method, params), (result) => result);
  }

  /** A reload may lose the written values of the names in `discard`, and of no others. */
  loadBrain(
    name: string,
    source: string | { file: string; text: string }[],
    options: { discard?: string[]; dry_run?: boolean } = {},
  ): Promise<Values> {
    return this.call("brain.load", { name, source, ...options });
  }

  /** `planning_budget` is the work that the world's agents may spend on plans in one tick. */
  createWorld(
    world: string,
    brain: string,
    seed: Id = 0,
    options: { planning_budget?: number } = {},
  ): Promise<Values> {
    return this.call("world.create", { world, brain, seed, ...options });
  }

  dropWorld(world: string): Promise<Values> {
    return this.call("world.drop", { world });
  }

  inspect(world: string, agent: Id): Promise<Values> {
    return this.call("agent.inspect", { world, agent });
  }

  /** Gives the agent as a row that a tick's `update` can bring into any world. */
  saveAgent(world: string, agent: Id): Promise<Values> {
    return this.call("agent.save", { world, agent });
  }

  /** Evaluates an expression on the world, or as `agent`, and changes nothing. */
  query(world: string, expression: string, agent?: Id): Promise<QueryResult> {
    return this.call("world.query", { world, expression, agent });
  }

  plan(query: PlanQuery): Promise<Plan> {
    return this.call("plan", query);
  }

  /** Ticks a world exactly once. With `actions`, reports its results and runs its handlers. */
  tick(
    world: string,
    input: TickInput & { reply?: "columns" },
    actions?: Actions,
  ): Promise<Tick<ColumnReply>>;
  tick(
    world: string,
    input: TickInput & { reply: "rows" },
    actions?: Actions,
  ): Promise<Tick<RowReply>>;
  tick(world: string, input: TickInput, actions?: Actions): Promise<Tick>;
  async tick(world: string, input: TickInput, actions?: Actions): Promise<Tick> {
    for (const entry of Array.isArray(input.update) ? input.update : []) refuseInexactIds(entry.id);
    refuseInexactIds(input.remove);
    const prepared = actions?.prepare(input, this.#log);
    const params = { ...(prepared?.input ?? input), world, reply: input.reply ?? "columns" };
    try {
      return await this.#connection.send(new NumberedTick(params), (result) => {
        const tick = new Tick(result as RowReply | ColumnReply);
        for (const line of problems(tick.raw)) this.#log(`world "${world}": ${line}`);
        prepared?.runCommands(tick);
        return tick;
      });
    } catch (error) {
      prepared?.undo();
      throw error;
    }
  }
}

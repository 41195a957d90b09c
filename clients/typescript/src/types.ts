/** The shapes of docs/protocol.md. */

/** In replies it is a number up to 2^53 - 1, and a bigint beyond. Requests take either. */
export type Id = number | bigint;
export type Values = Record<string, unknown>;
export type Unsigned = Uint8Array | Uint32Array | BigUint64Array;
export type Ids = readonly Id[] | Unsigned | Int32Array | BigInt64Array | Float64Array;
export type Log = (line: string) => void;

/** A row, or with several ids a set of columns. */
export interface Update extends Values {
  id: Id | Ids;
}

export type Signal = { signal: string; args?: Values } & (
  { to: Id | Ids } | { at: Id | readonly number[]; radius: number }
);

export interface Claim {
  entity: Id;
  held?: boolean;
  amount?: number;
  of?: string | number;
}

export interface TickInput {
  dt: number;
  update?: readonly Update[];
  remove?: Ids;
  succeeded?: Ids | readonly (Id | { ticket: number; value?: unknown })[];
  failed?: Ids | readonly (Id | { ticket: number; reason?: string })[];
  globals?: Values;
  signals?: readonly Signal[];
  claims?: readonly Claim[];
  full?: boolean;
  resync?: boolean;
  /** With `resync`: the highest ticket that the game has seen, if that was not through this client. */
  last_ticket?: number;
  /** The form on the wire; "columns" by default. */
  reply?: "columns" | "rows";
}

export interface Cancel {
  agent: Id;
  ticket: number;
}

/** An action to start or amend, or an event, whose ticket is null. */
export interface Command {
  agent: Id;
  ticket: number | null;
  action: string;
  args: Values;
}

export interface CancelColumns {
  agent: Unsigned;
  ticket: Unsigned;
}

export interface CommandColumns extends CancelColumns {
  action: Unsigned;
  args: unknown[];
}

export interface TickReport {
  seq: number;
  claims?: (Claim & { agent: Id; held: boolean })[];
  errors?: { agent: Id; file: string | null; line: number; message: string }[];
  rejected?: { id: unknown; field: string | null; message: string }[];
  errors_omitted?: number;
  rejected_omitted?: number;
}

export interface RowReply extends TickReport {
  cancel: Cancel[];
  start: Command[];
  amend?: Command[];
}

export interface ColumnReply extends TickReport {
  cancel: CancelColumns;
  start: CommandColumns;
  amend?: CommandColumns;
  actions: [name: string, ...parameters: string[]][];
}

export interface QueryResult {
  type: string;
  /** Absent if the expression has no value. */
  value?: unknown;
}

export type PlanQuery = { goal: string; search?: "optimal" | "fast"; budget?: number } & (
  { brain: string; state?: Values; entities?: readonly Update[] } | { world: string; agent: Id }
);

export interface Step {
  action: string;
  args: Values;
  cost: number;
  steps?: Step[];
}

export interface Plan {
  status: "found" | "none" | "budget";
  steps: Step[];
  cost: number | null;
  optimal: boolean;
  reason?: string;
  missing?: string[];
  more_may_help?: boolean;
  work: number;
  expanded: number;
}

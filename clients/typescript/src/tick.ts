/** A tick's reply, in either form. */
import { narrow } from "./codec.js";
import { setKey } from "./keys.js";
import type { Cancel, ColumnReply, Command, RowReply, TickReport, Values } from "./types.js";

function cancels({ cancel }: RowReply | ColumnReply): Cancel[] {
  if (Array.isArray(cancel)) return cancel;
  const rows: Cancel[] = [];
  for (let i = 0; i < cancel.agent.length; i++) {
    rows.push({ agent: narrow(cancel.agent[i]), ticket: Number(cancel.ticket[i]) });
  }
  return rows;
}

function commands(raw: RowReply | ColumnReply, name: "start" | "amend"): Command[] {
  const part = raw[name] ?? [];
  if (Array.isArray(part)) return part;
  const rows: Command[] = [];
  let used = 0;
  for (let i = 0; i < part.agent.length; i++) {
    const names = (raw as ColumnReply).actions[Number(part.action[i])];
    const args: Values = {};
    for (let k = 1; k < names.length; k++) setKey(args, names[k], part.args[used++]);
    const ticket = Number(part.ticket[i]) || null;
    rows.push({ agent: narrow(part.agent[i]), ticket, action: names[0], args });
  }
  return rows;
}

/** What the game must do: `cancel`, `start` and then `amend`. Those are built on first use. */
export class Tick<Raw extends RowReply | ColumnReply = RowReply | ColumnReply> {
  readonly seq: number;
  readonly claims: NonNullable<TickReport["claims"]>;
  readonly errors: NonNullable<TickReport["errors"]>;
  readonly rejected: NonNullable<TickReport["rejected"]>;
  #cancel?: Cancel[];
  #start?: Command[];
  #amend?: Command[];

  /** `raw` is the reply as it came, which has the columns. */
  constructor(readonly raw: Raw) {
    this.seq = raw.seq;
    this.claims = raw.claims ?? [];
    this.errors = raw.errors ?? [];
    this.rejected = raw.rejected ?? [];
  }

  get cancel(): Cancel[] {
    return (this.#cancel ??= cancels(this.raw));
  }

  get start(): Command[] {
    return (this.#start ??= commands(this.raw, "start"));
  }

  get amend(): Command[] {
    return (this.#amend ??= commands(this.raw, "amend"));
  }
}

/** The highest ticket that a reply starts, or 0. Tickets rise in a reply; events have none. */
export function highestTicket({ start }: RowReply | ColumnReply): number {
  const isRows = Array.isArray(start);
  for (let i = (isRows ? start : start.ticket).length - 1; i >= 0; i--) {
    const ticket = isRows ? start[i].ticket : start.ticket[i];
    if (ticket) return Number(ticket);
  }
  return 0;
}

/** A line for each rejected value and agent error. */
export function* problems(reply: TickReport): Generator<string> {
  for (const { id, field, message } of reply.rejected ?? []) {
    const whose = (id ?? null) === null ? "" : ` of entity ${id}`;
    yield `rejected ${field ? `"${field}"` : "a row"}${whose}: ${message}`;
  }
  if (reply.rejected_omitted) yield `rejected values not listed: ${reply.rejected_omitted}`;
  for (const { agent, file, line, message } of reply.errors ?? []) {
    yield `agent ${agent} at ${file ? `${file}:` : "line "}${line}: ${message}`;
  }
  if (reply.errors_omitted) yield `agent errors not listed: ${reply.errors_omitted}`;
}

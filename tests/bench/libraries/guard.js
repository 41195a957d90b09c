// Plays guard through the TypeScript client, for libraries.c. Only the client is timed.
import { Client } from "thicket-client";

const script = JSON.parse(process.env.SCRIPT);
const names = Object.keys(script.actions);
const durations = Object.values(script.actions);
const mode = process.argv[2];

const tickets = new Float64Array(script.agents);
const due = new Int32Array(script.agents).fill(-1);
const totals = { ns: 0, starts: 0, cancels: 0, checksum: 0 };

function mix(x) {
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return (x ^ (x >>> 16)) >>> 0;
}

function input(t) {
  const update = script.fields.map(([name, period, range], k) => {
    const step = t ? period : 1;
    const first = (step - (t % step)) % step;
    const id = new Uint32Array(Math.ceil((script.agents - first) / step));
    for (let i = 0; i < id.length; i++) id[i] = first + i * step;
    const values = id.map((i) => mix(mix(i * 8 + k) + Math.floor((t + i) / period)) % range);
    return { id, [name]: values };
  });
  if (t === 0) update[0].tree = "guard";
  const succeeded = tickets.filter((_, i) => due[i] === t);
  return { dt: 0.05, update, succeeded, reply: mode === "rows" ? "rows" : "columns" };
}

function cancel(agent) {
  due[agent] = -1;
  totals.cancels++;
}

function start(t, agent, ticket, number) {
  due[agent] = t + durations[number];
  tickets[agent] = ticket;
  totals.checksum = (totals.checksum + mix(agent * 31 + t * 7919 + number)) >>> 0;
  totals.starts++;
}

const client = await Client.connect({ address: process.env.THICKET_ADDRESS });
for (let t = 0; t < script.ticks; t++) {
  const changes = input(t);
  const before = process.cpuUsage();
  const tick = await client.tick("w", changes);
  const { cancel: cancels, start: starts } = mode === "columns" ? tick.raw : tick;
  const { user, system } = process.cpuUsage(before);
  totals.ns += (user + system) * 1000;
  if (mode === "columns") {
    const numbers = tick.raw.actions.map(([name]) => names.indexOf(name));
    cancels.agent.forEach(cancel);
    starts.agent.forEach((agent, i) =>
      start(t, agent, starts.ticket[i], numbers[starts.action[i]]),
    );
  } else {
    for (const { agent } of cancels) cancel(agent);
    for (const { agent, ticket, action } of starts) start(t, agent, ticket, names.indexOf(action));
  }
}
client.close();
console.log(Object.values(totals).join(" "));

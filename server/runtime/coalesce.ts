// Gathers increments and set additions in this process, and sends their totals once an interval.
// They are also sent when the client is closed and when the process is asked to stop. A crash loses one interval.
import { type AddClient, addToSet } from './clients/ioredis';
import { beforeClosing } from './shared/closing';

const INTERVAL_MS = 1000;
/** With this many different writes waiting, they are sent early. */
const MAX_WAITING = 1000;

interface Write {
  amount: number;
  members: Set<unknown>;
  send: (write: Write) => Promise<unknown>;
  sent: Promise<unknown>;
  settle: (outcome: Promise<unknown>) => void;
}

type Amount = number | string;

const waiting = new Map<object, Map<string, Write>>();
const known = new WeakSet<object>();
let count = 0;
let timer: ReturnType<typeof setInterval> | undefined;

// These four resolve once the write is sent, which is up to an interval later: do not await them on a request.

export function queueIncrement(
  client: { incrby(key: string, amount: number): Promise<unknown> },
  key: string,
  amount: Amount = 1,
): Promise<unknown> {
  return oncePerInterval(client, ['incr', key, isWhole(amount)], amount, [], (write) => client.incrby(key, write.amount));
}

export function queueFieldIncrement(
  client: { hincrby(key: string, field: string, amount: number): Promise<unknown> },
  key: string,
  field: string,
  amount: Amount,
): Promise<unknown> {
  const id = ['hincr', key, field, isWhole(amount)];
  return oncePerInterval(client, id, amount, [], (write) => client.hincrby(key, field, write.amount));
}

export function queueScoreIncrement(
  client: { zincrby(key: string, amount: number, member: unknown): Promise<unknown> },
  key: string,
  amount: Amount,
  member: unknown,
): Promise<unknown> {
  const id = ['zincr', key, member, Number.isFinite(Number(amount))];
  return oncePerInterval(client, id, amount, [], (write) => client.zincrby(key, write.amount, member));
}

export function queueMembers(client: AddClient, key: string, ...members: unknown[]): Promise<unknown> {
  return oncePerInterval(client, ['sadd', key], 0, members.flat(), (write) => addToSet(client, key, Array.from(write.members)));
}

/** Sends all that is waiting. A failed write is not tried again, as it may have been counted. */
export async function flushWrites(): Promise<void> {
  const writes = Array.from(waiting.values()).flatMap((ofClient) => Array.from(ofClient.values()));
  waiting.clear();
  count = 0;
  for (const write of writes) write.settle(new Promise((resolve) => resolve(write.send(write))));
  await Promise.allSettled(writes.map((write) => write.sent));
}

/** An amount that Redis would reject is kept apart, so that it cannot spoil the sum of the others. */
function isWhole(amount: Amount): boolean {
  return Number.isSafeInteger(Number(amount));
}

function oncePerInterval(client: object, id: unknown[], amount: Amount, members: unknown[], send: Write['send']): Promise<unknown> {
  watch(client);
  const writes = waiting.get(client) ?? new Map<string, Write>();
  const name = JSON.stringify(id);
  const write = writes.get(name) ?? newWrite(send);
  waiting.set(client, writes.set(name, write));
  write.amount += Number(amount);
  count -= write.members.size;
  for (const member of members) write.members.add(member);
  count += write.members.size;
  if (count >= MAX_WAITING) void flushWrites();
  return write.sent;
}

function newWrite(send: Write['send']): Write {
  count++;
  let settle: Write['settle'] = () => undefined;
  const sent = new Promise((resolve) => (settle = resolve));
  sent.catch((error: unknown) => console.error('A gathered Redis write failed:', error));
  return { amount: 0, members: new Set(), send, sent, settle };
}

function watch(client: object): void {
  if (known.has(client)) return;
  known.add(client);
  beforeClosing(client, flushWrites);
  if (timer) return;
  timer = setInterval(flushWrites, INTERVAL_MS);
  timer.unref();
  process.on('beforeExit', flushWrites).on('exit', flushWrites);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.prependOnceListener(signal, async () => {
      // A listener turns off the signal's default effect. If there is no other, end the process as it would have.
      const alone = process.listenerCount(signal) === 0;
      await Promise.race([flushWrites(), new Promise((resolve) => setTimeout(resolve, INTERVAL_MS).unref())]);
      if (alone) process.kill(process.pid, signal);
    });
  }
}

// When a read must see the latest write.
import { ts } from 'ts-morph';
import type { Call } from '../../model/call';
import type { KeyEntry } from '../../model/key-map';
import { cite } from '../../model/location';
import { functionOf } from '../editing/scope';
import type { Site } from '../editing/site';
import { find, nodeAt } from '../editing/source';
import { refuse } from '../fix';
import { callsOf, changesOf, guardsAccess, isLock } from './facts';

/** Refuses where a stale reply would do harm. */
export function requireStaleIsSafe(site: Site, entry: KeyEntry): void {
  const name = `\`${entry.pattern.glob}\``;
  if (isLock(entry)) refuse(`${name} looks like a lock, and a stale reply would let two holders in.`);
  if (guardsAccess(entry)) refuse(`${name} looks like a session or a revocation, and a stale reply would keep access open.`);

  const scope = functionOf(site.node);
  const isNear = ({ at }: Call): boolean => at.file === site.call.at.file && functionOf(nodeAt(site.source, at.start)) === scope;
  const isWatch = ({ command }: Call): boolean => command === 'WATCH';
  const watch =
    callsOf(entry).find(isWatch) ?? site.draft.analysis.keyMap.callsIn(site.call.at.file).filter(isWatch).find(isNear);
  if (watch) refuse(`The WATCH at ${cite(watch.at)} protects only reads that reach the server.`);

  const callers = site.draft.analysis.keyMap.calls.filter((call) => call.role === 'caller' && sharesKey(call, entry));
  const isInside = ({ at }: Call): boolean => at.file === site.call.at.file && at.start > site.node.end && at.end <= scope.end;
  const write = [...changesOf(entry), ...callers.filter(isChange)].filter(isInside).find((call) => !isHarmless(site, call));
  if (write)
    refuse(`This function goes on to write ${name} at ${cite(write.at)}, and a stale reply could undo another process's update.`);

  for (const read of callers.filter(
    ({ command, via }) => command === site.call.command && (!via || via.start === site.call.at.start),
  )) {
    const later = [...changesOf(entry), ...callers.filter(isChange)].find((call) => follows(call, read));
    if (later)
      refuse(
        `The code at ${cite(read.at)} reads ${name} through this function and then writes it, so it needs the latest value.`,
      );
  }
}

function sharesKey(call: Call, entry: KeyEntry): boolean {
  return call.keys.some(({ pattern }) => pattern.glob === entry.pattern.glob);
}

function isChange(call: Call): boolean {
  return call.keys.some(({ access }) => access !== 'read' && access !== 'walk');
}

function follows(call: Call, earlier: Call): boolean {
  return call.at.file === earlier.at.file && call.within?.start === earlier.within?.start && call.at.start > earlier.at.start;
}

/** Renewing an expiry, or refilling a cache entry after the function has returned on a hit. */
function isHarmless(site: Site, write: Call): boolean {
  if (write.keys.every(({ access }) => access === 'expire')) return true;
  const expires =
    ['SETEX', 'PSETEX'].includes(write.command) || (write.command === 'SET' && write.words.some((word) => /^[EP]X$/.test(word)));
  const declaration = ts.findAncestor(site.node, (node) => (ts.isStatement(node) ? 'quit' : ts.isVariableDeclaration(node)));
  const reply = (declaration as ts.VariableDeclaration | undefined)?.name.getText();
  if (!expires || !reply) return false;
  const mentions = find(
    functionOf(site.node),
    (node) => ts.isIdentifier(node) && node.text === reply && node.pos > site.node.end,
  );
  const hit = mentions[0] && ts.findAncestor(mentions[0], ts.isIfStatement);
  if (!hit || hit.end > write.at.start || mentions.some(({ end }) => end > hit.end)) return false;
  const isPresenceTest = /^[\w$]+( !==? (null|undefined))?$/.test(hit.expression.getText());
  const returns = find(hit.thenStatement, ts.isReturnStatement).length > 0;
  return isPresenceTest && returns && mentions.some(({ pos }) => pos >= hit.thenStatement.pos);
}

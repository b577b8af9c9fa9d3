// Work that repeats, and how often.
import { cronPeriodMs } from '../../knowledge/frameworks';
import { isPeriodName } from '../../knowledge/names';
import { type Runner } from '../../model/witness';
import type { Evaluator } from '../evaluate/evaluator';
import type { CallSite, Expr, ObjectLiteral, Span } from '../summary/types';
import type { Entry } from './entry';

/** A timer slower than this runs a job; a faster one polls. */
const SHORT_TIMER_MS = 60_000;

export function cronIn(expr: Expr): number | undefined {
  if (expr.kind === 'member') return cronPeriodMs(expr.name);
  return expr.kind === 'literal' ? cronPeriodMs(String(expr.value)) : undefined;
}

/** Other numbers among a timer's options, as in `{ hour: 1 }`, are no milliseconds. */
function periodOptions({ properties }: ObjectLiteral): Expr[] {
  return [...properties].flatMap(([name, value]) => (isPeriodName(name) ? value : []));
}

/** Work that repeats after the wait that `pause` is given. */
export function timer(
  ev: Evaluator,
  at: Span,
  pause: CallSite,
  unknownAs: Runner = 'schedule',
): Entry {
  const periods = pause.args
    .flatMap((argument) => (argument.kind === 'object' ? periodOptions(argument) : argument))
    .filter(({ kind }) => kind !== 'function')
    .flatMap(
      (argument) =>
        cronIn(argument) ??
        ev.evaluate(argument, undefined).flatMap((atom) => {
          if (atom.kind !== 'constant') return [];
          return typeof atom.value === 'number'
            ? atom.value
            : (cronPeriodMs(String(atom.value)) ?? []);
        }),
    );
  if (periods.length === 0) return { runner: unknownAs, at };
  const periodMs = Math.max(...periods);
  return { runner: periodMs <= SHORT_TIMER_MS ? 'timer' : 'schedule', at, periodMs };
}

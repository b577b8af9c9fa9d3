// Shows the evaluator's values to the knowledge of libraries.
import { libraryOfPackage } from '../../knowledge/libraries';
import type { Arguments, Given, Made } from '../../knowledge/libraries/library';
import { isSettingsName } from '../../knowledge/names';
import { locate } from '../../model/location';
import { patternsOf } from '../calls/patterns';
import { invoke } from '../evaluate/calling';
import type { Evaluator } from '../evaluate/evaluator';
import { elementOf } from '../evaluate/lists';
import { baseOf } from '../evaluate/instances';
import { memberOf } from '../evaluate/members';
import {
  each,
  isNullish,
  isString,
  onlyConstant,
  union,
  unknown,
  UNKNOWN_VALUE,
} from '../evaluate/values';
import type { Argument, Atom, External, Value } from '../evaluate/values';
import { pathOf } from '../summary/names';

const MAX_SPREADS = 8;
/** Options from a file of settings, which may hold anything. */
const LOADED = unknown('', { origin: 'setting' });

export class GivenValue implements Given {
  private known?: Value;

  constructor(
    private readonly ev: Evaluator,
    readonly argument: Argument | undefined,
    /** It is an option of an object that cannot be read. */
    private readonly isUnseen = false,
  ) {}

  get value(): Value {
    return (this.known ??= this.ev.argument(this.argument));
  }

  get state(): Given['state'] {
    return this.isUnseen ? 'unknown' : this.value.every(isNullish) ? 'absent' : 'set';
  }

  get constant(): Given['constant'] {
    return onlyConstant(this.value);
  }

  get isText(): boolean {
    return this.value.some(isString);
  }

  get isSpeltOut(): boolean {
    const given = this.argument && 'expr' in this.argument ? this.argument.expr : undefined;
    const expr = given?.kind === 'cast' ? given.value : given;
    return expr?.kind === 'object' && expr.spreads.length === 0;
  }

  get isSetting(): boolean {
    return this.value.some((atom) => atom.kind === 'unknown' && atom.origin === 'setting');
  }

  get name(): string {
    return this.value.find((atom) => atom.kind === 'unknown')?.name ?? '';
  }

  get glob(): string {
    const patterns = patternsOf(this.value);
    return patterns.length === 1 ? patterns[0].glob : '*';
  }

  option(name: string): GivenValue {
    const found = this.value.flatMap((atom) => this.optionsIn(atom, name, 0));
    const written = found.filter(({ state }) => state === 'set');
    const chosen = written.length > 0 ? written : found.filter(({ state }) => state === 'unknown');
    return this.of(union(chosen.map(({ value }) => value)), written.length < chosen.length);
  }

  each(): GivenValue[] {
    const atoms = each(this.value, (atom) => (atom.kind === 'list' ? elementOf([atom]) : [atom]));
    return atoms.map((atom) => this.of([atom], this.isUnseen));
  }

  result(): GivenValue {
    const closures = this.value.filter((atom) => atom.kind === 'closure');
    return closures.length > 0
      ? this.of(
          union(
            closures.map((closure) =>
              invoke(this.ev, closure, [{ value: UNKNOWN_VALUE }, { value: UNKNOWN_VALUE }]),
            ),
          ),
        )
      : this.of(UNKNOWN_VALUE, true);
  }

  calls(method: string): boolean {
    return this.value.some(
      (atom) =>
        atom.kind === 'closure' &&
        atom.node.module.calls
          .get(method)
          ?.some(({ start }) => atom.node.start <= start && start < atom.node.end),
    );
  }

  made(): Made[] {
    const all = this.value.flatMap((atom) => this.externalsIn(atom));
    // A field has both a type and a value.
    const built = all.filter((external) => external.built);
    return (built.length > 0 ? built : all).map((external) => madeFrom(this.ev, external));
  }

  private externalsIn(atom: Atom, depth = 0): External[] {
    if (atom.kind === 'external') return libraryOfPackage(atom.package) ? [atom] : [];
    const inner =
      atom.kind === 'instance' ? baseOf(this.ev, atom) : atom.kind === 'unknown' && atom.declared;
    return inner && depth < MAX_SPREADS
      ? inner.flatMap((other) => this.externalsIn(other, depth + 1))
      : [];
  }

  /** Unlike `memberOf`, this tells an option that is left out from one that cannot be seen. */
  private optionsIn(atom: Atom, name: string, depth: number): GivenValue[] {
    const { ev } = this;
    if (atom.kind === 'constant' || atom.kind === 'text') return [];
    if (atom.kind !== 'object' || atom.node.typeName !== undefined || depth > MAX_SPREADS)
      return [this.of(atom.kind === 'unknown' ? memberOf(ev, [atom], name) : UNKNOWN_VALUE, true)];
    const { properties, spreads, module } = atom.node;
    const isAssigned = module.writes.has(name);
    const own = properties.has(name) || isAssigned ? [this.of(memberOf(ev, [atom], name))] : [];
    const spread = spreads.flatMap((expr) => {
      const value = ev.evaluate(expr, atom.frame);
      const isLoaded = pathOf(expr).split('.').some(isSettingsName);
      return each(value, (one) => (isLoaded && one.kind !== 'object' ? LOADED : [one]));
    });
    return [...own, ...spread.flatMap((other) => this.optionsIn(other, name, depth + 1))];
  }

  private of(value: Value, isUnseen = false): GivenValue {
    return new GivenValue(this.ev, { value }, isUnseen);
  }
}

/** With no list, every argument is unknown. */
export function givenArguments(ev: Evaluator, args: Argument[] | undefined): Arguments {
  const spread = args?.findIndex((given) => 'expr' in given && given.expr.kind === 'spread') ?? -1;
  return {
    count: args?.length ?? 0,
    at: (index) =>
      !args || (spread >= 0 && index >= args.length)
        ? new GivenValue(ev, { value: UNKNOWN_VALUE }, true)
        : new GivenValue(ev, args[index]),
  };
}

function madeFrom(ev: Evaluator, { package: name, path, built }: External): Made {
  return {
    package: name,
    name: path.replace(/^default\.?/, ''),
    at: built && locate(built.site),
    args: givenArguments(ev, built?.args),
  };
}

import { ts } from 'ts-morph';
import { isUrlName } from '../../knowledge/names';
import { addsTo, mayDoTo } from '../../keymap/queues';
import type { Call } from '../../model/call';
import type { Queue } from '../../model/library';
import { cite } from '../../model/location';
import type { Draft } from '../editing/draft';
import { packageOf } from '../editing/modules';
import { filesWith } from '../editing/references';
import { nameFrom } from '../editing/reuse';
import { functionOf, variablesIn } from '../editing/scope';
import { addProperties } from '../editing/properties';
import { find, nodeAt, sourceOf, unwrapped } from '../editing/source';
import { isLive, refuse, type Fix } from '../fix';

const DEFAULTS = 'defaultJobOptions';
/** Enough to look into what happened lately, and to await a job's result. */
const LIMITS = [
  { option: 'removeOnComplete', ending: 'completed', count: 1000, days: 7 },
  { option: 'removeOnFail', ending: 'failed', count: 5000, days: 30 },
] as const;

export const setRetention: Fix<Call> = {
  id: 'set-retention',
  grade: 'trade-off',
  applies: (facts) => facts.finding.rule === 'unbounded-retention' && isLive(facts),
  subjects: ({ keyMap }, file) =>
    keyMap
      .callsIn(file)
      .filter(
        ({ role, client: { library } }) =>
          role === 'owner' && library?.does === 'opens' && library.queues,
      ),
  takesAlong: () => true,
  // The next job to finish would remove a whole backlog in one script, which blocks Redis.
  title: () =>
    'Keep only the latest finished jobs (older ones are deleted; clean() a big backlog first)',
  rewrite(call, draft) {
    const limits = missingLimits(call, draft);
    const source = draft.source(call.at.file);
    const node = openingAt(source, call);
    if (!node?.arguments?.length || node.arguments.some(ts.isSpreadElement))
      refuse("The queue's options are not written where it is set up.");
    if (call.client.library!.package.startsWith('@nestjs/'))
      for (const options of node.arguments) extend({ call, draft, limits }, registered(options));
    else extendArguments({ call, draft, limits }, node.arguments);
  },
  example: {
    code: () => `// In the queue's options:
const defaultJobOptions = { ${LIMITS.map(({ option, count }) => `${option}: ${count}`).join(', ')} };`,
  },
};

/** `new Queue(...)`, or the `super(...)` of a class that extends it. */
function openingAt(
  source: ts.SourceFile,
  { at }: Call,
): ts.CallExpression | ts.NewExpression | undefined {
  const start = nodeAt(source, at.start);
  const heritage = ts.findAncestor(start, ts.isHeritageClause);
  if (heritage) {
    const [only, other] = find(heritage.parent, ts.isCallExpression).filter(
      ({ expression }) => expression.kind === ts.SyntaxKind.SuperKeyword,
    );
    return other ? undefined : only;
  }
  const node = ts.findAncestor(start, ts.isCallOrNewExpression);
  return node?.end === at.end ? node : undefined;
}

interface Change {
  call: Call;
  draft: Draft;
  /** As properties of an object. */
  limits: string[];
}

/** A default would override a worker's limit, so none is given where a worker may have one. */
function missingLimits(call: Call, draft: Draft): string[] {
  const { keyMap } = draft.analysis;
  const queues = call.client.library!.queues!;
  const uses = queues.flatMap((queue) => [{ call, queue }, ...addsTo(queue, keyMap)]);
  const keeper = uses.find(({ queue }) => queue.completed === 'kept');
  if (keeper)
    refuse(`\`removeOnComplete\` is false at ${cite(keeper.call.at)}. Give it a limit there.`);
  const workers = queues.flatMap((queue) => mayDoTo(queue, 'works', keyMap));
  const all = [...queues, ...workers.map(({ queue }) => queue)];
  const missing = LIMITS.filter(({ ending }) => all.every((queue) => queue[ending] === 'unset'));
  const isEnough =
    missing[0]?.ending === 'completed' || queues.every(({ completed }) => completed !== 'unset');
  if (missing.length === 0 || !isEnough)
    refuse('A limit may already be set, for a worker or for another queue that is made here.');
  const adds = uses.filter((use) => use.call !== call);
  const needed = missing.filter(({ ending }) =>
    adds.some(({ queue }) => queue[ending] !== 'limited'),
  );
  return (needed.length > 0 ? needed : missing).map((limit) => {
    const value =
      limitElsewhere(draft, queues, limit) ??
      namedLimit(draft, call, limit.option) ??
      (keepsByAge(draft, call) ? `{ age: ${limit.days} * 24 * 60 * 60 }` : limit.count);
    return `${limit.option}: ${value}`;
  });
}

/**
 * Where the package looks jobs up by id, a burst must not push out one that is still asked for.
 * An age needs BullMQ 2, or Bull 4.10 for its typings.
 */
function keepsByAge({ analysis, options }: Draft, { at, client }: Call): boolean {
  const home = packageOf(analysis, at.file);
  const [name, least] = client.library!.package.includes('bullmq')
    ? ['bullmq', 2000]
    : ['bull', 4010];
  const [, major, minor] = /(\d+)\.(\d+)/.exec(home?.manifest.dependencies?.[name] ?? '') ?? [];
  if (options.isTrial || !(1000 * Number(major) + Number(minor) >= least)) return false;
  return ['.getJob(', 'Job.fromId(']
    .flatMap((lookUp) => filesWith(analysis, lookUp))
    .some(
      (file) =>
        analysis.roleOf(file) === 'application' &&
        packageOf(analysis, file)?.folder === home!.folder,
    );
}

/** A limit trims the whole queue, so one that another producer has chosen must be kept to. */
function limitElsewhere(
  draft: Draft,
  queues: Queue[],
  { option, ending }: (typeof LIMITS)[number],
): string | undefined {
  const other = queues
    .flatMap((own) =>
      mayDoTo(own, 'opens', draft.analysis.keyMap).filter(({ queue }) => queue.name === own.name),
    )
    .find(({ queue }) => !queue.name.includes('*') && queue[ending] === 'limited');
  if (!other) return undefined;
  const { file, start } = other.queue.openedAt ?? other.call.at;
  const opening = ts.findAncestor(nodeAt(draft.source(file), start), ts.isCallOrNewExpression);
  const value = (opening ? find(opening, ts.isPropertyAssignment) : []).find(
    ({ name }) => name.getText() === option,
  )?.initializer;
  if (!value || variablesIn(value).length > 0)
    refuse(
      `The same queue has its own \`${option}\` at ${cite(other.call.at)}. Share that setting.`,
    );
  return ts.isObjectLiteralExpression(value)
    ? `{ ${value.properties.map((property) => property.getText()).join(', ')} }`
    : value.getText();
}

/** A constant that the package gives that option elsewhere is its policy. */
function namedLimit(draft: Draft, { at }: Call, option: string): string | undefined {
  const { analysis } = draft;
  const place = nodeAt(draft.source(at.file), at.start);
  const pattern = new RegExp(`\\b${option}: (?=[A-Z][A-Z\\d_]+\\s*[,}\\n])`);
  for (const file of draft.options.isTrial ? [] : filesWith(analysis, option)) {
    const match = pattern.exec(analysis.text(file)!);
    const value = match && nodeAt(sourceOf(analysis, file), match.index + match[0].length);
    const name = value && ts.isIdentifier(value) && nameFrom(draft, place, value);
    if (name) return name;
  }
  return undefined;
}

function extendArguments(change: Change, args: readonly ts.Expression[]): void {
  const { call, draft, limits } = change;
  const last = unwrapped(args.at(-1)!);
  const isBull = call.client.library!.package === 'bull';
  const mayBeUrl = isBull && args.length === 2 && !ts.isObjectLiteralExpression(last);
  const isUrl =
    ts.isStringLiteralLike(last) || ts.isTemplateExpression(last) || isUrlName(last.getText());
  if (mayBeUrl && !isUrl) refuse(`\`${last.getText()}\` may be a URL or options.`);
  if (args.length > 1 && !mayBeUrl) return extend(change, args.at(-1)!);
  // BullMQ's options must have a connection. An empty one is its default.
  const options = [...(isBull ? [] : ['connection: {}']), `${DEFAULTS}: { ${limits.join(', ')} }`];
  draft.insert(last.getSourceFile(), args.at(-1)!.end, `, { ${options.join(', ')} }`);
}

/** The options that NestJS is given for one queue: as they are, or from a factory written there. */
function registered(argument: ts.Expression): ts.Expression {
  const options = unwrapped(argument);
  const provider = ts.isObjectLiteralExpression(options)
    ? options.properties.find(({ name }) => /^use[A-Z]/.test(name?.getText() ?? ''))
    : undefined;
  const made = provider ? resultOf(provider) : options;
  return made && ts.isObjectLiteralExpression(made)
    ? made
    : refuse("The queue's options are not written where it is registered.");
}

function resultOf(provider: ts.ObjectLiteralElement): ts.Expression | undefined {
  const factory = ts.isPropertyAssignment(provider) ? provider.initializer : provider;
  if (ts.isArrowFunction(factory) && !ts.isBlock(factory.body)) return unwrapped(factory.body);
  const [only, other] = find(factory, ts.isReturnStatement);
  return only?.expression && !other && functionOf(only) === factory
    ? unwrapped(only.expression)
    : undefined;
}

function extend({ call, draft, limits }: Change, argument: ts.Expression): void {
  const options = unwrapped(argument);
  const properties = ts.isObjectLiteralExpression(options) ? options.properties : [];
  const at = properties.findIndex(({ name }) => name?.getText().replace(/['"]/g, '') === DEFAULTS);
  const own = properties.slice(at).some(ts.isSpreadAssignment) ? undefined : properties[at];
  if (own && ts.isPropertyAssignment(own)) return addProperties(draft, own.initializer, limits);
  if (own) return draft.replace(own, `${DEFAULTS}: { ...${DEFAULTS}, ${limits.join(', ')} }`);
  if (call.client.library!.queues!.some(({ hasDefaults }) => hasDefaults))
    refuse(
      `The queue may get \`${DEFAULTS}\` from elsewhere, and new ones here would replace them.`,
    );
  addProperties(draft, argument, [`${DEFAULTS}: { ${limits.join(', ')} }`]);
}

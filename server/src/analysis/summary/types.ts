// The small language that a file is reduced to. Types are written in it too: an interface is an
// object, a union a choice.
import type { Covered } from '../../model/suppression';
import type { Script } from '../lua/script';

export interface Span {
  module: Summary;
  start: number;
  end: number;
}

export type Primitive = string | number | boolean | null | undefined;

export interface Literal extends Span {
  kind: 'literal';
  value: Primitive;
}

export interface Template extends Span {
  kind: 'template';
  parts: (string | Expr)[];
  /** The Lua that it spells. */
  script?: Script;
}

/** The values that a reassigned variable can have at one point of its function. */
export interface Version {
  values: Expr[];
}

export interface Push {
  items: Expr[];
  atFront: boolean;
  /** The value that the variable had then, if that is known. */
  onto?: Version;
  /** The conditions that hold here but not where the variable is declared. */
  guards: Guard[];
  repeated: boolean;
  /** The outermost loop that repeats it. */
  loop?: Loop;
}

export interface Variable extends Span {
  kind: 'variable';
  name: string;
  owner?: Fn;
  /** Everything ever assigned to it. */
  values: Expr[];
  /** What nested functions assign, at times unknown. */
  assignedInside?: Expr[];
  /** What `push`, `add` and `set` put into it. */
  pushes?: Push[];
  type?: Expr;
  reads: number;
}

export interface Reference extends Span {
  kind: 'reference';
  variable: Variable;
  version?: Version;
}

export interface Parameter {
  kind: 'parameter';
  fn: Fn;
  index: number;
  name: string;
  rest: boolean;
  type?: Expr;
  /** What a built-in such as `forEach` or `then` passes for it. */
  supplied?: Expr;
  /** They may say what a container injects. */
  decorators?: CallSite[];
}

export interface Member extends Span {
  kind: 'member';
  object: Expr;
  name: string;
}

export interface CallSite extends Span {
  kind: 'call';
  /** The callee's last name; `start` is where that name starts. Empty for a computed method. */
  name: string;
  callee: Expr;
  args: Expr[];
  isNew: boolean;
  fn?: Fn;
  guard?: Guard;
  loop?: Loop;
  /** The call that takes this one's result as an argument. */
  passedTo?: CallSite;
  /** The name that the result is given. */
  assignedTo?: string;
  awaited?: boolean;
  reply?: ReplyNotes;
  /** The members taken from its awaited result, each with the expression that it is taken from. */
  picks?: { name: string | undefined; from: Expr }[];
}

export interface ReplyNotes {
  uses: ('ignored' | 'counted' | 'sliced' | 'searched' | 'compared' | 'tested')[];
  /** The variable that the uses were seen through. */
  heldIn?: Variable;
}

export interface ObjectLiteral {
  kind: 'object';
  module: Summary;
  properties: Map<string, Expr>;
  computed: { key: Expr; value: Expr }[];
  spreads: Expr[];
  /** The name of the interface or type that it describes, if it is no real object. */
  typeName?: string;
  /** Where that interface or type starts. */
  start?: number;
  isEnum?: boolean;
  /** It is made inside a function, so other files do not add to it. */
  isLocal?: boolean;
}

export interface Fn extends Span {
  kind: 'function';
  /** Absent for a callback. */
  name?: string;
  parent?: Fn;
  parameters: Parameter[];
  returns: { value: Expr; guard?: Guard }[];
  /** Each `return` and `throw`, and the end of the body if it can be reached. */
  exits: { isThrow: boolean; value?: Expr; guard?: Guard }[];
  returnType?: Expr;
  /** What `this` is, when the caller does not say. Arrow functions have none. */
  self?: Expr;
  isGetter?: boolean;
  isGenerator?: boolean;
  /** Only a signature, in a type. */
  isSignature?: boolean;
  memberOf?: Class;
  decorators?: CallSite[];
  passedTo?: CallSite;
  /** The variables and fields outside it that it stores into, such as `cache` or `this.latest`. */
  stores?: string[];
}

export interface Class {
  kind: 'class';
  module: Summary;
  name: string;
  /** Field initialisers belong to it too, so every class has one. */
  init: Fn;
  hasConstructor: boolean;
  members: Map<string, Expr[]>;
  statics: Map<string, Expr[]>;
  base?: Expr;
  /** The arguments of `super(...)`. */
  baseArgs?: Expr[];
  interfaces: Expr[];
  decorators?: CallSite[];
}

export interface Binary extends Span {
  kind: 'binary';
  operator: string;
  left: Expr;
  right: Expr;
}

export interface Import {
  kind: 'import';
  module: Summary;
  /** A star stands for a part computed at run time. */
  specifier: string;
  /** Absent for the whole module. */
  name?: string;
}

export type Expr =
  | Literal
  | Template
  | Reference
  | Parameter
  | Member
  | CallSite
  | ObjectLiteral
  | Fn
  | Class
  | Binary
  | Import
  | { kind: 'global'; name: string }
  | { kind: 'exports'; module: Summary }
  | { kind: 'this'; fn: Fn }
  /**
   * An addition stands for what `push` or `set` puts into a field, which need not be a list at all.
   */
  | { kind: 'array'; items: Expr[]; isAddition?: boolean }
  /** The items of a list, or those from an index on. */
  | { kind: 'spread'; of: Expr; from?: number }
  | { kind: 'index'; object: Expr; key: Expr }
  | { kind: 'element'; of: Expr; name?: string }
  | { kind: 'counter'; name: string; limit: Expr; first: number; isInclusive: boolean; at: Span }
  | { kind: 'choice'; options: Expr[]; test?: Expr }
  | { kind: 'unary'; operator: string; operand: Expr }
  /** A value of a type. */
  | { kind: 'typed'; type: Expr }
  /** A type alias or an interface, as a name stands for it. */
  | { kind: 'type'; of: Expr }
  | { kind: 'cast'; value: Expr; type: Expr }
  | Unknown;

interface Unknown {
  kind: 'unknown';
  name: string;
}

/** A condition that holds wherever the guarded code runs. */
export interface Guard {
  test: Expr;
  holds: boolean;
  /** It holds because the other case has returned. */
  isAfterExit?: boolean;
  parent?: Guard;
}

export interface Loop extends Span {
  /** It runs until a condition changes, not over a known list. */
  openEnded: boolean;
  /** Its condition looks at the clock, so it waits for one thing and gives up. */
  hasDeadline?: boolean;
  sleeps: boolean;
  /** The call that waits between its rounds. */
  pause?: CallSite;
  /** The list that it goes through, or its counter. */
  over?: Expr;
  parent?: Loop;
}

/** `target.name = value`. */
export interface Write {
  target: Expr;
  /** For a computed property. */
  key?: Expr;
  value: Expr;
  guard?: Guard;
}

export interface Suppression {
  rules: string[];
  comment: { start: number; end: number };
  covers: Covered;
}

export interface Summary {
  file: string;
  lineStarts: number[];
  exports: Map<string, Expr>;
  specifiers: Set<string>;
  /** `export * from`. */
  reexports: Import[];
  /** What is assigned to `module.exports`. */
  assignedExports: Expr[];
  /** By name. */
  calls: Map<string, CallSite[]>;
  /**
   * Arguments, and their options and items, that are only a name, by that name: the ways in which a
   * function is handed on.
   */
  passed: Map<string, { argument: Expr; call: CallSite }[]>;
  /** By property name. */
  writes: Map<string, Write[]>;
  /**
   * Other names that a name is given. A module's specifier counts as a name of what it exports
   * whole.
   */
  aliases: Map<string, string[]>;
  /** Names that other files can reach: exports, properties and public methods. */
  exposed: Set<string>;
  /**
   * Names given to a bound or wrapped method, such as `promisify(client.get)`, with that method's
   * name.
   */
  boundMethods: { name: string; method: string }[];
  /** Properties of object literals, by name. */
  tables: Map<string, ObjectLiteral[]>;
  /** Definitions of script commands, by the name that they are given. */
  scripts: Map<string, Expr>;
  /** The Lua that is written in it. */
  luaScripts: Script[];
  classes: Class[];
  /** The functions and variables that are named for sharding. */
  sharding: (Fn | Variable)[];
  suppressions: Suppression[];
  /** The string that the file starts with, such as `use strict`. */
  directive?: string;
  /** Why the file was left out, or read only in part. */
  problem?: { kind: 'skipped' | 'syntax'; message: string; span?: { start: number; end: number } };
}

export const UNKNOWN: Expr = { kind: 'unknown', name: '' };

/** The conditions of a `catch` block, and of code that follows a `return` in its block. */
export const FAILURE: Unknown = { kind: 'unknown', name: 'catch' };
export const UNREACHED: Unknown = { kind: 'unknown', name: 'return' };

/** A summary from the disk holds a copy of such a condition, so it is known by its name. */
export function isMarker(test: Expr, marker: Unknown): boolean {
  return test.kind === 'unknown' && test.name === marker.name;
}

/** The name under which writes to computed properties are filed. */
export const ANY_PROPERTY = '[]';

// What a file in this folder is given, and what it answers. It never sees syntax.
import type { LibraryUse } from '../../model/library';
import type { Location } from '../../model/location';
import { isUrlName } from '../names';

/** A value in the user's code, as far as it can be told. */
export interface Given {
  /** `unknown` is an option of an object that cannot be read. One that is written is `set`. */
  readonly state: 'set' | 'absent' | 'unknown';
  /** Its value, if it has only one. */
  readonly constant: string | number | boolean | null | undefined;
  readonly isText: boolean;
  /** It is an object whose every property is written in this very place. */
  readonly isSpeltOut: boolean;
  /** It comes from the environment or from configuration. */
  readonly isSetting: boolean;
  /** What the code calls it, where its value is not known. */
  readonly name: string;
  /** Its text, with a star for each unknown part. */
  readonly glob: string;
  option(name: string): Given;
  /** Each value that it can be, and each item if it is a list. */
  each(): Given[];
  /** What it returns, if it is a function. */
  result(): Given;
  /** Whether it is a function that calls a method of this name. */
  calls(method: string): boolean;
  /** The exports of libraries that it can be, or be made by. */
  made(): Made[];
}

export interface Arguments {
  readonly count: number;
  at(index: number): Given;
}

/** What calling or constructing a library's export gave. */
export interface Made {
  package: string;
  /** Such as `Queue` or `BullModule.forRoot`. Empty for the default export. */
  name: string;
  /** Absent when only its type is known. Then every argument is unknown. */
  at?: Location;
  args: Arguments;
}

export type Labeller = (made: Made) => string[];

/** The rest of the workspace. */
export interface Surroundings {
  /**
   * What is made from libraries' exports outside tests, and has a label. Each function that gives
   * labels is run once over the workspace, so it must be the same function each time.
   */
  made(labelsOf: Labeller, label: string): Made[];
  /** Whether any file has one of the library's `words`. */
  mentions(word: string): boolean;
  /** Whether the function that holds the call also calls a method of this name. */
  isBeside(method: string): boolean;
  majorOf(name: string): number | undefined;
}

/** Pieces to join. A star stands for a part that differs from key to key. */
export type Text = (string | Given)[];

export interface Operation {
  /**
   * Each is a command, its key, and any other arguments that matter.
   * A bare `Given` is followed out to the callers that supply it.
   */
  sends: [command: string, ...args: (string | Given | Text)[]][];
  /** What the library puts before a key that the caller names. */
  prefix?: Text;
  use: Omit<LibraryUse, 'name' | 'package'>;
}

export interface MethodCall {
  receiver: Made;
  method: string;
  args: Arguments;
}

export interface Library {
  name: string;
  packages: string[];
  /** How its keys start by default, by which a scan knows them with no code to go by. */
  prefix?: string;
  onMake(made: Made, around: Surroundings): Operation[];
  methods?: string[];
  onCall?(call: MethodCall, around: Surroundings): Operation[];
  /** What code calls its objects, and the settings that it looks for. They decide which files are parsed. */
  words?: string[];
}

export function isUrl({ isText, name }: Given): boolean {
  return isText || isUrlName(name);
}

/** An option's value, or the library's default where it is not written. */
export function orDefault(option: Given, fallback: string): Given | string {
  return option.state === 'set' ? option : fallback;
}

/** An option from the first of several objects that has it. */
export function firstOption(layers: Given[], name: string): Given {
  const options = layers.map((layer) => layer.option(name));
  return (
    options.find(({ state }) => state === 'set') ??
    options.find(({ state }) => state === 'unknown') ??
    options[0]
  );
}

/** The options of a NestJS module: as given, or as the factory of its `…Async` form returns them. */
export function moduleOptions({ name }: Made, given: Given): Given {
  return name.endsWith('Async') ? given.option('useFactory').result() : given;
}

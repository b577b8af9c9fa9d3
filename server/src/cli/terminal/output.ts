import { errorColour } from './colour';

/** Results go to standard output; everything else goes to standard error, so that a pipe gets results alone. */
export function print(text: string | string[]): void {
  process.stdout.write(`${typeof text === 'string' ? text : text.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printNote(text: string): void {
  process.stderr.write(`${errorColour.yellow('note:')} ${text}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${errorColour.red('error:')} ${text}\n`);
}

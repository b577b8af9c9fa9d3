import { errorColour } from './colour';

/** Results go to standard output; everything else goes to standard error, so that a pipe gets results alone. */
export function print(text: string | string[]): void {
  process.stdout.write(`${typeof text === 'string' ? text : text.join('\n')}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printStatus(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printNote(text: string): void {
  printStatus(`${errorColour.yellow('note:')} ${text}`);
}

export function printError(text: string): void {
  printStatus(`${errorColour.red('error:')} ${text}`);
}

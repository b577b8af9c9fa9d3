import { setFlagsFromString } from 'node:v8';

/**
 * Suits the JavaScript engine to an analysis, which is over in a second or two and keeps most of what it allocates. Inlining and
 * early optimising cost more time than they win back, and a small young generation copies the same objects again and again.
 */
export function tuneForAnalysis(): void {
  setFlagsFromString('--no-turbo-inlining');
  setFlagsFromString('--interrupt-budget=300000');
  setFlagsFromString('--semi-space-growth-factor=16');
}

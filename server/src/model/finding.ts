import type { Location } from './location';

export const SEVERITIES = ['hint', 'info', 'warning', 'error'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function rank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

export interface Related {
  at: Location;
  message: string;
}

export interface Finding {
  rule: string;
  severity: Severity;
  at: Location;
  /** Plain text. Keys and code stand in backticks. */
  message: string;
  /** The glob of the key that it is about. */
  key?: string;
  related: Related[];
  /** Ids of the fixes that suit it, best first. */
  fixes: string[];
}

/** A file that was left out or read only in part, and why. */
export interface Problem {
  file: string;
  message: string;
}

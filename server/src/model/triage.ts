import type { ServerSummary } from './connection';
import type { Notice } from './key-report';
import type { CodeLine, ReportedKey } from './scan';

/** Rates are taken over about a second. A figure is absent where the node would not give it. */
export interface NodeLoad {
  address: string;
  role: 'primary' | 'replica';
  opsPerSecond?: number;
  /** The share of one core: 1 is a saturated server. */
  cpu?: number;
  bytesOutPerSecond?: number;
  evictionsPerSecond?: number;
  usedMemory?: number;
  /** 0 is no limit. */
  maxMemory?: number;
  clients?: number;
  /** Why it has no figures. */
  failure?: string;
}

/** The slow log's entries for one command on one key. Other arguments are dropped. */
export interface SlowCommand {
  node: string;
  command: string;
  key?: string;
  count: number;
  slowestMicros: number;
  lastAt: number;
  /** The call in the workspace that sends it. */
  line?: CodeLine;
}

/** A key that may be behind the incident, and what to do about it. */
export interface Suspect {
  key: ReportedKey;
  library?: string;
  /** Plain text: `62% of the commands sampled on its node`. */
  evidence: string[];
  /** The calls most likely to blame come first. */
  lines: CodeLine[];
  /** The best fix, and the call to apply it on. */
  fix?: { id: string; at: CodeLine['at'] };
  /** What can be done at once, without a deploy. */
  stopgap: Pick<Notice, 'text' | 'command'>;
}

export interface TriageReport {
  kind: 'triage';
  server: ServerSummary;
  startedAt: number;
  seconds: number;
  nodes: NodeLoad[];
  /** The address of the node that was searched: the busiest, unless another was asked for. */
  busiest: string;
  /** The share of that node's keys that the search saw, from 0 to 1. */
  covered: number;
  /** Those of the last hour, then older ones; each the slowest first. */
  slowLog: SlowCommand[];
  sample?: { method: 'HOTKEYS' | 'MONITOR'; seconds: number; commands?: number };
  /** The likeliest first. */
  suspects: Suspect[];
  notices: Notice[];
}

export const LONGEST_SAMPLE_SECONDS = 60;

/** What the user must agree to before traffic is sampled. */
export const SAMPLE_WARNING =
  'Sampling watches the traffic of the busiest node. With HOTKEYS it discards the results of an earlier session; ' +
  'with MONITOR it can halve the throughput of the node while it runs. Only key names are kept.';

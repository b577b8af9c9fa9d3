/* eslint-disable @typescript-eslint/no-unused-vars */
import { EventEmitter } from 'node:events';
import type { Analysis } from '../../model/analysis';
import type { ConnectionProfile, ConnectionStatus, Secrets } from '../../model/connection';
import type { KeyEntry } from '../../model/key-map';
import type { CachedFigures, KeyReport } from '../../model/key-report';
import type { Measurements } from '../../model/measurement';
import type { ScanReport } from '../../model/scan';
import type { Snapshot } from '../../model/snapshot';
import type { TriageReport } from '../../model/triage';

/** The part of the engine that a session needs. */
export interface MeasuredWorkspace {
  analyse(): Promise<Analysis>;
  setMeasurements(measurements: Measurements): void;
}

export interface ReportOptions {
  /** Milliseconds. What has not arrived by then is reported as missing. The default suits a hover. */
  deadline?: number;
}

export interface ScanOptions {
  /** The folder whose keyheat.json gives the thresholds. */
  root: string;
  /** Only the node with this address. */
  node?: string;
  fullSpeed?: boolean;
  /** A cancelled scan resolves with what it has seen. */
  signal?: AbortSignal;
  /** Called a few times a second with the results so far. */
  onProgress?(report: ScanReport): void;
}

export interface TriageOptions {
  root: string;
  /** Search this node in place of the busiest. */
  node?: string;
  /** Also watch the node's traffic for this long, with HOTKEYS or MONITOR. Ask the user first: see `SAMPLE_WARNING`. */
  sampleSeconds?: number;
  signal?: AbortSignal;
  onProgress?(step: string): void;
}

export const SAMPLE_WARNING =
  'Sampling watches the traffic of the busiest node. With HOTKEYS it discards the results of an earlier session; ' +
  'with MONITOR it can halve the throughput of the node while it runs. Only key names are kept.';

/**
 * One connection and all that has been measured through it or loaded from a snapshot.
 * It passes measurements to the engine itself, then emits `measurements`: the time to refresh diagnostics and hints.
 */
export class LiveSession extends EventEmitter<{ status: [ConnectionStatus]; measurements: [] }> {
  status: ConnectionStatus = { state: 'disconnected' };

  constructor(private readonly workspace: MeasuredWorkspace) {
    super();
  }

  /** Replaces any connection. Rejects with a `ConnectionError` within seconds. */
  async connect(profile: ConnectionProfile, secrets: Secrets = {}): Promise<void> {}

  /** Closes the connection and forgets every measurement. */
  disconnect(): void {}

  /** For a hover. It never rejects, and also answers with no connection. */
  async reportEntry(entry: KeyEntry, analysis: Analysis, options: ReportOptions = {}): Promise<KeyReport> {
    return { name: entry.pattern.glob, notices: [] };
  }

  /** Measures the constant keys among the entries in the background, unless that was done lately. For inlay hints. */
  prefetch(entries: readonly KeyEntry[], analysis: Analysis): void {}

  /** Never waits for the network. */
  cached(entry: KeyEntry, analysis: Analysis): CachedFigures | undefined {
    return undefined;
  }

  async scan(options: ScanOptions): Promise<ScanReport> {
    throw new Error('Not connected.');
  }

  async triage(options: TriageOptions): Promise<TriageReport> {
    throw new Error('Not connected.');
  }

  /** The last scan, or the loaded snapshot, ready to be stored. */
  snapshot(): Snapshot | undefined {
    return undefined;
  }

  /** Takes a snapshot's figures in place of all others. */
  load(snapshot: Snapshot): void {}
}

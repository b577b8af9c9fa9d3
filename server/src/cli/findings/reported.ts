import type { Analysis } from '../../model/analysis';
import type { Finding } from '../../model/finding';

/** A finding, with the analysis that holds its source text. */
export interface Reported {
  finding: Finding;
  analysis: Analysis;
}

export interface CheckResult {
  /** In file order. */
  shown: Reported[];
  /** Findings below the severity that was asked for. */
  hidden: Reported[];
  baselined: number;
  /** How many Redis calls the paths hold. */
  calls: number;
}

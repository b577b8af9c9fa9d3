/**
 * After any one name, these endings land in the sixteen equal parts of a cluster's slot range, one in each.
 * The endings 0, 1, 2... would clump, and leave some nodes without a share.
 */
export const ENDINGS = ['00', '01', '02', '03', '20', '21', '22', '23', '40', '41', '42', '43', '60', '61', '62', '63'];

export function spreadName(base: string, index: number): string {
  return `${base}:${Math.floor(index / ENDINGS.length)}${ENDINGS[index % ENDINGS.length]}`;
}

export function spreadNames(base: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => spreadName(base, index));
}

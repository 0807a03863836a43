/** Points may be fractions, whose sums would otherwise show rounding errors. */
export function total(points: number[]): number {
  return Math.round(points.reduce((sum, each) => sum + each, 0) * 100) / 100;
}

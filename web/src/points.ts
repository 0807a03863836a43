export function total(points: number[]): number {
  return points.reduce((sum, each) => sum + each, 0);
}

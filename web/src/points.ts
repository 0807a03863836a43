export function total(points: number[]): number {
  return points.reduce((sum, each) => sum + each, 0);
}

/** As in the marks, a step whose solution was used earns nothing. */
export function earned(step: { score: number; solved: boolean }): number {
  return step.solved ? 0 : step.score;
}

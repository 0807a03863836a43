import type { Change } from "../protocol";

/** More than this could not be told apart. The table has them all. */
const MOST_POINTS = 60;

export interface Point {
  change: Change;
  /** From 0 to 1. */
  at: number;
  /** Null where the object was deleted. */
  replicas: number | null;
}

export interface Series {
  name: string;
  /** The count before the first point that is drawn. */
  initial: number | null;
  points: Point[];
}

function keyOf({ kind, namespace, name }: Change): string {
  return `${kind}/${namespace}/${name}`;
}

export function objectName({ kind, name }: Change): string {
  return `${kind}/${name}`;
}

/** The changes that set a count, and the deletions of objects that had one. */
export function scalingsOf(changes: Change[]): Change[] {
  const scaled = new Set<string>();
  return changes.filter((change) => {
    if (change.action === "deleted") return scaled.delete(keyOf(change));
    if (change.replicas !== null) scaled.add(keyOf(change));
    return change.replicas !== null;
  });
}

/** A dip of one second matters as much as an hour's calm, so each pause takes room by its logarithm. */
function positionsOf(changes: Change[]): number[] {
  let position = 0;
  const positions = changes.map((change, index) => {
    const previous = changes[index - 1];
    if (previous) position += 1 + Math.log1p(Math.max(0, Date.parse(change.time) - Date.parse(previous.time)) / 1000);
    return position;
  });
  return positions.map((each) => each / (position + Math.max(2, position / 12)));
}

export function seriesOf(scalings: Change[]): Series[] {
  const first = Math.max(0, scalings.length - MOST_POINTS);
  const positions = positionsOf(scalings.slice(first));
  const all = new Map<string, Series>();
  scalings.forEach((change, index) => {
    const series = all.get(keyOf(change)) ?? { name: objectName(change), initial: null, points: [] };
    all.set(keyOf(change), series);
    const replicas = change.action === "deleted" ? null : change.replicas;
    const at = positions[index - first];
    if (at === undefined) series.initial = replicas;
    else series.points.push({ change, at, replicas });
  });
  return [...all.values()].filter(({ initial, points }) => initial !== null || points.length > 0);
}

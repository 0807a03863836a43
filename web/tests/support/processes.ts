import { readdirSync, readFileSync } from "node:fs";

interface Process {
  id: number;
  parent: number;
  /** Tells it from a later process with the same id. */
  started: string;
}

/** Gives nothing for one that has ended, even if nobody has reaped it. */
function read(id: number): Process | undefined {
  try {
    const stat = readFileSync(`/proc/${id}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : { id, parent: Number(fields[1]), started: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}

export function descendantsOf(ancestor: number): Process[] {
  const ids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const all = ids.flatMap((id) => read(id) ?? []);
  const below = (id: number): Process[] =>
    all.filter(({ parent }) => parent === id).flatMap((child) => [child, ...below(child.id)]);
  return below(ancestor);
}

export function isRunning({ id, started }: Process): boolean {
  return read(id)?.started === started;
}

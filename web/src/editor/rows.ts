import type { FileEntry } from "../protocol";

export interface Row {
  path: string;
  name: string;
  folder: boolean;
  level: number;
  place: number;
  siblings: number;
}

const collator = new Intl.Collator("en", { numeric: true });

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The rows of the tree that can be seen, with folders first. */
export function rowsOf(entries: FileEntry[], isExpanded: (folder: string) => boolean): Row[] {
  const children = new Map<string, FileEntry[]>();
  for (const entry of entries) {
    const siblings = children.get(parentOf(entry.path)) ?? [];
    siblings.push(entry);
    children.set(parentOf(entry.path), siblings);
  }
  const under = (parent: string, level: number): Row[] =>
    (children.get(parent) ?? [])
      .sort((a, b) => Number(b.kind === "folder") - Number(a.kind === "folder") || collator.compare(a.path, b.path))
      .flatMap(({ path, kind }, index, all) => {
        const name = path.slice(path.lastIndexOf("/") + 1);
        const row = { path, name, folder: kind === "folder", level, place: index + 1, siblings: all.length };
        return row.folder && isExpanded(path) ? [row, ...under(path, level + 1)] : [row];
      });
  return under("", 1);
}

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { FileEntry } from "../protocol";
import type { Connection } from "../seat/connection";
import type { Layout } from "../seat/layout";
import { refusal } from "../trouble";
import { words } from "../words";
import { OpenFile } from "./file";

function isWithin(path: string, top: string): boolean {
  return path === top || path.startsWith(`${top}/`);
}

/** The workspace's files, and those of them that the editor has opened. */
export class Files {
  readonly entries = signal<FileEntry[]>([]);
  readonly truncated = signal(false);
  readonly opened = signal<ReadonlyMap<string, OpenFile>>(new Map());
  readonly current = computed(() => this.opened.value.get(this.layout.view.value.file));
  /** Set to have the editor take the focus once the file has loaded. */
  readonly focusWanted = signal<{ line?: number } | null>(null);

  constructor(
    private readonly connection: Connection,
    private readonly layout: Layout,
    readonly readOnly: ReadonlySignal<boolean>,
  ) {
    connection.listen((message) => {
      if (message.type !== "files") return;
      this.entries.value = message.files;
      this.truncated.value = message.truncated;
      for (const file of this.opened.value.values()) file.listed(this.entry(file.path)?.version);
      this.load(layout.view.value.file);
    });
  }

  open(path: string, focus: { line?: number } | null): void {
    const bare = path.replace(/\/+$/, "");
    if (this.entry(bare)?.kind === "folder") {
      this.layout.reveal("tools", { tool: "editor" });
      return;
    }
    this.load(bare);
    this.layout.reveal("tools", { tool: "editor", file: bare });
    this.focusWanted.value = focus;
  }

  unsaved(): OpenFile[] {
    return this.within().filter((file) => file.dirty.value);
  }

  async save(): Promise<void> {
    await Promise.all(this.unsaved().map((file) => file.sync()));
  }

  async create(name: string): Promise<void> {
    const path = name.replace(/^(\.\/)+/, "");
    const { saved } = await this.connection.request("write", { path, text: "", version: null });
    if (!saved) throw refusal(words().fileExists);
    this.open(path, {});
  }

  async rename(path: string, to: string): Promise<void> {
    if (path === to) return;
    await this.save();
    if (this.within(path).some((file) => file.dirty.value)) throw refusal(words().renameUnsaved);
    await this.connection.request("rename", { path, to });
    const shown = this.layout.view.value.file;
    this.forget(path);
    if (isWithin(shown, path)) this.open(to + shown.slice(path.length), null);
  }

  async remove(path: string): Promise<void> {
    await this.save();
    await this.connection.request("remove", { path });
    this.forget(path);
  }

  private entry(path: string): FileEntry | undefined {
    return this.entries.value.find((entry) => entry.path === path);
  }

  private within(top?: string): OpenFile[] {
    return [...this.opened.value.values()].filter(({ path }) => top === undefined || isWithin(path, top));
  }

  private load(path: string): void {
    if (!path || this.opened.value.has(path)) return;
    const file = new OpenFile(path, this.connection, () => !this.entry(path) && !this.truncated.value);
    this.opened.value = new Map(this.opened.value).set(path, file);
    void file.sync();
  }

  private forget(top: string): void {
    for (const file of this.within(top)) file.close();
    this.opened.value = new Map([...this.opened.value].filter(([path]) => !isWithin(path, top)));
    if (isWithin(this.layout.view.value.file, top)) this.layout.change({ file: "" });
  }
}

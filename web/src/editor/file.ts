import { computed, signal } from "@preact/signals";
import { Backoff } from "../backoff";
import type { Requests, Trouble } from "../protocol";
import type { Connection } from "../seat/connection";
import { isOutage, refusal, troubleOf } from "../trouble";
import { words } from "../words";
import { Buffer } from "./buffer";

const SAVE_DELAY = 350;
const MOST_BYTES = 1 << 20;

type Stored = Requests["read"][1];

/** The server closes the socket on a message that is far too large, and the save would be sent again on each new one. */
function checkSize(text: string): void {
  if (new TextEncoder().encode(text).length > MOST_BYTES) throw refusal(words().fileTooLarge);
}

/** A file in the editor, kept in step with the workspace in both directions. */
export class OpenFile {
  readonly buffer: Buffer;
  readonly dirty = signal(false);
  /** The workspace's text, while both it and the editor's have changed. */
  readonly theirs = signal<Stored | null>(null);
  /** While it is set, what was typed would be in neither the file nor its copy. */
  readonly settling = signal(false);
  readonly trouble = signal<Trouble | null>(null);
  private readonly found = signal<"loading" | "saved" | "missing" | "unreadable">("loading");

  readonly state = computed(() => {
    if (this.theirs.value) return "conflict";
    if (!this.dirty.value) return this.found.value;
    return this.trouble.value || !this.connection.live.value ? "unsaved" : "saving";
  });

  private version: string | null = null;
  /** The text that the edit began from, and any sent since whose reply was lost. Finding one of them is no conflict. */
  private known = new Set<string>();
  private queue = Promise.resolve();
  private timer: number | undefined;
  private closed = false;
  private readonly retry = new Backoff(1000, 15_000);

  constructor(
    readonly path: string,
    private readonly connection: Connection,
    private readonly isAbsent: () => boolean,
  ) {
    this.buffer = new Buffer(path, () => this.edited());
  }

  /** The workspace's list of files has this version, or none. */
  listed(version: string | undefined): void {
    if (version !== this.version || this.dirty.value) void this.sync();
  }

  /** Saves the editor's changes, or if there are none, loads the workspace's. One exchange runs at a time. */
  sync(): Promise<void> {
    this.queue = this.queue.then(async () => {
      if (this.closed || this.theirs.value || !this.connection.live.value) return;
      try {
        await (this.dirty.value ? this.write() : this.read());
        this.trouble.value = null;
        this.retry.reset();
      } catch (error) {
        this.trouble.value = troubleOf(error);
        if (this.dirty.value || isOutage(this.trouble.value)) this.retry.schedule(() => void this.sync());
        else this.found.value = "unreadable";
      }
    });
    return this.queue;
  }

  /** Saves a file that is missing, as the editor has it. */
  create(): void {
    this.dirty.value = true;
    void this.sync();
  }

  /** Ends a conflict. Gives the path of the copy that holds the other side. */
  async settle(keep: "mine" | "theirs"): Promise<string | undefined> {
    const theirs = this.theirs.value;
    if (!theirs || this.settling.value) return undefined;
    this.settling.value = true;
    try {
      const copy = await (keep === "mine"
        ? this.keepCopy("other", theirs.text)
        : this.keepCopy("mine", this.buffer.text));
      if (keep === "theirs") this.buffer.load(theirs.text);
      this.adopt(theirs);
      this.dirty.value = keep === "mine";
      this.theirs.value = null;
      await this.sync();
      return copy;
    } finally {
      this.settling.value = false;
    }
  }

  close(): void {
    this.closed = true;
    this.buffer.view.destroy();
  }

  private edited(): void {
    this.dirty.value = true;
    // Later keys do not put the save off, so steady typing is saved too.
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.sync();
    }, SAVE_DELAY);
  }

  private adopt(stored: Stored | null): void {
    this.version = stored?.version ?? null;
    this.known = new Set(stored ? [stored.text] : []);
    this.found.value = stored ? "saved" : "missing";
  }

  private async fetch(): Promise<Stored | null> {
    try {
      return await this.connection.request("read", { path: this.path });
    } catch (error) {
      if (this.connection.live.value && this.isAbsent()) return null;
      throw error;
    }
  }

  private async read(): Promise<void> {
    const stored = await this.fetch();
    // What was typed meanwhile began from the old version, and saving it will find the conflict.
    if (this.dirty.value || this.closed) return;
    if (stored) this.buffer.load(stored.text);
    this.adopt(stored);
  }

  private async write(): Promise<void> {
    const text = this.buffer.text;
    checkSize(text);
    this.known.add(text);
    const { saved, version } = await this.connection.request("write", { path: this.path, text, version: this.version });
    if (saved && version !== null) {
      this.adopt({ text, version });
      this.dirty.value = this.buffer.text !== text;
      return;
    }
    const stored = version === null ? null : await this.fetch();
    if (stored && !this.known.has(stored.text)) {
      this.theirs.value = stored;
      return;
    }
    this.adopt(stored);
    this.edited();
  }

  /** The ending keeps `kubectl apply -f .` from reading the copy. */
  private async keepCopy(ending: string, text: string): Promise<string> {
    checkSize(text);
    for (let number = 1; ; number++) {
      const path = `${this.path}.${ending}${number > 1 ? number : ""}`;
      const { saved } = await this.connection.request("write", { path, text, version: null });
      if (saved) return path;
    }
  }
}

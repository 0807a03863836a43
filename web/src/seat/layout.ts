import { signal } from "@preact/signals";
import { clampShare } from "../ui/divider";
import type { Connection } from "./connection";

export interface View {
  /** A step's id, or empty for the introduction. */
  step: string;
  tool: "editor" | "record";
  panes: "both" | "tools" | "terminals";
  terminal: number;
  file: string;
  taskShare: number;
  toolShare: number;
  language: string;
}

const INITIAL: View = {
  step: "",
  tool: "editor",
  panes: "both",
  terminal: -1,
  file: "",
  taskShare: 38,
  toolShare: 48,
  language: "",
};

/** Another version of the page may have stored the view, so nothing about it is taken on trust. */
function parse(stored: unknown): View {
  const view: Partial<Record<keyof View, unknown>> = typeof stored === "object" && stored ? stored : {};
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  const number = (value: unknown, fallback: number) => (typeof value === "number" ? value : fallback);
  return {
    step: text(view.step),
    tool: view.tool === "record" ? "record" : "editor",
    panes: view.panes === "tools" || view.panes === "terminals" ? view.panes : "both",
    terminal: number(view.terminal, INITIAL.terminal),
    file: text(view.file),
    taskShare: clampShare(number(view.taskShare, INITIAL.taskShare)),
    toolShare: clampShare(number(view.toolShare, INITIAL.toolShare)),
    language: text(view.language),
  };
}

/** What is on the screen. The seat keeps it, so that any computer returns to it. */
export class Layout {
  readonly view = signal(INITIAL);
  readonly restored = signal(false);
  private unsent = false;
  private timer: number | undefined;

  constructor(private readonly connection: Connection) {
    connection.listen((message) => {
      if (message.type !== "view") return;
      // After a reconnection the screen stays as it is.
      if (!this.restored.value) this.view.value = parse(message.view);
      this.restored.value = true;
      this.store();
    });
    addEventListener("beforeunload", () => this.store());
  }

  change(change: Partial<View>): void {
    this.view.value = { ...this.view.peek(), ...change };
    this.unsent = true;
    clearTimeout(this.timer);
    const dragging = "taskShare" in change || "toolShare" in change;
    if (dragging) this.timer = setTimeout(() => this.store(), 200);
    else this.store();
  }

  /** Applies `change`, and brings back `pane` if the other has taken its room. */
  reveal(pane: "tools" | "terminals", change: Partial<View> = {}): void {
    this.change({ ...change, panes: this.view.peek().panes === pane ? pane : "both" });
  }

  private store(): void {
    if (!this.unsent || this.connection.watching || !this.connection.live.peek()) return;
    this.unsent = false;
    this.connection.send({ type: "view", view: this.view.peek() });
  }
}

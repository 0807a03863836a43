import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { setupFor } from "./setup";

/** The smallest single change from one text to another, which leaves the cursor and the scrolling where they are. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let start = 0;
  while (start < shorter && old[start] === text[start]) start++;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

/** A file's text in CodeMirror, with its own cursor and undo history. */
export class Buffer {
  readonly view: EditorView;
  private readonly options = new Compartment();
  private lineEnd = "\n";

  constructor(path: string, onEdit: () => void) {
    const listener = EditorView.updateListener.of(({ transactions }) => {
      if (transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote))) onEdit();
    });
    this.view = new EditorView({ extensions: [setupFor(path), listener, this.options.of([])] });
  }

  get text(): string {
    return this.view.state.doc.sliceString(0, undefined, this.lineEnd);
  }

  load(text: string): void {
    this.lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    this.view.dispatch({
      changes: difference(this.view.state.doc.toString(), text.replace(/\r\n?/g, "\n")),
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }

  configure(readOnly: boolean, phrases: Record<string, string>): void {
    this.view.dispatch({
      effects: this.options.reconfigure([EditorState.readOnly.of(readOnly), EditorState.phrases.of(phrases)]),
    });
  }

  goTo(line: number): void {
    const { doc } = this.view.state;
    const { from } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }
}

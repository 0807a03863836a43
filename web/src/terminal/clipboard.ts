import type { Terminal } from "@xterm/xterm";
import { copyText } from "../ui/copy";

export const isMac = navigator.userAgent.includes("Mac");
const isWindows = navigator.userAgent.includes("Windows");

/** Gives false for a key that the shell should not get. On a Mac, the browser's own ⌘C and ⌘V already work. */
export function handleClipboardKey(terminal: Terminal, event: KeyboardEvent): boolean {
  if (isMac || !event.ctrlKey || event.altKey || event.metaKey) return true;
  const key = event.key.toLowerCase();
  if (key === "c" && (event.shiftKey || terminal.hasSelection())) {
    event.preventDefault();
    if (event.type === "keydown" && terminal.hasSelection()) {
      void copyText(terminal.getSelection());
      // So that a second Ctrl+C interrupts.
      terminal.clearSelection();
    }
    return false;
  }
  // The browser pastes by itself, which needs no permission. Windows Terminal pastes on a plain Ctrl+V too.
  return !(key === "v" && (event.shiftKey || isWindows));
}

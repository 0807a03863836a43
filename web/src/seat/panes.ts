/** Where the focus lands in a pane, best first. */
const LANDINGS = [".cm-content", ".xterm-helper-textarea", "[role=tab][aria-selected=true]"];

function landingOf(pane: Element): HTMLElement | undefined {
  const candidates = LANDINGS.flatMap((selector) => [...pane.querySelectorAll<HTMLElement>(selector)]);
  return candidates.find((element) => element.getClientRects().length > 0 && !element.closest("[inert]"));
}

/** A terminal needs Tab and Escape for itself, so F6 is the way out of it, as between the panes of a desktop program. */
export function cyclePanes(event: KeyboardEvent): void {
  if (event.key !== "F6" || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  const panes = [...document.querySelectorAll(".pane")].filter(landingOf);
  if (event.shiftKey) panes.reverse();
  const from = panes.findIndex((pane) => pane.contains(document.activeElement));
  const pane = panes[(from + 1) % panes.length];
  if (pane) landingOf(pane)?.focus();
}

/** Moves the focus among `selector` with the arrow keys, Home and End. Gives the new place, if it moved. */
export function rove(event: KeyboardEvent, selector: string, axis: "across" | "down"): number | undefined {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const items = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
  const from = items.indexOf(event.target as HTMLElement);
  const [previous, next] = axis === "across" ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  const moves = { [previous]: Math.max(from, 0) - 1, [next]: from + 1, Home: 0, End: -1 };
  const move = moves[event.key];
  if (move === undefined) return undefined;
  event.preventDefault();
  const to = (move + items.length) % items.length;
  items[to]?.focus();
  return to;
}

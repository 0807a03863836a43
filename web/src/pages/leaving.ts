let intended = false;

/** Ctrl+W deletes a word in a shell, and a page cannot stop it from closing the tab. It can only ask. */
export function askBeforeLeaving({ isAtWork, hasUnsaved }: Record<"isAtWork" | "hasUnsaved", () => boolean>): void {
  addEventListener("beforeunload", (event) => {
    if (hasUnsaved() || (!intended && isAtWork())) event.preventDefault();
  });
}

export function leaveFor(path: string): void {
  intended = true;
  location.assign(path);
}

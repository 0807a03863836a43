import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { troubleOf } from "../trouble";
import { words } from "../words";
import { IconButton } from "./icon";
import { TroubleText } from "./message";

interface Toast {
  id: number;
  content: ComponentChildren;
}

const toasts = signal<Toast[]>([]);
const spoken = signal<Toast | null>(null);
let lastId = 0;

function dismiss(id: number): void {
  toasts.value = toasts.value.filter((toast) => toast.id !== id);
}

export function toast(content: ComponentChildren, seconds = 6): void {
  const id = ++lastId;
  toasts.value = [...toasts.value.filter((other) => other.content !== content).slice(-2), { id, content }];
  setTimeout(() => dismiss(id), seconds * 1000);
}

export function toastTrouble(error: unknown): void {
  toast(<TroubleText trouble={troubleOf(error)} />, 15);
}

/** Tells a screen reader what others can see. */
export function announce(content: string): void {
  spoken.value = { id: ++lastId, content };
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {toasts.value.map(({ id, content }) => (
        <div key={id} class="toast">
          <p>{content}</p>
          <IconButton icon="cross" label={words().close} onClick={() => dismiss(id)} />
        </div>
      ))}
      {spoken.value && (
        <p key={spoken.value.id} class="unseen">
          {spoken.value.content}
        </p>
      )}
    </div>
  );
}

import type { Trouble } from "./protocol";
import { words } from "./words";

/** A request that did not succeed. `status` is HTTP's, where there is one. */
export class Refusal extends Error {
  constructor(
    readonly trouble: Trouble,
    readonly status?: number,
  ) {
    super(trouble.message);
  }
}

export function unreachable(status?: number): Refusal {
  return new Refusal({ fault: "environment", message: words().unreachable, help: null }, status);
}

export function refusal(message: string): Refusal {
  return new Refusal({ fault: "usage", message, help: null });
}

export function troubleOf(error: unknown): Trouble {
  return error instanceof Refusal ? error.trouble : { fault: "environment", message: String(error), help: null };
}

/** Whether the same request may succeed later. */
export function isOutage(trouble: Trouble): boolean {
  return trouble.fault === "environment" || trouble.fault === "lab";
}

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

/** Generous, since a cluster starts slowly on a busy machine. Nothing waits this long unless it fails. */
export const PATIENCE = 90_000;

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await setTimeout(50);
  }
}

import type { TestContext } from "node:test";

/** Each stage builds on those before it, so the first to fail ends the test. */
export async function stage(t: TestContext, name: string, work: () => Promise<void>): Promise<void> {
  let outcome: Promise<void> | undefined;
  await t.test(name, () => (outcome = work()));
  await outcome;
}

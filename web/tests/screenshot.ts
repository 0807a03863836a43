// Takes the README's picture of a real seat: `npm run screenshot`.

import { join } from "node:path";
import { test } from "node:test";
import { withBrowser } from "./support/browser";
import { LabPage } from "./support/lab-page";
import { REPOSITORY, serve } from "./support/labrun";
import { STEPS, work } from "./support/op-scale";

test("a learner has guessed an answer in step 3 of op-scale", async (t) => {
  const server = await serve(t, "op-scale");
  await withBrowser(async (visit) => {
    const page = await visit(server.join);
    await page.setViewportSize({ width: 1280, height: 760 });
    const lab = await LabPage.join(page, "Learner");
    for (const step of STEPS.slice(0, 2)) await work(lab, step);
    await lab.stepTab(2, "Passed").waitFor();
    await lab.stepTab(3).click();

    await lab.type("clear\n");
    await lab.type("kubectl scale shard a --replicas=5\n");
    await lab.shows("scaled");
    await lab.type("kubectl get shard a --subresource=scale\n");
    await lab.shows("DESIRED");
    await lab.createFile("after-scale.txt", "spec.replicas=5\nstatus.replicas=5\n");
    await lab.checks.getByText("It is a guess").scrollIntoViewIfNeeded();
    await page.screenshot({ path: join(REPOSITORY, "docs/page.png") });
  });
});

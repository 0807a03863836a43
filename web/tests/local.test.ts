import assert from "node:assert/strict";
import { test } from "node:test";
import { withBrowser } from "./support/browser";
import { button, LabPage } from "./support/lab-page";
import { startWeb } from "./support/labrun";

test("labrun start --web gives one learner the same page", async (t) => {
  const link = await startWeb(t, "op-scale");
  await withBrowser(async (visit) => {
    const stranger = await visit(new URL("/", link).href);
    await stranger.getByText("Open the link that labrun start --web printed").waitFor();

    const page = await visit(link);
    const lab = new LabPage(page);
    await lab.prompt();
    await lab.run("kubectl get namespace default -o name > seen.txt");
    await page.getByRole("treeitem", { name: "seen.txt" }).click();
    await lab.editor.getByText("namespace/default").waitFor();

    await lab.stepTab(1).click();
    await button(page, "Solve this step").click();
    await button(page.getByRole("dialog"), "Solve this step").click();
    await page.getByText("The solution was run.").waitFor();
    await lab.stepTab(1, "Solution used").waitFor();
    await page
      .getByRole("banner")
      .getByText(/^0 \/ \d+ points/)
      .waitFor();

    await button(page, "Menu").click();
    await page.getByRole("menuitem", { name: "Keyboard shortcuts" }).waitFor();
    assert.equal(await page.getByRole("menuitem", { name: "Sign out" }).count(), 0);
  });
});

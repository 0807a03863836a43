import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { withBrowser } from "./support/browser";
import { interpose } from "./support/connection";
import { button, LabPage } from "./support/lab-page";
import { REPOSITORY, serve } from "./support/labrun";
import { stage } from "./support/stage";
import { until } from "./support/until";

const NAME = "<img src=x onerror=alert(1)>";
const CRD = readFileSync(join(REPOSITORY, "labs/op-scale/steps/wire-up/solution/shard-crd.yaml"), "utf8");
const PATHS = "specReplicasPath=.spec.replicas\nstatusReplicasPath=.wrong\nlabelSelectorPath=.status.selector\n";

test("the workspace", async (t) => {
  const links = await serve(t, "op-scale");
  await withBrowser(async (visit) => {
    const page = await visit(links.join);
    const lab = await LabPage.join(page, NAME);
    const instructor = await visit(links.instructor);
    let link = "";
    const focused = page.locator(":focus");

    await stage(t, "a failure's file and line open in the editor", async () => {
      await lab.stepTab(1).click();
      await lab.createFile("scale-paths.txt", PATHS);
      await lab.createFile("shard-crd.yaml", CRD);
      await lab.run("kubectl apply -f shard-crd.yaml");
      await lab.checks.getByText("That is not the path that the cluster has registered.").waitFor();
      await button(lab.checks, "scale-paths.txt:2").click();
      await page.locator(".cm-focused .cm-activeLine", { hasText: "statusReplicasPath=.wrong" }).waitFor();
    });

    await stage(t, "a hint's command runs at a click", async () => {
      for (const number of [1, 2, 3]) await button(page, `Show hint ${number} of 3`).click();
      await button(page.getByRole("region", { name: "Hints" }), "Run").click();
      await lab.shows(/^\.spec\.replicas/);
    });

    await stage(t, "the editor notices the shell's change, and the step passes", async () => {
      await lab.run("sed -i s/wrong/status.replicas/ scale-paths.txt");
      await lab.editor.getByText("statusReplicasPath=.status.replicas").waitFor();
      await lab.stepTab(1, "Passed").waitFor();
    });

    await stage(t, "vim works", async () => {
      await lab.type("clear; vim notes.txt\n");
      await lab.shows(/^~\s*$/);
      await lab.type("iwritten in vim");
      await page.keyboard.press("Escape");
      await lab.type(":wq\n");
      await page.getByRole("treeitem", { name: "notes.txt", exact: true }).click();
      await lab.editor.getByText("written in vim").waitFor();
    });

    await stage(t, "Run clears a half-typed line, and leaves vim alone", async () => {
      const run = button(page.getByRole("region", { name: "Hints" }), "Run");
      await lab.run("clear");
      await lab.type("half typed");
      await page.keyboard.press("ArrowLeft");
      await run.click();
      await lab.shows(/^\.spec\.replicas/);

      await lab.type("clear; vim\n");
      await lab.shows(/^~\s*$/);
      await run.click();
      await page.getByRole("tab", { name: "Terminal 2", selected: true }).waitFor();
      await lab.shows(/^\.spec\.replicas/);
      await button(page, "Close this terminal").click();
      await lab.shows(/^~\s*$/);
      await lab.type(":q\n");
      await lab.prompt();
    });

    await stage(t, "copy and paste work as in a desktop terminal", async () => {
      await lab.run("clear; echo pear''tree");
      await lab.row(/^peartree/).dblclick({ position: { x: 10, y: 5 }, force: true });
      await page.keyboard.press("Control+c");
      await until(
        "the word is copied",
        async () => (await page.evaluate(() => navigator.clipboard.readText())) === "peartree",
      );
      await lab.type("echo a-");
      await page.keyboard.press("Control+Shift+V");
      await page.keyboard.press("Enter");
      await lab.shows(/^a-peartree/);
    });

    await stage(t, "F6 leaves the terminal and the editor", async () => {
      await lab.type("");
      await page.keyboard.press("F6");
      await lab.stepTab(1).and(focused).waitFor();
      await page.keyboard.press("ArrowRight");
      await page.getByRole("heading", { name: "Read a Shard as a Scale" }).waitFor();
      await page.keyboard.press("F6");
      await lab.editor.and(focused).waitFor();
      await page.keyboard.press("F6");
      await lab.terminal.locator("textarea:focus").waitFor({ state: "attached" });
    });

    await stage(t, "a reload and another computer return to the same screen", async () => {
      await page.getByRole("separator", { name: "Width of the task" }).press("ArrowRight");
      await button(page, "New terminal").click();
      await page.getByRole("tab", { name: "Terminal 2", selected: true }).waitFor();
      await lab.prompt();
      await lab.run("echo left''-here");
      await lab.chooseFromMenu("Continue on another computer");
      link = await page.getByRole("textbox", { name: "Link" }).inputValue();

      await page.reload();
      const other = await visit(link);
      for (const each of [lab, new LabPage(other)]) {
        await each.shows(/^left-here/);
        await each.editor.getByText("written in vim").waitFor();
        await each.page.getByRole("heading", { name: "Read a Shard as a Scale" }).waitFor();
        await each.page.getByRole("tab", { name: "Terminal 2", selected: true }).waitFor();
        const divider = each.page.getByRole("separator", { name: "Width of the task" });
        assert.equal(await divider.getAttribute("aria-valuenow"), "41");
        assert.equal(new URL(each.page.url()).hash, "");
      }
      await other.close();
    });

    await stage(t, "text typed without a connection is kept, and a conflict loses neither side", async () => {
      const offline = new LabPage(await visit(link));
      const line = await interpose(offline.page);
      await offline.editor.getByText("written in vim").waitFor();
      await line.cut();
      await offline.page.getByText("The connection was lost.").waitFor();
      await offline.editor.press("Control+a");
      await offline.page.keyboard.type("typed offline");
      await offline.page.getByText("Not saved yet").waitFor();
      await lab.run("echo from the shell > notes.txt");

      line.mend();
      await button(offline.page, "Keep mine").click();
      await lab.editor.getByText("typed offline").waitFor();
      await lab.run("cat notes.txt.other");
      await lab.shows(/^from the shell/);
      await offline.page.close();
    });

    await stage(t, "the learner sees that they are watched, and their name stays text", async () => {
      await instructor.getByRole("link", { name: NAME }).click();
      await instructor.getByText(`Watching ${NAME}`).waitFor();
      await page.getByText("Your instructor is watching").waitFor();
      const watcher = new LabPage(instructor);
      await watcher.shows(/^left-here/);
      await watcher.type("intruding");
      await lab.run("echo seen''-live");
      await watcher.shows(/^seen-live/);
      assert.doesNotMatch(await lab.terminal.innerText(), /intruding/);
      assert.equal(await instructor.locator("img").count(), 0);

      await instructor.getByRole("link", { name: "Class" }).click();
      await page.getByText("Your instructor is watching").waitFor({ state: "hidden" });
    });

    await stage(t, "the lab and the page's own words turn Japanese", async () => {
      await page.getByLabel("Language").selectOption("ja");
      await page.getByRole("heading", { name: "Shard を Scale として読む" }).waitFor();
      await button(page, "今すぐチェック").waitFor();
      assert.equal(await page.locator("html").getAttribute("lang"), "ja");
    });

    await stage(t, "text that is too large is not sent", async () => {
      await lab.editor.focus();
      await page.keyboard.insertText("あ".repeat(350_000));
      await page.getByRole("alert").getByText("1 MiB を超えている").waitFor();
    });

    await stage(t, "a revoked learner is signed out, and is offered their unsaved text", async () => {
      await button(instructor, `Actions for ${NAME}`).click();
      await instructor.getByRole("menuitem", { name: "Revoke links" }).click();
      await button(instructor.getByRole("dialog"), "Revoke links").click();
      await page.getByRole("heading", { name: "サインアウトしました" }).waitFor();
      await page.getByText("未保存: notes.txt").waitFor();
      await button(page, "コピー").click();
      await button(page, "コピーしました").waitFor();
      assert.match(await page.evaluate(() => navigator.clipboard.readText()), /typed offline/);
    });
  });
});

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { withBrowser } from "./support/browser";
import { button, LabPage } from "./support/lab-page";
import { REPOSITORY, serve } from "./support/labrun";
import { downloadMarks } from "./support/marks";
import { descendantsOf, isRunning } from "./support/processes";
import { stage } from "./support/stage";
import { until } from "./support/until";

const NOTE = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: first }\ndata: { by: learner }\n";

/** A file and a loopback port of the test's own, outside the seat. */
async function setUpHost(t: TestContext) {
  const folder = await mkdtemp(join(tmpdir(), "labrun-host-"));
  const file = join(folder, "file");
  await writeFile(file, "on the host\n");
  const listener = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(listener, "listening");
  t.after(async () => {
    listener.close();
    await rm(folder, { recursive: true });
  });
  return { file, port: (listener.address() as AddressInfo).port };
}

test("a seat outlives its server", async (t) => {
  const server = await serve(t, join(REPOSITORY, "tests/labs/notes"));
  await withBrowser(async (visit) => {
    const page = await visit(server.join);
    const lab = await LabPage.join(page, "Learner One");
    const summary = page.locator(".summary");

    const seeWorkKept = async () => {
      await lab.run("clear; grep -h . diary.txt; kubectl get configmap first -o jsonpath='by={.data.by}{\"\\n\"}'");
      await lab.shows(/^saved before, typed during, typed after\s*$/);
      await lab.shows(/^by=learner/);
      await lab.editor.getByText("saved before, typed during, typed after").waitFor();
      await lab.stepTab(1, "Passed").waitFor();
    };

    await stage(t, "the learner saves a file, makes an object and passes a step", async () => {
      await lab.stepTab(1).click();
      await page.getByRole("treeitem", { name: "first.yaml" }).click();
      await lab.editor.getByText("Write the ConfigMap here.").waitFor();
      await lab.editor.fill(NOTE);
      await lab.saved();
      await lab.run("kubectl apply -f first.yaml -o jsonpath='uid={.metadata.uid}' >first.txt");
      await lab.stepTab(1, "Passed").waitFor();
      await button(page, "Next step").click();
      await summary.and(page.locator(".is-failed")).waitFor();
      await lab.createFile("diary.txt", "saved before");
    });

    await stage(t, "the host's file and port are out of reach", async () => {
      const { file, port } = await setUpHost(t);
      await lab.run(`clear; cat ${file}; (: </dev/tcp/127.0.0.1/${port})`);
      await lab.shows(/^cat: .*No such file/);
      await lab.shows(/Connection refused/);
    });

    await stage(t, "SIGKILL is an outage and no wrong answer, and leaves no process", async () => {
      const descendants = descendantsOf(server.id);
      assert.notDeepEqual(descendants, []);
      await lab.editor.press("Control+End");
      await page.keyboard.type(", typed during");
      await server.end("SIGKILL");
      await page.keyboard.type(", typed after");

      await page.getByText("The connection was lost.").waitFor();
      await summary.and(page.locator(".is-error")).getByText("This is not a wrong answer.").waitFor();
      await page.getByText("Not saved yet").waitFor();
      await until("the server's descendants have ended", () => !descendants.some(isRunning));
    });

    await stage(t, "after a restart the page comes back by itself, and the marks agree", async () => {
      await server.restart("--sleep-after", "10s");
      await lab.saved();
      await page.getByRole("heading", { name: "The second note" }).waitFor();
      await lab.prompt();
      await seeWorkKept();

      const marks = await downloadMarks(await visit(server.instructor));
      assert.deepEqual([marks.score, marks.max_score], ["10", "20"]);
      await page.getByRole("banner").getByText("10 / 20 points").waitFor();
    });

    await stage(t, "the seat sleeps, and wakes at the button", async () => {
      await page.getByRole("heading", { name: "This lab is asleep" }).waitFor();
      await button(page, "Wake it").click();
      await lab.row(/^by=learner/).waitFor({ state: "detached" });
      await lab.prompt();
      await seeWorkKept();
    });
  });
});

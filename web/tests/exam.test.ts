import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { withBrowser } from "./support/browser";
import { button, LabPage } from "./support/lab-page";
import { REPOSITORY, serve, startWeb } from "./support/labrun";
import { stage } from "./support/stage";

const QUIZ = join(REPOSITORY, "tests/labs/quiz");

async function choose(page: Page, menu: string, item: string): Promise<void> {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}

async function confirm(page: Page, label: string): Promise<void> {
  await button(page.getByRole("dialog"), label).click();
}

async function giveTime(instructor: Page, minutes: number): Promise<void> {
  await choose(instructor, "Exam", "Give extra time");
  await instructor.getByLabel("Minutes").fill(String(minutes));
  await confirm(instructor, "Give extra time");
}

/** Does the half of the first task that needs no value. */
async function beginFirstTask(lab: LabPage): Promise<void> {
  await lab.page.getByRole("tab", { name: /^Task 1: / }).click();
  const name = await lab.page.getByRole("heading", { name: /^Make / }).innerText();
  await lab.run(`kubectl create configmap ${name.replace("Make ", "")}`);
}

test("an exam is sat, ends by itself, and shows its results once they are released", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "labrun-exam-"));
  t.after(() => rm(folder, { recursive: true }));
  const assignments = [{ lab: QUIZ, mode: "exam", minutes: 1 }];
  await writeFile(join(folder, "class.yaml"), JSON.stringify({ format: 1, title: "Course", assignments }));
  const server = await serve(t, join(folder, "class.yaml"));

  await withBrowser(async (visit) => {
    const [page, instructor] = [await visit(server.join), await visit(server.instructor)];
    const [lab, timer, row] = [
      new LabPage(page),
      page.getByRole("timer"),
      instructor.getByRole("row", { name: /One/ }),
    ];

    await stage(t, "the clock waits for a click, and follows extra time", async () => {
      await giveTime(instructor, 20);
      await instructor.getByText("+20 min for everyone").waitFor();
      await page.getByLabel("Your name").fill("One");
      await button(page, "Join").click();
      await page.getByText("3 tasks, 25 points, 21 min").waitFor();
      await row.getByText("Not begun").waitFor();
      await button(page, "Start the exam").click();
      await lab.prompt();
      await timer.getByText(/^20:\d\d$/).waitFor();
      await row
        .getByRole("timer")
        .getByText(/^20:\d\d$/)
        .waitFor();
    });

    await stage(t, "a flag and the clock outlast a reload, and nothing tells how the work is going", async () => {
      await beginFirstTask(lab);
      await button(page, "Flag to return to").click();
      await page.getByRole("tab", { name: /^Task 1: .*\(Flagged\)/ }).waitFor();
      await lab.createFile("count.txt", "PEARS=");
      await page.reload();
      await page.getByRole("tab", { name: /^Task 1: .*\(Flagged\)/ }).waitFor();
      await timer.getByText(/^20:\d\d$/).waitFor();
      await row.getByRole("img", { name: "Partly passed" }).waitFor();
      assert.doesNotMatch(await page.locator("body").innerText(), /hint|check|solve|passed|record/i);
    });

    await stage(t, "what is typed in the last moment counts", async () => {
      await giveTime(instructor, 2);
      await page.getByText("You have been given 2 more minutes.").waitFor();
      await giveTime(instructor, -21);
      await page
        .getByText(/^[12] minutes? left\.$/)
        .first()
        .waitFor();
      await lab.editor.click();
      await page.keyboard.press("End");
      await page.waitForFunction(() => document.querySelector("[role=timer]")?.textContent === "0:01", null, {
        timeout: 150_000,
      });
      await page.keyboard.type("7");
      await page.getByRole("heading", { name: "The exam has ended" }).waitFor();
      await row.getByText("Marked", { exact: true }).waitFor();
      await row.getByRole("cell", { name: "9", exact: true }).waitFor();
    });

    await stage(t, "the results come by themselves, with an override and the reasons", async () => {
      await choose(instructor, "Actions for One", "Override a score");
      await instructor.getByLabel("Score of").selectOption({ index: 2 });
      await instructor.getByLabel("Score", { exact: true }).fill("2");
      await instructor.getByLabel("Reason").fill("<b>Nearly</b>");
      await confirm(instructor, "Override a score");
      await row.getByRole("cell", { name: "11", exact: true }).waitFor();
      await choose(instructor, "Exam", "Regrade");
      await confirm(instructor, "Preview");
      await instructor.getByText("Marks that would change: 0 of 1.").waitFor();
      await confirm(instructor, "Accept the new marks");
      await choose(instructor, "Exam", "Release the results");
      await confirm(instructor, "Release the results");

      await page.getByRole("row", { name: "Making 6 / 20" }).waitFor();
      await page.getByRole("row", { name: "Reading 5 / 5" }).waitFor();
      await page.getByText("Your instructor set this score: <b>Nearly</b>").waitFor();
      await page
        .getByRole("region", { name: /^Task 1: / })
        .getByText("0 / 6")
        .waitFor();
      await page.getByRole("link", { name: "See the tasks and your files" }).click();
      await lab.editor.getByText("PEARS=7").waitFor();
      await choose(instructor, "Exam", "Log of changes");
      await instructor
        .getByRole("dialog")
        .getByText(/from 0\/10 to 2\/10: <b>Nearly<\/b>/)
        .waitFor();
    });
  });
});

test("a mock exam in the page can be finished early", async (t) => {
  const link = await startWeb(t, QUIZ, ["--exam"]);
  await withBrowser(async (visit) => {
    const page = await visit(link);
    const lab = new LabPage(page);
    await lab.prompt();
    await page
      .getByRole("timer")
      .getByText(/^59:\d\d$/)
      .waitFor();
    await beginFirstTask(lab);
    await button(page, "Finish").click();
    await confirm(page, "Finish");
    await page.getByRole("row", { name: "Making 4 / 20" }).waitFor();
  });
});

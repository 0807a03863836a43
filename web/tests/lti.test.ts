import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { withBrowser } from "./support/browser";
import { button, LabPage } from "./support/lab-page";
import { REPOSITORY, serve } from "./support/labrun";
import { startPlatform } from "./support/lti-platform";
import { stage } from "./support/stage";
import { until } from "./support/until";

process.env.NO_PROXY = process.env.no_proxy = "localhost,127.0.0.1";

const NOTES = join(REPOSITORY, "tests/labs/notes");
const CLASS = {
  format: 1,
  title: "Course",
  assignments: [
    { lab: NOTES, id: "later", mode: "graded", opens: "2999-01-01T00:00Z" },
    { lab: NOTES, mode: "graded" },
  ],
};

function registration(origin: string) {
  const addresses = { auth_url: `${origin}/auth`, token_url: `${origin}/token`, jwks_url: `${origin}/keys` };
  return { issuer: origin, client_id: "labrun", deployments: [1], courses: ["course-1"], ...addresses };
}

async function solve(lab: LabPage, step: number): Promise<void> {
  const name = step === 1 ? "first" : "second";
  await lab.run(`kubectl create configmap ${name} --dry-run=client -o yaml >${name}.yaml`);
  await lab.run(`kubectl apply -f ${name}.yaml -o jsonpath='uid={.metadata.uid}' >${name}.txt`);
  await lab.stepTab(step, "Passed").waitFor();
}

async function seatIn(page: Page): Promise<LabPage> {
  await page.waitForURL(/127\.0\.0\.1:\d+\/lab\/notes$/);
  const lab = new LabPage(page);
  await lab.prompt();
  return lab;
}

test("a course in Open edX's platform launches labrun and gets its scores", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "labrun-lti-"));
  t.after(() => rm(folder, { recursive: true }));
  const classFile = join(folder, "class.yaml");
  await writeFile(classFile, JSON.stringify(CLASS));
  const unregistered = await serve(t, classFile);
  const tool = new URL(unregistered.join).origin;
  let platform = await startPlatform(t, tool);
  await writeFile(classFile, JSON.stringify({ ...CLASS, lti: [registration(platform.origin)] }));
  await unregistered.end("SIGTERM");
  let server = await unregistered.restart();

  const received = async () =>
    (await platform.state()).scores.map((score) => `${score.userId} ${score.scoreGiven}/${score.scoreMaximum}`);

  await withBrowser(async (visit) => {
    const launch = async (query: Record<string, string>) => {
      const page = await visit(platform.coursePage(query));
      await page.getByRole("link", { name: "Launch" }).click();
      return page;
    };
    const row = (page: Page, name: string) => page.getByRole("dialog").getByRole("row").filter({ hasText: name });
    let one: LabPage;
    let two: LabPage;
    let instructor: Page;

    await stage(t, "an instructor picks an assignment in the platform's frame", async () => {
      const query = { user: "teacher", role: "staff", message: "LtiDeepLinkingRequest", frame: "yes" };
      const frame = (await visit(platform.coursePage(query))).frameLocator("iframe");
      await frame.getByRole("button", { name: /^Pick: .*\(notes\)$/ }).click();
      await frame.getByText("The link was added.").waitFor();
      const links = (await platform.state()).links.map(({ url, lineItem }) => [url, lineItem.scoreMaximum]);
      assert.deepEqual(links, [[`${tool}/lti/launch?assignment=notes`, 20]]);
    });

    await stage(t, "a learner's launch opens their seat, and a score follows a pass", async () => {
      one = await seatIn(await launch({ user: "one", role: "student" }));
      assert.equal(await one.page.evaluate(async () => (await fetch("/api/class")).status), 401);
      await solve(one, 1);
      await until("the score arrives", async () => (await received()).length > 0);
      assert.deepEqual(await received(), ["one 10/20"]);
    });

    await stage(t, "a launch in a frame offers a new window", async () => {
      const page = await visit(platform.coursePage({ user: "two", role: "student", frame: "yes" }));
      const offer = page.frameLocator("iframe").getByRole("link", { name: "Open in a new window" });
      const [opened] = await Promise.all([page.context().waitForEvent("page"), offer.click()]);
      two = await seatIn(opened);
    });

    await stage(t, "an instructor's launch opens the class view, unless it is from another course", async () => {
      const stranger = await launch({ user: "other", role: "staff", course: "course-2" });
      await stranger.getByRole("alert").getByText("is not one of this class's").waitFor();
      assert.deepEqual(await stranger.context().cookies(), []);

      instructor = await launch({ user: "teacher", role: "staff" });
      await instructor.waitForURL(`${tool}/class#notes`);
      await button(instructor, /^Scores in the LMS/).click();
      await row(instructor, "<b>one").getByText("Delivered,").waitFor();
      await row(instructor, "<b>two").getByText("No score to send yet").waitFor();
    });

    await stage(t, "a launch that began in another browser is refused", async () => {
      const page = await visit(platform.coursePage({ user: "three", role: "student" }));
      await page.route(/\/auth\?/, (route) => route.fulfill({ body: "held" }));
      await page.getByRole("link", { name: "Launch" }).click();
      await page.waitForURL(/\/auth\?/);
      const other = await visit(page.url());
      await other.getByRole("alert").getByText("did not begin in this browser").waitFor();
    });

    await stage(t, "someone who came by a link is listed with that reason", async () => {
      const page = await visit(unregistered.join);
      await page.getByLabel("Your name").fill("By link");
      await button(page, "Join").click();
      await page.waitForURL(`${tool}/`);
      await page.goto(`${tool}/lab/notes`);
      await row(instructor, "By link").getByText("came by a link").waitFor();
      await page.close();
    });

    await stage(t, "with the platform down and labrun killed, every score arrives, and only the last", async () => {
      await platform.end();
      await solve(one, 2);
      await solve(two, 1);
      await row(instructor, "<b>two").filter({ hasText: "10 / 20" }).getByText("cannot send the score").waitFor();
      await button(instructor, /^Scores in the LMS ?2 not delivered/).waitFor();

      await solve(two, 2);
      await server.end("SIGKILL");
      // Nobody comes back, so labrun has to wake the seats for their marks.
      await Promise.all([one.page.close(), two.page.close()]);
      server = await unregistered.restart();
      for (const name of ["<b>one", "<b>two"]) {
        const marked = row(instructor, name).filter({ hasText: "20 / 20", hasNotText: "provisional" });
        await marked.getByText("cannot get an access token").waitFor();
      }
      const retry = instructor.waitForResponse((response) => !!response.request().postData()?.includes('"retry"'));
      await button(instructor, "Retry now").click();
      assert.equal((await retry).status(), 200);

      platform = await startPlatform(t, tool, new URL(platform.origin).port);
      await until("both scores arrive", async () => (await received()).length >= 2);
      for (const name of ["<b>one", "<b>two"]) await row(instructor, name).getByText("Delivered,").waitFor();
      assert.deepEqual((await received()).sort(), ["one 20/20", "two 20/20"]);
    });
  });
});

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { PATIENCE } from "./until";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  assert.ok(found, `none of ${NAMES.join(", ")} is on PATH`);
  return found;
}

/** Opens `url` on a computer of its own, with no cookies. */
export type Visit = (url: string) => Promise<Page>;

/** Runs `work` with a browser, and fails if any page threw an error or broke the content security policy. */
export async function withBrowser(work: (visit: Visit) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const faults: string[] = [];
  const pages: Page[] = [];

  const visit: Visit = async (url) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 680 },
      locale: "en-US",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(PATIENCE);
    await context.addInitScript(() => {
      addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) => {
        reportError(new Error(`the security policy's ${violatedDirective} refused ${blockedURI}`));
      });
    });
    const page = await context.newPage();
    pages.push(page);
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") faults.push(`a script showed ${dialog.message()}`);
      void dialog.accept();
    });
    await page.goto(url);
    return page;
  };

  try {
    await work(visit);
    assert.deepEqual(faults, []);
  } catch (error) {
    for (const page of pages.filter((each) => !each.isClosed())) {
      console.error(`${page.url()} showed:\n${await page.locator("body").innerText()}\n`);
    }
    console.error(faults.join("\n"));
    throw error;
  } finally {
    await browser.close();
  }
}

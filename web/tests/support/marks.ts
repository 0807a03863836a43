import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { button } from "./lab-page";

/** Downloads the marks on the instructor's page, and gives the first learner's, by column. */
export async function downloadMarks(instructor: Page): Promise<Record<string, string | undefined>> {
  await button(instructor, "Download marks").click();
  await instructor.getByLabel("Format").selectOption("csv");
  const [download] = await Promise.all([instructor.waitForEvent("download"), button(instructor, "Download").click()]);
  const [header = [], marks = []] = (await readFile(await download.path(), "utf8"))
    .split("\n")
    .map((line) => line.split(","));
  return Object.fromEntries(header.map((column, index) => [column, marks[index]]));
}

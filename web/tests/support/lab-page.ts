import type { Locator, Page } from "playwright-core";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** What a learner does on the lab's page. */
export class LabPage {
  readonly terminal: Locator;
  readonly editor: Locator;
  readonly checks: Locator;
  private commands = 0;

  constructor(readonly page: Page) {
    this.terminal = page.locator(".screen:visible");
    this.editor = page.locator(".cm-content");
    this.checks = page.getByRole("region", { name: "Checks" });
  }

  static async join(page: Page, name: string): Promise<LabPage> {
    await page.getByLabel("Your name").fill(name);
    await button(page, "Join").click();
    const lab = new LabPage(page);
    await lab.prompt();
    return lab;
  }

  async prompt(): Promise<void> {
    await this.shows(/[$#]\s*$/);
  }

  /** Waits for a row of the terminal. */
  async shows(text: string | RegExp): Promise<void> {
    await this.row(text).waitFor();
  }

  row(text: string | RegExp): Locator {
    return this.terminal.locator(".xterm-rows > div", { hasText: text }).last();
  }

  async type(keys: string): Promise<void> {
    await this.terminal.locator("textarea").focus();
    await this.page.keyboard.type(keys);
  }

  /** Types commands, and waits until they have ended. */
  async run(command: string): Promise<void> {
    const number = ++this.commands;
    // The empty quotes keep the command's echo from looking like its output.
    await this.type(`${command.trim()}; echo ended''-${number}.\n`);
    await this.shows(`ended-${number}.`);
  }

  async createFile(path: string, text: string): Promise<void> {
    await button(this.page, "New file").first().click();
    await this.page.getByRole("dialog").getByLabel("Name").fill(path);
    await this.page.keyboard.press("Enter");
    await this.page.getByRole("textbox", { name: path, exact: true }).and(this.page.locator(":focus")).waitFor();
    await this.page.keyboard.insertText(text);
    await this.saved();
  }

  async saved(): Promise<void> {
    await this.page.getByText("Saved", { exact: true }).waitFor();
  }

  stepTab(number: number, state = ""): Locator {
    return this.page.getByRole("tab", { name: new RegExp(`^Step ${number}: .*\\(${state}`) });
  }

  async chooseFromMenu(name: string): Promise<void> {
    await button(this.page, "Menu").click();
    await this.page.getByRole("menu").getByText(name, { exact: true }).click();
  }
}

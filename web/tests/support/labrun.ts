import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

const LABRUN = resolve(process.env.LABRUN ?? join(REPOSITORY, "target/debug/labrun"));

/** Keeps the user's attempts and shell settings out of a test, but shares the programs that labrun has fetched. */
function environment(home: string): NodeJS.ProcessEnv {
  return {
    ...process.env,
    HOME: home,
    XDG_STATE_HOME: join(home, "state"),
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"),
    SHELL: "/bin/bash",
    LC_ALL: "C.UTF-8",
  };
}

interface Launch {
  command: (home: string) => string[];
  /** Matches what labrun has printed once it is ready. */
  ready: RegExp;
  cleanUp?: (home: string) => string[];
}

/** Runs labrun in a folder of its own until the test ends. Gives the groups of `ready`. */
async function launch(t: TestContext, { command, ready, cleanUp }: Launch): Promise<string[]> {
  const home = await mkdtemp(join(tmpdir(), "labrun-web-"));
  const options = { cwd: home, env: environment(home) };
  const labrun = spawn(LABRUN, command(home), { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(labrun, "exit");
  t.after(async () => {
    labrun.kill("SIGTERM");
    try {
      await ended;
      if (cleanUp) await promisify(execFile)(LABRUN, cleanUp(home), options);
    } finally {
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    }
  });

  return new Promise((resolve, reject) => {
    let printed = "";
    labrun.stdout.setEncoding("utf8").on("data", (text: string) => {
      printed += text;
      const match = ready.exec(printed);
      if (match) resolve(match.slice(1));
    });
    ended.then(() => reject(new Error(`labrun ended before it was ready, and printed: ${printed}`)), reject);
  });
}

export async function serve(t: TestContext, lab: string): Promise<{ join: string; instructor: string }> {
  const [joinLink = "", instructor = ""] = await launch(t, {
    command: (home) => ["serve", lab, "--listen", "127.0.0.1:0", "--data", join(home, "class")],
    ready: /Learners join at: +(\S+)\n.*Instructor's link: +(\S+)\n/s,
  });
  return { join: joinLink, instructor };
}

export async function startWeb(t: TestContext, lab: string): Promise<string> {
  const [link = ""] = await launch(t, {
    command: (home) => ["start", lab, "--web", "--dir", join(home, lab)],
    ready: /Open the lab at: +(\S+)\n/,
    cleanUp: (home) => ["stop", "--delete", "--dir", join(home, lab)],
  });
  return link;
}

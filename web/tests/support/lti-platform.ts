import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { REPOSITORY } from "./labrun";

const FOLDER = join(REPOSITORY, "web/tests/lti-platform");

interface State {
  links: { url: string; title: string; lineItem: { scoreMaximum: number } }[];
  scores: { userId: string; scoreGiven: number; scoreMaximum: number }[];
}

/** Open edX's platform, set up from what labrun serves at `tool`. Each start has a new key, and no links or scores. */
export async function startPlatform(t: TestContext, tool: string, port = "0") {
  const python = (await promisify(execFile)(join(FOLDER, "install"))).stdout.trim();
  const server = spawn(python, [join(FOLDER, "server.py"), port, `${tool}/lti/canvas.json`], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const end = async () => {
    server.kill("SIGKILL");
    await ended;
  };
  t.after(end);
  const origin = await new Promise<string>((resolve, reject) => {
    server.stdout.setEncoding("utf8").once("data", (line: string) => resolve(line.trim()));
    ended.then(() => reject(new Error("the platform ended before it was ready")), reject);
  });
  return {
    origin,
    end,
    coursePage: (query: Record<string, string>) => `${origin}/course?${new URLSearchParams(query).toString()}`,
    state: async () => (await (await fetch(`${origin}/state`)).json()) as State,
  };
}

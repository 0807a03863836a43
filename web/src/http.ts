import type { Trouble } from "./protocol";
import { Refusal, unreachable } from "./trouble";

async function send(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => null);
  if (!response) throw unreachable();
  if (response.ok) return response;
  // A proxy in front of the server answers in its own format.
  const body = (await response.json().catch(() => null)) as Trouble | null;
  throw typeof body?.message === "string" ? new Refusal(body, response.status) : unreachable(response.status);
}

/** Gives null to someone who is not signed in. */
export async function get<Value>(path: string): Promise<Value | null> {
  try {
    return (await (await send(path)).json()) as Value;
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return null;
    throw error;
  }
}

export function post(path: string, body: object = {}): Promise<Response> {
  return send(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

export async function ask<Value>(path: string, body?: object): Promise<Value> {
  return (await (await post(path, body)).json()) as Value;
}

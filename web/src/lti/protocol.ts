// What the page and the server say to each other about LTI. The Rust side is src/serve/lti/.
// An LMS sends the browser to /lti/login and then to /lti/launch. Each answers with the page, which may be framed, and
// which has the request's parameters in <meta name="lti">, as a form in base64.

import type { Mode } from "../protocol";

/** POST /api/lti/login takes the login's parameters. The page keeps `secret` under `state`, and goes to `url`. */
export interface LoginAnswer {
  url: string;
  state: string;
  secret: string;
}

/** POST /api/lti/launch takes `id_token`, `state` and the `secret`. With a `path`, the answer sets the cookie. */
export type LaunchAnswer = { path: string } | Offer;

export interface Offer {
  title: string;
  ticket: string;
  assignments: { id: string; title: string; mode: Mode; points: number }[];
}

/** POST /api/lti/pick takes the `ticket` and an `assignment`. The page posts `jwt` to `url`. */
export interface PickAnswer {
  url: string;
  jwt: string;
}

/** POST /api/class/orders gives `Deliveries` for this. `retry` first tries all that have not been delivered. */
export interface ScoresOrder {
  order: "lti";
  action: "scores" | "retry";
  assignment: string;
}

export interface Deliveries {
  is_registered: boolean;
  scores: ScoreView[];
}

export interface Points {
  score: number;
  max_score: number;
}

export type ScoreView = { name: string; points: Points | null; is_provisional: boolean } & (
  | { state: "delivered"; at: string }
  | { state: "failed"; error: string; next_try: string }
  | { state: "no-score"; earlier: Points | null }
  | { state: "queued" | "no-line-item" | "no-launch" }
);

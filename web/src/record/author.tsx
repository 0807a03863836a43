import { useSeat } from "../seat/context";
import { words } from "../words";

const CIRCLE = "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z";
const SQUARE = "M-4-4h8v8h-8z";
const TRIANGLE = "M0-5.5 5.5 4h-11z";
const DIAMOND = "M0-5.5 5.5 0 0 5.5-5.5 0z";
const FUNNEL = "M0 5.5 5.5-4h-11z";
const PLUS = "M-2-5h4v3h3v4H2v3h-4V2h-3v-4h3z";
const STAR = "M0-6 1.8-2 6-1.8 2.8 1.2 3.7 5.4 0 3.2-3.7 5.4-2.8 1.2-6-1.8-1.8-2z";
const HOURGLASS = "M-5-5H5L1.5 0 5 5H-5L-1.5 0z";

/** Each has a shape as well as a colour. */
const MARKS = new Map([
  ["learner", { shape: CIRCLE, colour: "blue" }],
  ["hpa", { shape: TRIANGLE, colour: "green" }],
  ["argocd", { shape: DIAMOND, colour: "orange" }],
  ["lab", { shape: SQUARE, colour: "grey" }],
  ["controller", { shape: PLUS, colour: "violet" }],
  ["vpa", { shape: FUNNEL, colour: "pink" }],
  ["dpa", { shape: STAR, colour: "orange" }],
]);

export function markOf(by: string) {
  return MARKS.get(by) ?? { shape: HOURGLASS, colour: "pink" };
}

export function authorName(by: string, watching: boolean): string {
  const learner = watching ? words().learner : words().you;
  const names = { ...words().authors, learner, hpa: "HPA", vpa: "VPA", dpa: "DPA", argocd: "Argo CD" };
  return new Map(Object.entries(names)).get(by) ?? by;
}

export function Author({ by }: { by: string }) {
  const { shape, colour } = markOf(by);
  return (
    <span class="author">
      <svg viewBox="-7 -7 14 14" aria-hidden="true">
        <path class={`point ${colour}`} d={shape} />
      </svg>
      {authorName(by, useSeat().watching)}
    </span>
  );
}

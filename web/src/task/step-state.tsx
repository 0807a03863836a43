import { Icon } from "../ui/icon";

export type StepState = "passed" | "solved" | "partial" | "open";

export function stateOf(step: { passed: boolean; solved: boolean; score: number }): StepState {
  if (step.solved) return "solved";
  if (step.passed) return "passed";
  return step.score > 0 ? "partial" : "open";
}

const ICONS = { passed: "check", solved: "key", partial: "half" } as const;

export function StateIcon({ state }: { state: StepState }) {
  return state === "open" ? null : <Icon name={ICONS[state]} />;
}

import { earned, total } from "../points";
import type { Assignment, ClassLearner, StepProgress } from "../protocol";
import { MINUTE } from "../time";

const STUCK_AFTER = 10 * MINUTE;

type FailingCheck = StepProgress["failing"][number];

/** Where one learner is in one assignment. */
export interface Standing {
  learner: ClassLearner;
  seat: ClassLearner["seats"][string];
  /** In the assignment's order. */
  steps: (StepProgress | undefined)[];
  score: number | null;
  finished: boolean;
  /** The first step that has not passed. */
  current: { number: number; title: string; failing: FailingCheck[] } | null;
  stuckFor: number | null;
}

export function standingOf(learner: ClassLearner, assignment: Assignment, now: number): Standing {
  const seat = learner.seats[assignment.id];
  const progress = seat?.progress;
  const steps = assignment.steps.map(({ id }) => progress?.steps.find((step) => step.id === id));
  if (!progress) return { learner, seat, steps, score: null, finished: false, current: null, stuckFor: null };

  const score = seat.mark ? seat.mark.score : total(progress.steps.map(earned));
  if (assignment.exam) {
    const finished = seat.sitting?.ended === true;
    return { learner, seat, steps, score: seat.sitting && score, finished, current: null, stuckFor: null };
  }

  // A task that the learner has not drawn has no progress.
  const index = steps.findIndex((step) =>
    step ? !step.passed : !assignment.draws_tasks || progress.steps.length === 0,
  );
  const step = assignment.steps[index];
  const number = assignment.draws_tasks ? steps.slice(0, index).filter(Boolean).length + 1 : index + 1;
  const current = step ? { number, title: step.title, failing: steps[index]?.failing ?? [] } : null;
  const waited = now - Date.parse(progress.since);
  const canAdvance = seat.state === "awake" && !progress.outage && assignment.state !== "closed";
  const stuck = canAdvance && current !== null && waited >= STUCK_AFTER;
  return { learner, seat, steps, score, finished: current === null, current, stuckFor: stuck ? waited : null };
}

const collator = new Intl.Collator(undefined, { numeric: true });

const ORDERS = {
  stuck: (a, b) => (b.stuckFor ?? 0) - (a.stuckFor ?? 0),
  name: () => 0,
  lowest: (a, b) => (a.score ?? -1) - (b.score ?? -1),
  highest: (a, b) => (b.score ?? -1) - (a.score ?? -1),
} satisfies Record<string, (a: Standing, b: Standing) => number>;

export type Sort = keyof typeof ORDERS;

export function sorted(standings: Standing[], sort: Sort): Standing[] {
  return [...standings].sort((a, b) => ORDERS[sort](a, b) || collator.compare(a.learner.name, b.learner.name));
}

export function matches({ learner }: Standing, search: string): boolean {
  const fold = (text: string) => text.normalize("NFKC").toLowerCase();
  return fold(`${learner.name} ${learner.ids.join(" ")}`).includes(fold(search.trim()));
}

/** Steps that a learner has not reached fail too, and say nothing about the class, so only the current one counts. */
export function commonFailures(standings: Standing[]) {
  const failures = new Map<string, { step: number; title: string; learners: number }>();
  for (const { current } of standings) {
    if (!current) continue;
    for (const { id, title } of current.failing) {
      const key = `${current.title}/${id}`;
      failures.set(key, { step: current.number, title, learners: (failures.get(key)?.learners ?? 0) + 1 });
    }
  }
  return [...failures.values()].sort((a, b) => b.learners - a.learners || a.step - b.step);
}

export function watchPath(assignment: Assignment, learner: ClassLearner): string {
  return `/class/${encodeURIComponent(assignment.id)}/${learner.id}`;
}

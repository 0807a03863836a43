import { useState } from "preact/hooks";
import type { Lab, Step } from "../protocol";
import { useSeat } from "../seat/context";
import type { Seat } from "../seat/seat";
import { Icon } from "../ui/icon";
import { Message } from "../ui/message";
import { announce, toastTrouble } from "../ui/toast";
import { words } from "../words";
import { CHECK_ICONS, type CheckState, checkState } from "./checks";

interface Summary {
  state: CheckState;
  title: string;
  text?: string;
}

function summarize(seat: Seat, lab: Lab, step: Step): Summary {
  const verdict = seat.verdicts.value.get(step.id);
  const stale = seat.stale.value;
  if (step.passed) {
    const title = words().stepPassed(step.number);
    if (stale) return { state: "skipped", title, text: words().outOfDate };
    return { state: "passed", title, text: lab.steps.every(({ passed }) => passed) ? words().allPassed : undefined };
  }
  const outage = !seat.busy.value && (seat.outage.value !== null || (!stale && verdict?.status === "error"));
  if (outage || seat.connection.dropped.value) {
    return { state: "error", title: words().cannotCheck, text: words().notYourFault };
  }
  if (!verdict) return { state: "skipped", title: words().notChecked };
  const having = (state: CheckState) => verdict.checks.filter((check) => checkState(check) === state);
  const title = words().checksPassed(having("passed").length, verdict.checks.length);
  if (stale) return { state: "skipped", title, text: words().outOfDate };
  const [first] = [...having("failed"), ...having("waiting")];
  if (!first) return { state: "skipped", title };
  const state = checkState(first);
  return { state, title, text: state === "waiting" ? words().checkStates.waiting : first.message };
}

function showChecks(): void {
  const checks = document.getElementById("checks");
  checks?.focus({ preventScroll: true });
  checks?.scrollIntoView();
}

/** Keeps the verdict in sight while the task's text is being read. */
export function StepFooter({ lab, step, onGo }: { lab: Lab; step: Step; onGo: (step: Step) => void }) {
  const seat = useSeat();
  const [checking, setChecking] = useState(false);
  const { state, title, text } = summarize(seat, lab, step);
  const next = lab.steps[lab.steps.indexOf(step) + 1] ?? lab.steps.find(({ passed }) => !passed);

  const check = async () => {
    if (checking) return;
    setChecking(true);
    try {
      await seat.files.save();
      await seat.connection.request("check", {});
      const judged = seat.step.value;
      if (judged) announce(summarize(seat, lab, judged).title);
    } catch (error) {
      toastTrouble(error);
    }
    setChecking(false);
  };

  return (
    <div class="task-footer">
      <button type="button" class={`summary is-${state}`} onClick={showChecks}>
        <span class="mark">
          <Icon name={CHECK_ICONS[state]} />
        </span>
        <span>
          <b>{title}</b>
          {text && (
            <small>
              <Message text={text} />
            </small>
          )}
        </span>
      </button>
      {step.passed && next ? (
        <button type="button" class="primary" onClick={() => onGo(next)}>
          {words().nextStep}
          <Icon name="next" />
        </button>
      ) : (
        !seat.readOnly.value && (
          <button type="button" disabled={!seat.ready.value} aria-disabled={checking} onClick={() => void check()}>
            {checking && <Icon name="spinner" />}
            {checking ? words().checking : words().checkNow}
          </button>
        )
      )}
    </div>
  );
}

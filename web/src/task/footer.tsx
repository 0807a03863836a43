import { useState } from "preact/hooks";
import type { Lab, Step } from "../protocol";
import { useSeat } from "../seat/context";
import type { Seat } from "../seat/seat";
import { Icon, type IconName } from "../ui/icon";
import { Message } from "../ui/message";
import { announce, toastTrouble } from "../ui/toast";
import { words } from "../words";
import { checkState } from "./checks";

interface Summary {
  state: "passed" | "failed" | "error" | "skipped";
  icon: IconName;
  title: string;
  text?: string;
}

function summarize(seat: Seat, lab: Lab, step: Step): Summary {
  const verdict = seat.verdicts.value.get(step.id);
  if (step.passed) {
    const text = lab.steps.every(({ passed }) => passed) ? words().allPassed : undefined;
    return { state: "passed", icon: "check", title: words().stepPassed(step.number), text };
  }
  if (seat.outage.value || seat.connection.dropped.value || verdict?.status === "error") {
    return { state: "error", icon: "warning", title: words().cannotCheck, text: words().notYourFault };
  }
  if (!verdict) return { state: "skipped", icon: "dash", title: words().notChecked };
  const passed = verdict.checks.filter((check) => checkState(check) === "passed");
  const failing = verdict.checks.find((check) => check.status === "failed" && !check.skipped);
  return {
    state: "failed",
    icon: "cross",
    title: words().checksPassed(passed.length, verdict.checks.length),
    text: failing?.message,
  };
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
  const { state, icon, title, text } = summarize(seat, lab, step);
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
          <Icon name={icon} />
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

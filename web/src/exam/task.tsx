import type { Lab, Step } from "../protocol";
import { useSeat } from "../seat/context";
import type { Seat } from "../seat/seat";
import { TaskPane } from "../task/pane";
import { ProseView } from "../task/prose";
import { Banner } from "../ui/banner";
import { showDialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { toastTrouble } from "../ui/toast";
import { words } from "../words";
import { examWords } from "../words/exam";

function face(step: Step) {
  return (
    <>
      {step.number}
      {step.flagged && <Icon name="flag" />}
    </>
  );
}

function pillClass(step: Step): string {
  return step.flagged ? "pill flagged" : "pill";
}

/** The tasks of an exam. It shows nothing of how they are going. */
export function ExamTask({ lab }: { lab: Lab }) {
  const seat = useSeat();
  const step = seat.step.value;
  const tabOf = (each: Step) => ({
    id: each.id,
    class: pillClass(each),
    label: `${examWords().task(each.number)}: ${each.title}${each.flagged ? ` (${examWords().flagged})` : ""}`,
    content: face(each),
  });
  const number = step?.number ?? 0;
  const flag = ({ id, flagged }: Step) =>
    void seat.connection.request("flag", { step: id, flagged: !flagged }).catch(toastTrouble);
  return (
    <TaskPane
      lab={lab}
      label={examWords().tasks}
      tabOf={tabOf}
      body={(go) => (step ? <TaskText key={step.id} step={step} /> : <Introduction lab={lab} onGo={go} />)}
      footer={(go) => (
        <div class="task-footer">
          {step && !seat.readOnly.value && (
            <button
              type="button"
              aria-pressed={step.flagged}
              disabled={!seat.connection.live.value}
              onClick={() => flag(step)}
            >
              <Icon name="flag" />
              {examWords().flag}
            </button>
          )}
          <span class="spacer" />
          <button type="button" disabled={!step} onClick={() => go(lab.steps[number - 2])}>
            {examWords().previous}
          </button>
          <button
            type="button"
            class="primary"
            disabled={number === lab.steps.length}
            onClick={() => go(lab.steps[number])}
          >
            {examWords().next}
            <Icon name="next" />
          </button>
        </div>
      )}
    />
  );
}

function TaskText({ step }: { step: Step }) {
  return (
    <>
      <div class="task-title">
        <p class="facts">
          <span>{examWords().task(step.number)}</span>
          <span>{examWords().worth(step.points)}</span>
          {step.domain && <span class="tag">{step.domain}</span>}
        </p>
        <h2>{step.title}</h2>
      </div>
      <ProseView prose={step.text} />
    </>
  );
}

function askToStartOver(seat: Seat): void {
  const reset = async () => {
    await seat.files.save();
    await seat.connection.request("reset", { step: "1" });
  };
  const run = () => void reset().catch(toastTrouble);
  const label = examWords().startOver;
  showDialog({ title: label, text: examWords().startOverHelp, action: { label, danger: true, run } });
}

function Introduction({ lab, onGo }: { lab: Lab; onGo: (step: Step) => void }) {
  const seat = useSeat();
  return (
    <>
      <div class="task-title">
        <p class="facts">{words().introduction}</p>
        <h2>{lab.title}</h2>
      </div>
      <ProseView prose={lab.introduction} />
      {!lab.closed && (
        <Banner tone="info" icon="info">
          {examWords().editorRule}
        </Banner>
      )}
      <section class="outline">
        <h3>{examWords().tasks}</h3>
        <ol>
          {lab.steps.map((step) => (
            <li key={step.id}>
              <button type="button" onClick={() => onGo(step)}>
                <span class={pillClass(step)}>{face(step)}</span>
                <span>{step.title}</span>
                {step.flagged && <span class="unseen">{examWords().flagged}</span>}
                <small>{examWords().worth(step.points)}</small>
              </button>
            </li>
          ))}
        </ol>
      </section>
      {!seat.readOnly.value && (
        <div class="rescue">
          <button type="button" class="plain" disabled={!seat.ready.value} onClick={() => askToStartOver(seat)}>
            <Icon name="reset" />
            {examWords().startOver}
          </button>
        </div>
      )}
    </>
  );
}

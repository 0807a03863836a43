import { ask } from "../http";
import type { Assignment, LogEntry, Logged, Order } from "../protocol";
import { dateAndTime } from "../time";
import { showDialog, textIn } from "../ui/dialog";
import { toast, toastTrouble } from "../ui/toast";
import { words } from "../words";
import { examWords } from "../words/exam";
import { ORDERS } from "./orders";
import type { Standing } from "./standing";

export function askToOverride(assignment: Assignment, { learner, steps }: Standing): void {
  const run = async (_: string, form: FormData) => {
    const score = textIn(form, "score");
    const { change } = await ask<Logged>(ORDERS, {
      order: "override",
      assignment: assignment.id,
      learner: learner.id,
      step: textIn(form, "step") || undefined,
      score: score ? Number(score) : undefined,
      reason: textIn(form, "reason"),
    } satisfies Order);
    toast(change, 12);
  };
  const body = (
    <>
      <div class="field-pair">
        <label class="field">
          {examWords().overrideOf}
          <select name="step">
            <option value="">{examWords().wholeMark}</option>
            {assignment.steps
              .filter((_, index) => steps[index])
              .map(({ id, title, points }) => (
                <option key={id} value={id}>
                  {assignment.exam ? `${id} (${points})` : title}
                </option>
              ))}
          </select>
        </label>
        <label class="field">
          {words().score}
          <input name="score" type="number" min="0" step="1" />
        </label>
      </div>
      <label class="field">
        {examWords().reason}
        <input name="reason" required maxLength={500} autocomplete="off" />
      </label>
    </>
  );
  const label = examWords().override;
  showDialog({ title: `${label}: ${learner.name}`, text: examWords().overrideHelp, body, action: { label, run } });
}

export function showLog({ id }: Assignment): void {
  const show = (entries: LogEntry[]) => {
    const body = (
      <ol class="listing scrolls" tabIndex={0}>
        {entries.reverse().map(({ time, origin, learner, change }, index) => (
          <li key={index}>
            {learner && <b>{learner}</b>} {change}
            <small>{`${dateAndTime(time)} · ${origin}`}</small>
          </li>
        ))}
      </ol>
    );
    showDialog({ title: examWords().log, ...(entries.length > 0 ? { body } : { text: examWords().emptyLog }) });
  };
  ask<LogEntry[]>(ORDERS, { order: "log", assignment: id } satisfies Order).then(show, toastTrouble);
}

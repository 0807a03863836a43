import { useEffect, useState } from "preact/hooks";
import { TimeLeft } from "../exam/time-left";
import { ask } from "../http";
import type { Assignment, ClassLearner, ClassSeat, Exam, Logged, Order, Regrade } from "../protocol";
import { showDialog, textIn } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { Menu, MenuItem } from "../ui/menu";
import { toast } from "../ui/toast";
import { examWords } from "../words/exam";
import { ORDERS } from "./orders";
import { showLog } from "./overrides";

async function give(order: Order): Promise<void> {
  toast((await ask<Logged>(ORDERS, order)).change, 12);
}

export function askForExtraTime({ id }: Assignment, learner?: ClassLearner): void {
  const run = (_: string, form: FormData) =>
    give({ order: "extra-time", assignment: id, learner: learner?.id, minutes: Number(textIn(form, "minutes")) });
  const body = (
    <label class="field">
      {examWords().minutes}
      <input name="minutes" type="number" step="1" required autofocus />
    </label>
  );
  const text = learner ? examWords().extraTimeHelpFor(learner.name) : examWords().extraTimeHelp;
  showDialog({ title: examWords().extraTime, text, body, action: { label: examWords().extraTime, run } });
}

export function askToEndSitting({ id }: Assignment, learner: ClassLearner): void {
  const run = () => ask(ORDERS, { order: "end-sitting", assignment: id, learner: learner.id } satisfies Order);
  const label = examWords().endSitting;
  showDialog({ title: label, text: examWords().endSittingHelp(learner.name), action: { label, danger: true, run } });
}

function askToRelease({ id }: Assignment, undo: boolean): void {
  const [label, text] = undo
    ? [examWords().withdraw, examWords().withdrawHelp]
    : [examWords().release, examWords().releaseHelp];
  showDialog({ title: label, text, action: { label, run: () => give({ order: "release", assignment: id, undo }) } });
}

function askToRegrade({ id }: Assignment): void {
  const regrade = (accept: boolean) =>
    ask<Regrade>(ORDERS, { order: "regrade", assignment: id, accept } satisfies Order);
  const title = examWords().regrade;
  const run = async () => {
    const preview = await regrade(false);
    const action = preview.judged > 0 ? { label: examWords().accept, run: () => regrade(true) } : undefined;
    showDialog({ title, body: <Preview {...preview} />, action });
  };
  showDialog({ title, text: examWords().regradeHelp, action: { label: examWords().preview, run } });
}

function Preview({ judged, changes, failures }: Regrade) {
  return (
    <>
      <p>{examWords().regraded(changes.length, judged)}</p>
      <ul class="listing scrolls" tabIndex={0}>
        {changes.map(({ learner, before, after, tasks }, index) => (
          <li key={index}>
            <b>{learner}</b> {before} → {after}
            <small>{tasks.join("; ")}</small>
          </li>
        ))}
        {failures.map(([learner, why], index) => (
          <li key={`failure ${index}`}>
            <b>{learner}</b>
            <small>{examWords().notRegraded(why)}</small>
          </li>
        ))}
      </ul>
    </>
  );
}

export function ExamMenu({ assignment, exam }: { assignment: Assignment; exam: Exam }) {
  const face = (
    <>
      {examWords().actions}
      <Icon name="down" />
    </>
  );
  return (
    <Menu class="" face={face}>
      {!exam.released && <MenuItem onClick={() => askForExtraTime(assignment)}>{examWords().extraTime}</MenuItem>}
      <MenuItem onClick={() => askToRelease(assignment, exam.released)}>
        {exam.released ? examWords().withdraw : examWords().release}
      </MenuItem>
      <MenuItem onClick={() => askToRegrade(assignment)}>{examWords().regrade}</MenuItem>
      <MenuItem onClick={() => showLog(assignment)}>{examWords().log}</MenuItem>
    </Menu>
  );
}

/** `ahead` is how far the server's clock is ahead of this computer's. */
export function SittingStatus({
  seat,
  sitting,
  ahead,
}: {
  seat: ClassSeat;
  sitting: NonNullable<ClassSeat["sitting"]>;
  ahead: number;
}) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = sitting.ended ? undefined : setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [sitting.ended]);
  if (!sitting.ended)
    return <TimeLeft left={Date.parse(sitting.ends) - ahead - Math.max(now, Date.now())} paused={sitting.paused} />;
  const marked = typeof seat.mark?.score === "number";
  return <span class={marked ? "tag passed" : "tag warn"}>{marked ? examWords().marked : examWords().marking}</span>;
}

import { total } from "../points";
import type { Assignment } from "../protocol";
import { duration } from "../time";
import { Message } from "../ui/message";
import { Meter } from "../ui/meter";
import { words } from "../words";
import { examWords } from "../words/exam";
import { Failing } from "./failing";
import { commonFailures, sorted, type Standing, watchPath } from "./standing";

const MOST_LISTED = 8;

interface Props {
  assignment: Assignment;
  standings: Standing[];
}

export function Totals({ assignment, standings }: Props) {
  const count = (test: (standing: Standing) => unknown) => standings.filter(test).length;
  const scores = standings.flatMap(({ score }) => score ?? []);
  const mean = scores.length > 0 ? Math.round((10 * total(scores)) / scores.length) / 10 : "–";
  const totals = [
    [words().learners, standings.length],
    [words().online, count(({ seat }) => seat?.online)],
    assignment.exam
      ? [examWords().sitting, count(({ seat }) => seat?.sitting?.ended === false)]
      : [words().stuck, count(({ stuckFor }) => stuckFor)],
    [assignment.exam ? examWords().over : words().finished, count(({ finished }) => finished)],
    [words().meanScore, `${mean} / ${assignment.points}`],
  ];
  return (
    <dl class="totals">
      {totals.map(([label, value], index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Stuck({ assignment, standings }: Props) {
  const stuck = sorted(standings, "stuck").filter(({ stuckFor }) => stuckFor !== null);
  return (
    <section class="card insight" aria-labelledby="stuck-title">
      <h3 id="stuck-title">{words().stuck}</h3>
      {stuck.length === 0 && <p class="quiet">{words().nobodyStuck}</p>}
      <ul class="scrolls">
        {stuck.slice(0, MOST_LISTED).map(({ learner, current, stuckFor }) => {
          const [failing] = current?.failing ?? [];
          return (
            <li key={learner.id}>
              <p class="pair">
                <a href={watchPath(assignment, learner)}>{learner.name}</a>
                <span class="tag fail">{duration(stuckFor ?? 0)}</span>
              </p>
              <p>
                <span class="quiet">{current && words().step(current.number)} ·</span>{" "}
                {failing ? <Failing title={failing.title} /> : current?.title}
              </p>
              <small>
                <Message text={failing?.message ?? ""} />
              </small>
            </li>
          );
        })}
        {stuck.length > MOST_LISTED && <li class="quiet">{words().andMore(stuck.length - MOST_LISTED)}</li>}
      </ul>
    </section>
  );
}

export function FailingMost({ standings }: { standings: Standing[] }) {
  const failures = commonFailures(standings).slice(0, MOST_LISTED);
  return (
    <section class="card insight" aria-labelledby="failing-title">
      <h3 id="failing-title">{words().failingMost}</h3>
      {failures.length === 0 && <p class="quiet">{words().nothingFails}</p>}
      <ol class="scrolls" tabIndex={failures.length > 0 ? 0 : undefined}>
        {failures.map(({ step, title, learners }, index) => (
          <li key={index}>
            <p>
              <span class="quiet">{words().step(step)} ·</span> <Message text={title} />
            </p>
            <p class="share">
              <Meter value={learners} most={failures[0]?.learners ?? 1} />
              <small>{words().learnerCount(learners)}</small>
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}

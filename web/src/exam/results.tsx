import { Fetched } from "../pages/fetched";
import { Stranger } from "../pages/stranger";
import type { CheckVerdict, Overridden, Results } from "../protocol";
import type { SeatHeaderProps } from "../seat/header";
import { CHECK_ICONS, checkState } from "../task/checks";
import { Banner } from "../ui/banner";
import { Header } from "../ui/header";
import { Icon } from "../ui/icon";
import { Message } from "../ui/message";
import { Meter } from "../ui/meter";
import { words } from "../words";
import { examWords } from "../words/exam";

export function ResultsPage({ assignment, back, menu, local }: SeatHeaderProps & { local: boolean }) {
  const page = (results: Results | null) => {
    if (!results) return <Stranger />;
    const { score, max_score: most, domains, steps } = results;
    return (
      <>
        <Header title={assignment.title} back={back} menu={menu} />
        <main class="results">
          <section class="card" aria-labelledby="results-title">
            <div class="pair">
              <h2 id="results-title">{examWords().results}</h2>
              <p class="total">
                <span class="unseen">{examWords().total}</span> {outOf(score, most)}{" "}
                {score !== null && <small>{Math.floor((100 * score) / Math.max(1, most))}%</small>}
              </p>
            </div>
            <Override overridden={results.overridden} />
            {domains.length > 0 && (
              <table aria-label={examWords().byDomain}>
                <tbody>
                  {domains.map((domain) => (
                    <tr key={domain.title}>
                      <th scope="row">{domain.title}</th>
                      <td>
                        <Meter value={domain.score ?? 0} most={domain.max_score} />
                      </td>
                      <td>{outOf(domain.score, domain.max_score)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            )}
            <nav aria-label={examWords().tasks}>
              {steps.map((step) => (
                <a key={step.id} class={`tag ${toneOf(step)}`} href={`#task-${step.number}`} title={taskTitle(step)}>
                  <b>{step.number}:</b> {step.score ?? "–"}/{step.max_score}
                </a>
              ))}
            </nav>
            <a href="?work">{examWords().seeWork}</a>
            {local && (
              <p class="quiet">
                <Message text={examWords().practise} />
              </p>
            )}
          </section>
          {steps.map((step) => (
            <TaskResult key={step.id} step={step} />
          ))}
        </main>
      </>
    );
  };
  return <Fetched<Results> path={`/api/exam/${encodeURIComponent(assignment.id)}/results`}>{page}</Fetched>;
}

function outOf(score: number | null, most: number): string {
  return `${score ?? "–"} / ${most}`;
}

function Override({ overridden }: { overridden?: Overridden | null }) {
  if (!overridden) return null;
  return (
    <Banner tone="info" icon="pencil">
      {examWords().overridden(overridden.reason)}
    </Banner>
  );
}

type TaskVerdict = Results["steps"][number];

function taskTitle(step: TaskVerdict): string {
  return `${examWords().task(step.number)}: ${step.title}`;
}

function toneOf(step: TaskVerdict): string {
  return step.score === step.max_score ? "passed" : step.score ? "partial" : "fail";
}

/** The checks that count as one come together, under one title. */
function partsOf({ checks }: TaskVerdict): CheckVerdict[][] {
  const parts: CheckVerdict[][] = [];
  for (const check of checks.filter(({ status, points }) => status !== "passed" || points)) {
    const last = parts.at(-1);
    if (last?.[0]?.title === check.title && check.points === undefined) last.push(check);
    else parts.push([check]);
  }
  return parts;
}

function TaskResult({ step }: { step: TaskVerdict }) {
  return (
    <section id={`task-${step.number}`} class="card" aria-label={taskTitle(step)}>
      <div class="pair">
        <h3>{taskTitle(step)}</h3>
        <span class={`tag ${toneOf(step)}`}>{outOf(step.score, step.max_score)}</span>
      </div>
      {step.domain && <small>{step.domain}</small>}
      <Override overridden={step.overridden} />
      {step.status !== "passed" && (
        <ul>
          {partsOf(step).map(([first, ...rest], index) => first && <Part key={index} first={first} rest={rest} />)}
        </ul>
      )}
    </section>
  );
}

function Part({ first, rest }: { first: CheckVerdict; rest: CheckVerdict[] }) {
  const faults = [first, ...rest].filter(({ status, skipped }) => status !== "passed" && !skipped);
  const state = checkState(faults[0] ?? first);
  return (
    <li class={`check is-${state}`}>
      <span class="mark">
        <Icon name={CHECK_ICONS[state]} />
      </span>
      <div>
        <p class="check-title">
          <Message text={first.title} /> <span class="unseen">{words().checkStates[state]}</span>
        </p>
        {state === "skipped" && <p class="reason">{examWords().notReached}</p>}
        {faults.map((fault, index) => (
          <Reason key={index} check={fault} />
        ))}
      </div>
      {first.points !== undefined && <small>{outOf(state === "passed" ? first.points : 0, first.points)}</small>}
    </li>
  );
}

function Reason({ check }: { check: CheckVerdict }) {
  const place = check.file && [check.file, check.line].filter(Boolean).join(":");
  const found = check.found ? [{ label: place ?? words().found, text: check.found }] : [];
  return (
    <>
      <p class="reason">
        <Message text={check.message} />
      </p>
      {[...found, ...(check.details ?? [])].map(({ label, text }, index) => (
        <dl key={index}>
          <dt>{label}</dt>
          <dd>
            <pre>{text}</pre>
          </dd>
        </dl>
      ))}
    </>
  );
}

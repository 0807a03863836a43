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

function TaskResult({ step }: { step: Results["steps"][number] }) {
  const title = `${examWords().task(step.number)}: ${step.title}`;
  const tone = step.score === step.max_score ? "passed" : step.score ? "partial" : "fail";
  const checks = step.checks.filter((check) => check.status !== "passed" || check.points);
  return (
    <section class="card" aria-label={title}>
      <div class="pair">
        <h3>{title}</h3>
        <span class={`tag ${tone}`}>{outOf(step.score, step.max_score)}</span>
      </div>
      {step.domain && <small>{step.domain}</small>}
      <Override overridden={step.overridden} />
      {step.status !== "passed" && (
        <ul>
          {checks.map((check, index) => (
            <CheckResult key={index} check={check} />
          ))}
        </ul>
      )}
    </section>
  );
}

function CheckResult({ check }: { check: CheckVerdict }) {
  const state = checkState(check);
  const place = check.file && [check.file, check.line].filter(Boolean).join(":");
  const found = check.found ? [{ label: place ?? words().found, text: check.found }] : [];
  return (
    <li class={`check is-${state}`}>
      <span class="mark">
        <Icon name={CHECK_ICONS[state]} />
      </span>
      <div>
        <p class="check-title">
          <Message text={check.title} /> <span class="unseen">{words().checkStates[state]}</span>
        </p>
        {state !== "passed" && (
          <p class="reason">{state === "skipped" ? examWords().notReached : <Message text={check.message} />}</p>
        )}
        {[...found, ...(check.details ?? [])].map(({ label, text }, index) => (
          <dl key={index}>
            <dt>{label}</dt>
            <dd>
              <pre>{text}</pre>
            </dd>
          </dl>
        ))}
      </div>
      {check.points !== undefined && <small>{outOf(state === "passed" ? check.points : 0, check.points)}</small>}
    </li>
  );
}

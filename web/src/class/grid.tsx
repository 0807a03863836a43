import { useState } from "preact/hooks";
import type { Assignment } from "../protocol";
import { StateIcon } from "../task/step-state";
import { Icon } from "../ui/icon";
import { words } from "../words";
import { examWords } from "../words/exam";
import { LearnerRow } from "./row";
import { matches, type Sort, sorted, type Standing } from "./standing";

interface Props {
  assignment: Assignment;
  standings: Standing[];
  /** Those that one learner's marks can be had in. */
  formats: string[];
  /** How far the server's clock is ahead of this computer's. */
  ahead: number;
}

export function Grid({ assignment, standings, formats, ahead }: Props) {
  const [search, setSearch] = useState("");
  const [sort, setSort] = useState<Sort>(assignment.exam ? "name" : "stuck");
  const byId = assignment.exam !== null || assignment.draws_tasks;
  const found = standings.filter((standing) => matches(standing, search));
  return (
    <section class="card grid" aria-label={words().learners}>
      <div class="grid-bar">
        <input
          type="search"
          placeholder={words().search}
          aria-label={words().search}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <select
          aria-label={words().sortBy}
          value={sort}
          onChange={(event) => setSort(event.currentTarget.value as Sort)}
        >
          {Object.entries(words().sorts)
            .filter(([value]) => !assignment.exam || value !== "stuck")
            .map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
        </select>
        <small class="spacer" role="status">
          {search && words().learnerCount(found.length)}
        </small>
      </div>
      <div class="scrolls">
        <table aria-label={words().learners}>
          <thead>
            <tr>
              <th scope="col">{words().learner}</th>
              <th scope="col">{words().status}</th>
              {assignment.steps.map(({ id, title }, index) => (
                <th
                  key={id}
                  scope="col"
                  class="step"
                  title={byId ? `${id}: ${title}` : title}
                  aria-label={byId ? id : `${words().step(index + 1)}: ${title}`}
                >
                  {byId ? <span class="upright">{id}</span> : index + 1}
                </th>
              ))}
              <th scope="col" class="number">
                {words().score}
              </th>
              <th scope="col">{assignment.exam ? examWords().notes : words().whereNow}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {sorted(found, sort).map((standing) => (
              <LearnerRow
                key={standing.learner.id}
                standing={standing}
                assignment={assignment}
                formats={formats}
                ahead={ahead}
              />
            ))}
          </tbody>
        </table>
        {found.length === 0 && <p class="empty">{standings.length > 0 ? words().noMatches : words().noLearners}</p>}
      </div>
      {byId ? <p class="legend">{examWords().ownNumbers}</p> : <Legend />}
    </section>
  );
}

function Legend() {
  return (
    <p class="legend" aria-hidden="true">
      {(["passed", "partial", "solved"] as const).map((state) => (
        <span key={state}>
          <span class={`cell ${state}`}>
            <StateIcon state={state} />
          </span>
          {words().stepStates[state]}
        </span>
      ))}
      <span>
        <span class="cell current">
          <Icon name="play" />
        </span>
        {words().currentStep}
      </span>
      <span>
        <span class="cell">
          <sup>2</sup>
        </span>
        {words().hintsLegend}
      </span>
    </p>
  );
}

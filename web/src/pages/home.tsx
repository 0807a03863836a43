import { useEffect } from "preact/hooks";
import type { Me, MyAssignment } from "../protocol";
import { dateAndTime, duration, MINUTE } from "../time";
import { Header } from "../ui/header";
import { Meter } from "../ui/meter";
import { words } from "../words";
import { examWords } from "../words/exam";
import { AccountItems } from "./account";
import { Fetched } from "./fetched";
import { Schedule } from "./schedule";
import { Stranger } from "./stranger";

/** Asks for the list even where only one assignment is open. */
export const ALL_ASSIGNMENTS = "/?all";

function labPath(assignment: string): string {
  return `/lab/${encodeURIComponent(assignment)}`;
}

/** Once an exam has begun, its own clock counts, and not the window. */
function stateOf({ state, sitting }: MyAssignment): MyAssignment["state"] {
  if (!sitting) return state;
  return sitting === "running" ? "open" : "closed";
}

function Redirect({ to }: { to: string }) {
  useEffect(() => location.replace(to), [to]);
  return null;
}

export function HomePage() {
  return (
    <Fetched<Me> path="/api/me" every={MINUTE}>
      {(me) => (me ? <Assignments me={me} /> : <Stranger instructorPath="/class" />)}
    </Fetched>
  );
}

function Assignments({ me }: { me: Me }) {
  const [first, second] = me.assignments.filter((each) => stateOf(each) === "open");
  if (first && !second && !new URLSearchParams(location.search).has("all")) return <Redirect to={labPath(first.id)} />;
  return (
    <>
      <Header title={me.title} menu={<AccountItems me={me} />}>
        {!me.local && <span class="signed-in quiet">{words().signedInAs(me.name)}</span>}
      </Header>
      <main class="home">
        <h2>{words().assignments}</h2>
        {me.assignments.length === 0 && <p class="quiet">{words().noAssignments}</p>}
        <ul>
          {me.assignments.map((assignment) => (
            <AssignmentCard key={assignment.id} assignment={assignment} />
          ))}
        </ul>
      </main>
    </>
  );
}

function AssignmentCard({ assignment }: { assignment: MyAssignment }) {
  const { id, title, mode, opens, score, steps, points: most, exam, sitting } = assignment;
  const state = stateOf(assignment);
  const closedVerb = sitting === "released" ? examWords().results : words().review;
  const verb = state === "closed" ? closedVerb : score === null && !sitting ? words().begin : words().resume;
  return (
    <li class="card">
      <div>
        <h3>{title}</h3>
        <p class="facts">
          <span class="tag info">{words().modes[mode]}</span>
          <span>
            {exam
              ? examWords().summary(exam.tasks, most, duration((exam.minutes + exam.extra_minutes) * MINUTE))
              : words().stepCount(steps.length)}
          </span>
          {sitting === "running" || sitting === "ended" ? (
            <span class="tag">{examWords().states[sitting]}</span>
          ) : (
            <Schedule closes={assignment.closes} closed={state === "closed"} />
          )}
        </p>
      </div>
      {score !== null && (
        <p class="score">
          {words().points(score, most)}
          <Meter value={score} most={most} />
        </p>
      )}
      {state === "upcoming" ? (
        <span class="quiet">{opens && words().opensAt(dateAndTime(opens))}</span>
      ) : (
        <a class={state === "open" ? "button primary" : "button"} href={labPath(id)} aria-label={`${verb}: ${title}`}>
          {verb}
        </a>
      )}
    </li>
  );
}

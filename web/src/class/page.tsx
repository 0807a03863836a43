import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { LmsScores } from "../lti/scores";
import { Fetched } from "../pages/fetched";
import { Schedule } from "../pages/schedule";
import type { Assignment, ClassState } from "../protocol";
import { Socket } from "../socket";
import { dateAndTime, duration, MINUTE, now } from "../time";
import { Banner } from "../ui/banner";
import { Header } from "../ui/header";
import { Icon } from "../ui/icon";
import { InlineCode } from "../ui/inline-code";
import { Menu, MenuItem } from "../ui/menu";
import { NoticePage } from "../ui/notice";
import { panelOf, Tabs } from "../ui/tabs";
import { words } from "../words";
import { examWords } from "../words/exam";
import { ExamMenu } from "./exam";
import { Grid } from "./grid";
import { FailingMost, Stuck, Totals } from "./insights";
import { askForMarks } from "./marks";
import { askForJoinLink, askForLinks, askToAdd, askToRevokeJoinLink } from "./orders";
import { standingOf } from "./standing";

export function ClassPage() {
  return (
    <Fetched<ClassState> path="/api/class">
      {(state) =>
        state ? (
          <LiveClass first={state} />
        ) : (
          <NoticePage icon="key" title={words().openLink} text={words().openInstructorLink} />
        )
      }
    </Fetched>
  );
}

function follow(first: ClassState) {
  const stamp = (state: ClassState) => ({ state, received: Date.now() });
  const latest = signal(stamp(first));
  const socket = new Socket<ClassState>("/api/class/live", "/api/class", {
    message: (state) => (latest.value = stamp(state)),
  });
  return { latest, socket };
}

function LiveClass({ first }: { first: ClassState }) {
  const [{ latest, socket }] = useState(() => follow(first));
  const [fragment, setFragment] = useState(location.hash.slice(1));
  if (socket.state.value === "signed-out")
    return <NoticePage icon="key" title={words().signedOut} text={words().openInstructorLink} />;

  const { state, received } = latest.value;
  // This computer's clock may be wrong, so it only measures the time since the server last spoke.
  const serverNow = Date.parse(state.now) + Math.max(0, now.value - received);
  const { assignments } = state;
  const assignment =
    assignments.find(({ id }) => encodeURIComponent(id) === fragment) ??
    assignments.find((each) => each.state === "open") ??
    assignments[0];
  const choose = (id: string) => {
    history.replaceState(null, "", `#${encodeURIComponent(id)}`);
    setFragment(encodeURIComponent(id));
  };

  return (
    <>
      <Header title={state.title}>
        <span class="tag info">{words().instructor}</span>
        <InviteMenu roster={state.has_roster} />
      </Header>
      <div class="banners" aria-live="polite">
        {socket.state.value === "dropped" && (
          <Banner tone="warn" icon="spinner">
            <b>{words().dropped}</b> {words().outOfDate} {words().retrying}
          </Banner>
        )}
      </div>
      <main class="class">
        {assignment && assignments.length > 1 && (
          <Tabs
            name="assignment"
            label={words().assignments}
            tabs={assignments.map(({ id, title }) => ({ id, content: title }))}
            selected={assignment.id}
            onSelect={choose}
          />
        )}
        {assignment ? (
          <AssignmentView
            state={state}
            assignment={assignment}
            serverNow={serverNow}
            ahead={Date.parse(state.now) - received}
          />
        ) : (
          <p class="empty">{words().noAssignments}</p>
        )}
      </main>
    </>
  );
}

function InviteMenu({ roster }: { roster: boolean }) {
  const face = (
    <>
      {words().invite}
      <Icon name="down" />
    </>
  );
  return (
    <Menu class="" face={face}>
      <MenuItem onClick={askToAdd}>{words().addLearner}</MenuItem>
      {roster ? (
        <MenuItem onClick={askForLinks}>{words().downloadLinks}</MenuItem>
      ) : (
        <>
          <MenuItem onClick={askForJoinLink}>{words().newJoinLink}</MenuItem>
          <MenuItem onClick={askToRevokeJoinLink}>{words().revokeJoinLink}</MenuItem>
        </>
      )}
    </Menu>
  );
}

function AssignmentView({
  state,
  assignment,
  serverNow,
  ahead,
}: {
  state: ClassState;
  assignment: Assignment;
  serverNow: number;
  ahead: number;
}) {
  const { exam } = assignment;
  const standings = state.learners.map((learner) => standingOf(learner, assignment, serverNow));
  return (
    <div
      class={exam ? "assignment wide" : "assignment"}
      {...(state.assignments.length > 1 && panelOf("assignment", assignment.id))}
    >
      <div class="overview">
        <div class="spacer">
          <h2>{assignment.title}</h2>
          <p class="facts">
            <span class="tag info">{words().modes[assignment.mode]}</span>
            {exam && <span>{examWords().summary(exam.tasks, assignment.points, duration(exam.minutes * MINUTE))}</span>}
            {exam && exam.extra_minutes > 0 && <span class="tag">{examWords().extraForAll(exam.extra_minutes)}</span>}
            {exam?.released && <span class="tag passed">{examWords().released}</span>}
            {assignment.state === "upcoming" && assignment.opens && (
              <span class="tag">{words().opensAt(dateAndTime(assignment.opens))}</span>
            )}
            <Schedule closes={assignment.closes} closed={assignment.state === "closed"} />
            <span>
              {words().assignmentId} <InlineCode text={assignment.id} copyable />
            </span>
          </p>
        </div>
        <Totals assignment={assignment} standings={standings} />
        <div class="actions">
          {exam && <ExamMenu assignment={assignment} exam={exam} />}
          <LmsScores assignment={assignment} />
          <button type="button" class="primary" onClick={() => askForMarks(assignment, state.formats)}>
            <Icon name="download" />
            {words().downloadMarks}
          </button>
        </div>
      </div>
      <Grid assignment={assignment} standings={standings} formats={state.formats_for_one} ahead={ahead} />
      {!exam && (
        <div class="insights">
          <Stuck assignment={assignment} standings={standings} />
          <FailingMost standings={standings} />
        </div>
      )}
    </div>
  );
}

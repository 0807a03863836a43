import { ExamPage } from "../exam/page";
import type { ClassState, Me } from "../protocol";
import { Workspace } from "../seat/workspace";
import { dateAndTime } from "../time";
import { NoticePage } from "../ui/notice";
import { words } from "../words";
import { AccountItems } from "./account";
import { Fetched } from "./fetched";
import { ALL_ASSIGNMENTS } from "./home";
import { Stranger } from "./stranger";

export function LabPage({ assignment: id }: { assignment: string }) {
  const page = (me: Me | null) => {
    if (!me) return <Stranger />;
    const back = { href: ALL_ASSIGNMENTS, label: words().allAssignments };
    const assignment = me.assignments.find((each) => each.id === id);
    if (!assignment) return <DeadEnd title={words().notFound} {...back} />;
    if (assignment.state === "upcoming" && !assignment.sitting) {
      const text = assignment.opens ? words().opensAt(dateAndTime(assignment.opens)) : undefined;
      return <NotOpen assignment={id} text={text} {...back} />;
    }
    const props = { assignment, back: me.assignments.length > 1 ? back : undefined, menu: <AccountItems me={me} /> };
    return assignment.exam ? <ExamPage {...props} me={me} exam={assignment.exam} /> : <Workspace {...props} />;
  };
  return <Fetched<Me> path="/api/me">{page}</Fetched>;
}

export function WatchPage({ assignment: id, learner: learnerId }: { assignment: string; learner: string }) {
  const page = (state: ClassState | null) => {
    if (!state) return <NoticePage icon="key" title={words().openLink} text={words().openInstructorLink} />;
    const back = { href: `/class#${encodeURIComponent(id)}`, label: words().classView };
    const assignment = state.assignments.find((each) => each.id === id);
    const learner = state.learners.find((each) => String(each.id) === learnerId);
    if (!assignment || !learner) return <DeadEnd title={words().notFound} {...back} />;
    return <Workspace assignment={assignment} learner={learner} back={back} />;
  };
  return <Fetched<ClassState> path="/api/class">{page}</Fetched>;
}

/** People open an exam's link early, and wait. */
function NotOpen({ assignment, ...rest }: { assignment: string; text?: string; href: string; label: string }) {
  const page = (me: Me | null) => {
    if (me?.assignments.some(({ id, state }) => id === assignment && state !== "upcoming")) location.reload();
    return <DeadEnd title={words().notOpen} {...rest} />;
  };
  return (
    <Fetched<Me> path="/api/me" every={5000}>
      {page}
    </Fetched>
  );
}

function DeadEnd({ title, text, href, label }: { title: string; text?: string; href: string; label: string }) {
  return (
    <NoticePage icon="info" title={title} text={text}>
      <a class="button" href={href}>
        {label}
      </a>
    </NoticePage>
  );
}

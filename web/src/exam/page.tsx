import { useState } from "preact/hooks";
import type { Exam, Me, MyAssignment } from "../protocol";
import type { SeatHeaderProps } from "../seat/header";
import { Workspace } from "../seat/workspace";
import { dateAndTime, duration, MINUTE, now } from "../time";
import { Header } from "../ui/header";
import { Notice } from "../ui/notice";
import { examWords } from "../words/exam";
import { ExamEnded } from "./ended";
import { ResultsPage } from "./results";

interface Props extends SeatHeaderProps {
  me: Me;
  assignment: MyAssignment;
  exam: Exam;
}

/** Opening the seat starts the clock, so that waits for a click. */
export function ExamPage({ me, exam, ...props }: Props) {
  const { assignment, back, menu } = props;
  const [started, setStarted] = useState(false);
  if (assignment.sitting === "ended") return <ExamEnded {...props} />;
  if (assignment.sitting === "released" && !new URLSearchParams(location.search).has("work")) {
    return <ResultsPage {...props} local={me.local} />;
  }
  if (assignment.sitting === "released") {
    return <Workspace {...props} back={{ href: location.pathname, label: examWords().results }} />;
  }
  if (assignment.sitting || started) return <Workspace {...props} />;
  return (
    <>
      <Header title={me.title} back={back} menu={menu} />
      <main class="centre">
        {assignment.state === "closed" ? (
          <Notice icon="lock" title={examWords().missed} text={examWords().missedHelp} />
        ) : (
          <Rules assignment={assignment} exam={exam} onStart={() => setStarted(true)} />
        )}
      </main>
    </>
  );
}

function Rules({ assignment, exam, onStart }: { assignment: MyAssignment; exam: Exam; onStart: () => void }) {
  const { title, points, closes } = assignment;
  const time = (exam.minutes + exam.extra_minutes) * MINUTE;
  return (
    <Notice icon="clock" title={title} text={examWords().summary(exam.tasks, points, duration(time))}>
      <ul class="rules">
        {examWords().rules.map((rule) => (
          <li key={rule}>{rule}</li>
        ))}
        {closes && Date.parse(closes) - now.value < time && (
          <li>
            <b>{examWords().closesFirst(dateAndTime(closes))}</b>
          </li>
        )}
      </ul>
      <button type="button" class="primary" onClick={onStart}>
        {examWords().start}
      </button>
    </Notice>
  );
}

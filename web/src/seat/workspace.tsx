import { useState } from "preact/hooks";
import { UnsavedFiles } from "../editor/unsaved";
import { ExamEnded } from "../exam/ended";
import { ExamTask } from "../exam/task";
import { askBeforeLeaving } from "../pages/leaving";
import type { Assignment, ClassLearner, Lab, Mode } from "../protocol";
import { Task } from "../task/task";
import { TerminalPane } from "../terminal/pane";
import { Divider } from "../ui/divider";
import { NoticePage } from "../ui/notice";
import { words } from "../words";
import { SeatContext, useSeat } from "./context";
import { SeatHeader, type SeatHeaderProps } from "./header";
import { cyclePanes } from "./panes";
import { Seat } from "./seat";
import { SeatBanners, SeatNotice } from "./status";
import { Tools } from "./tools";

function openSeat(assignment: Assignment, learner?: ClassLearner): Seat {
  const seat = new Seat(assignment.id, learner);
  addEventListener("keydown", cyclePanes, true);
  askBeforeLeaving({
    isAtWork: () => seat.connection.live.value && !seat.readOnly.value,
    hasUnsaved: () => seat.files.unsaved().length > 0,
  });
  return seat;
}

export function Workspace(props: SeatHeaderProps) {
  const [seat] = useState(() => openSeat(props.assignment, props.learner));
  if (seat.connection.socket.state.value === "signed-out") {
    return (
      <NoticePage
        icon="key"
        title={words().signedOut}
        text={seat.watching ? words().openInstructorLink : words().signedOutHelp}
      >
        <UnsavedFiles files={seat.files} />
      </NoticePage>
    );
  }
  if (seat.countdown.clock.value?.ended && !seat.watching && !props.assignment.exam?.released) {
    return (
      <ExamEnded {...props}>
        <UnsavedFiles files={seat.files} />
      </ExamEnded>
    );
  }
  const lab = seat.lab.value;
  return (
    <SeatContext.Provider value={seat}>
      <SeatHeader {...props} />
      <SeatBanners />
      {lab && seat.layout.restored.value ? (
        <Panes lab={lab} mode={props.assignment.mode} />
      ) : (
        <main class="centre" aria-live="polite">
          <SeatNotice />
        </main>
      )}
    </SeatContext.Provider>
  );
}

function Panes({ lab, mode }: { lab: Lab; mode: Mode }) {
  const { layout, connection, files } = useSeat();
  const { taskShare, toolShare, panes } = layout.view.value;
  const awake = connection.seat.value?.state === "awake";
  return (
    <main class="workspace" style={{ "--task": `${taskShare}%`, "--tools": `${toolShare}%` }}>
      {lab.is_exam ? <ExamTask lab={lab} /> : <Task lab={lab} mode={mode} />}
      <Divider
        label={words().resizeTask}
        orientation="vertical"
        share={taskShare}
        onMove={(share) => layout.change({ taskShare: share })}
      />
      <div class="bench">
        <div class={`stack show-${lab.closed ? "tools" : panes}`} inert={!awake}>
          <Tools alone={lab.closed} />
          {!lab.closed && panes === "both" && (
            <Divider
              label={words().resizeTools}
              orientation="horizontal"
              share={toolShare}
              onMove={(share) => layout.change({ toolShare: share })}
            />
          )}
          {!lab.closed && <TerminalPane />}
        </div>
        <div aria-live="polite">
          {!awake && (
            <div class="veil centre">
              <SeatNotice />
              <UnsavedFiles files={files} />
            </div>
          )}
        </div>
      </div>
    </main>
  );
}

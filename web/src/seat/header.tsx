import type { ComponentChildren } from "preact";
import { ExamBar } from "../exam/bar";
import { Schedule } from "../pages/schedule";
import { earned, total } from "../points";
import { readerMode } from "../preferences";
import type { Assignment, ClassLearner } from "../protocol";
import { Header } from "../ui/header";
import { Icon } from "../ui/icon";
import { MenuItem } from "../ui/menu";
import { Meter } from "../ui/meter";
import { words } from "../words";
import { useSeat } from "./context";
import { showShortcuts } from "./shortcuts";

export interface SeatHeaderProps {
  assignment: Assignment;
  /** Whose seat the instructor watches. Without it, the seat is one's own. */
  learner?: ClassLearner;
  back?: { href: string; label: string };
  menu?: ComponentChildren;
}

export function SeatHeader({ assignment, learner, back, menu }: SeatHeaderProps) {
  const seat = useSeat();
  const lab = seat.lab.value;
  const steps = lab?.steps ?? [];
  const passed = steps.filter((step) => step.passed).length;
  const languages = {
    all: lab?.languages ?? [],
    current: lab?.language ?? "",
    choose: (tag: string) => seat.chooseLanguage(tag),
  };
  const reading = readerMode.value === "on";
  const items = (
    <>
      <MenuItem role="menuitemcheckbox" checked={reading} onClick={() => (readerMode.value = reading ? "off" : "on")}>
        {words().readerMode}
      </MenuItem>
      <MenuItem onClick={showShortcuts}>{words().keyboard}</MenuItem>
      {menu}
    </>
  );
  return (
    <Header title={lab?.title ?? assignment.title} back={back} languages={learner ? undefined : languages} menu={items}>
      <span class="watch" role="status">
        {(learner !== undefined || (seat.watchers.value > 0 && seat.connection.live.value)) && (
          <span class="tag strong" title={learner && words().watchingHelp}>
            <Icon name="eye" />
            <span>{learner ? words().watching(learner.name) : words().watched}</span>
          </span>
        )}
      </span>
      {assignment.mode === "graded" && <span class="tag info">{words().modes.graded}</span>}
      <ExamBar />
      {lab && !lab.is_exam && (
        <>
          <Schedule closes={lab.closes} closed={lab.closed} />
          <p class="progress">
            <Meter value={passed} most={steps.length} />
            <b>{words().stepsPassed(passed, steps.length)}</b>
            <span class="quiet">
              {words().points(total(steps.map(earned)), total(steps.map((step) => step.points)))}
            </span>
          </p>
        </>
      )}
    </Header>
  );
}

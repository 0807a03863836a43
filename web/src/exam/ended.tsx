import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get } from "../http";
import { leaveFor } from "../pages/leaving";
import type { Me } from "../protocol";
import type { SeatHeaderProps } from "../seat/header";
import { Header } from "../ui/header";
import { Notice } from "../ui/notice";
import { examWords } from "../words/exam";

const PERIOD = 3000;

/** It gives way by itself to the results, or to the tasks if the sitting is opened again. */
export function ExamEnded({ assignment, back, menu, children }: SeatHeaderProps & { children?: ComponentChildren }) {
  const [local, setLocal] = useState<boolean | null>(null);
  useEffect(() => {
    const look = async () => {
      const me = await get<Me>("/api/me").catch(() => null);
      const state = me?.assignments.find(({ id }) => id === assignment.id)?.sitting;
      if (me) setLocal(me.local);
      if (!state || state === "ended") return;
      clearInterval(timer);
      leaveFor(location.pathname);
    };
    const timer = setInterval(() => void look(), PERIOD);
    void look();
    return () => clearInterval(timer);
  }, [assignment.id]);
  const text = local === null ? undefined : local ? examWords().endedAloneHelp : examWords().endedHelp;
  return (
    <>
      <Header title={assignment.title} back={back} menu={menu} />
      <main class="centre">
        <Notice icon="lock" title={examWords().ended} text={text}>
          {children}
        </Notice>
      </main>
    </>
  );
}

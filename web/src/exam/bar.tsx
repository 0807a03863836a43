import { post } from "../http";
import { useSeat } from "../seat/context";
import type { Seat } from "../seat/seat";
import { refusal } from "../trouble";
import { showDialog } from "../ui/dialog";
import { examWords } from "../words/exam";
import { TimeLeft } from "./time-left";

function askToFinish(seat: Seat): void {
  const run = async () => {
    await seat.files.save();
    if (seat.files.unsaved().length > 0) throw refusal(examWords().finishUnsaved);
    await post(`/api/exam/${encodeURIComponent(seat.assignment)}/finish`);
  };
  const flagged = seat.lab.value?.steps.filter((step) => step.flagged).length ?? 0;
  showDialog({
    title: examWords().finishTitle,
    text: examWords().finishHelp(flagged),
    action: { label: examWords().finish, danger: true, run },
  });
}

/** What an exam has in the header, where a lab has its score. */
export function ExamBar() {
  const seat = useSeat();
  const clock = seat.countdown.clock.value;
  if (!clock || clock.ended) return null;
  return (
    <>
      <TimeLeft left={seat.countdown.left.value ?? 0} paused={clock.paused} />
      {!seat.watching && (
        <button type="button" onClick={() => askToFinish(seat)}>
          {examWords().finish}
        </button>
      )}
    </>
  );
}

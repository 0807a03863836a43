import { MINUTE, stopwatch } from "../time";
import { Icon } from "../ui/icon";
import { examWords } from "../words/exam";

export function TimeLeft({ left, paused }: { left: number; paused: boolean }) {
  const tone = paused ? "warn" : left <= 5 * MINUTE ? "fail" : left <= 15 * MINUTE ? "warn" : "info";
  return (
    <span class={`tag time-left ${tone}`} role="timer" aria-label={examWords().timeLeft}>
      <Icon name="clock" />
      {stopwatch(left)}
      {paused && ` · ${examWords().paused}`}
    </span>
  );
}

import { computed, signal } from "@preact/signals";
import type { Clock } from "../protocol";
import type { Connection } from "../seat/connection";
import { MINUTE } from "../time";
import { toast } from "../ui/toast";
import { examWords } from "../words/exam";

const WARNINGS = [1, 5, 15, 30];
const TICK = 200;
/** The editor stops this early, at what the clock shows as 0:00, so that its last save reaches the seat in time. */
const LAST_SAVE = 1000;

/** The server's clock for one sitting. This computer's own may be wrong, so it only measures how long ago that spoke. */
export class Countdown {
  readonly clock = signal<Clock | null>(null);
  /** In milliseconds. */
  readonly left = signal<number | null>(null);
  readonly isUp = computed(() => this.left.value !== null && this.left.value < LAST_SAVE);
  private heard = { at: 0, left: 0 };

  constructor(connection: Connection) {
    connection.listen((message) => {
      if (message.type !== "clock") return;
      if (!this.clock.value) setInterval(() => this.tick(), TICK);
      const before = this.clock.value;
      const added = before ? Math.round((Date.parse(message.ends) - Date.parse(before.ends)) / MINUTE) : 0;
      const isNews =
        added !== 0 && before?.paused === false && !message.paused && !message.ended && !connection.watching;
      if (isNews) toast(added > 0 ? examWords().extended(added) : examWords().shortened(-added), 20);
      this.heard = {
        at: performance.now(),
        left: message.ended ? 0 : Date.parse(message.ends) - Date.parse(message.now),
      };
      this.clock.value = message;
      this.tick();
    });
  }

  private tick(): void {
    const before = this.left.value ?? 0;
    const left = Math.max(0, this.heard.left - (this.clock.value?.paused ? 0 : performance.now() - this.heard.at));
    this.left.value = left;
    const warning = WARNINGS.find((minutes) => left <= minutes * MINUTE && before > minutes * MINUTE);
    if (warning && left > 0) toast(examWords().warning(Math.ceil(left / MINUTE)), 20);
  }
}

import { dateAndTime, duration, MINUTE, now } from "../time";
import { Icon } from "../ui/icon";
import { words } from "../words";

const SOON = 60 * MINUTE;

export function Schedule({ closes, closed }: { closes: string | null; closed: boolean }) {
  if (closed) {
    return (
      <span class="tag">
        <Icon name="lock" />
        {words().closed}
      </span>
    );
  }
  if (!closes) return null;
  const left = Date.parse(closes) - now.value;
  return (
    <time class={left < SOON ? "tag warn" : "tag"} dateTime={closes} title={dateAndTime(closes)}>
      <Icon name="clock" />
      {left < SOON ? words().closesIn(duration(left)) : words().closesAt(dateAndTime(closes))}
    </time>
  );
}

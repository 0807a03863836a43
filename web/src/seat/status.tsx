import { isOutage } from "../trouble";
import { Banner } from "../ui/banner";
import { TroubleText } from "../ui/message";
import { Notice } from "../ui/notice";
import { words } from "../words";
import { examWords } from "../words/exam";
import { useSeat } from "./context";

/** What stands in for a seat that is not awake. */
export function SeatNotice() {
  const { connection, watching } = useSeat();
  const seat = connection.seat.value;
  const wake = (label: string) => (
    <button type="button" class="primary" onClick={() => connection.wake()}>
      {label}
    </button>
  );
  switch (seat?.state) {
    case "asleep":
      return (
        <Notice icon="moon" title={words().asleep} text={words().asleepHelp}>
          {wake(words().wake)}
        </Notice>
      );
    case "queued":
      return <Notice icon="clock" title={words().queued(seat.place)} text={words().queuedHelp} />;
    case "failed":
      if (!isOutage(seat.error)) {
        return (
          <Notice icon="info" title={words().refused}>
            <p class="quiet">
              <TroubleText trouble={seat.error} />
            </p>
            {wake(words().tryAgain)}
          </Notice>
        );
      }
      return (
        <Notice icon="warning" tone="warn" title={words().failed} text={watching ? undefined : words().notYourFault}>
          <p class="well">
            <TroubleText trouble={seat.error} />
          </p>
          {wake(words().tryAgain)}
        </Notice>
      );
    case "starting":
      return <Notice icon="spinner" title={words().starting} text={words().startingHelp} />;
    default:
      return <Notice icon="spinner" title={words().loading} />;
  }
}

export function SeatBanners() {
  const seat = useSeat();
  const { dropped, live } = seat.connection;
  const clock = seat.countdown.clock.value;
  return (
    <div class="banners" aria-live="polite">
      {dropped.value && (
        <Banner tone="warn" icon="spinner">
          <b>{words().dropped}</b> {seat.readOnly.value ? words().retrying : words().droppedHelp}{" "}
          {clock?.ended === false && !seat.watching && examWords().droppedHelp}
        </Banner>
      )}
      {clock?.paused && !dropped.value && (
        <Banner tone="warn" icon="clock">
          {examWords().pausedHelp}
        </Banner>
      )}
      {live.value && seat.outage.value && !seat.busy.value && (
        <Banner tone="warn" icon="warning">
          {clock ? (
            words().retrying
          ) : (
            <>
              <b>{words().outage}</b> {words().notYourFault}
            </>
          )}{" "}
          <TroubleText trouble={seat.outage.value} />
        </Banner>
      )}
      {live.value && seat.busy.value && (
        <Banner tone="info" icon="spinner">
          {words().busy[seat.busy.value]}
        </Banner>
      )}
      {seat.lab.value?.closed && (
        <Banner tone="info" icon="lock">
          {words().closedHelp}
        </Banner>
      )}
    </div>
  );
}

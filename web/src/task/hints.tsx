import { useEffect, useRef, useState } from "preact/hooks";
import type { Mode, Step } from "../protocol";
import { useSeat } from "../seat/context";
import { Icon } from "../ui/icon";
import { toastTrouble } from "../ui/toast";
import { words } from "../words";
import { ProseView } from "./prose";

export function Hints({ step, mode }: { step: Step; mode: Mode }) {
  const seat = useSeat();
  const given = step.hints.length;
  const [asked, setAsked] = useState(0);
  const [pending, setPending] = useState(false);
  const newest = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (given === asked) newest.current?.focus();
  }, [given, asked]);

  const askForHint = ({ detail: clicks }: MouseEvent) => {
    // A double click should not cost two hints.
    if (clicks > 1 || pending) return;
    setPending(true);
    setAsked(given + 1);
    void seat.connection
      .request("hint", { step: step.id })
      .catch(toastTrouble)
      .finally(() => setPending(false));
  };
  const offered = given < step.hint_count && !seat.readOnly.value;
  if (given === 0 && !offered) return null;
  return (
    <section class="hints" aria-label={words().hints}>
      {step.hints.map((hint, index) => (
        <div key={index} ref={index === given - 1 ? newest : undefined} class="hint" tabIndex={-1}>
          <h3>
            <Icon name="bulb" />
            {words().hint(index + 1)}
          </h3>
          <ProseView prose={hint} />
        </div>
      ))}
      {offered && (
        <p class="facts">
          <button type="button" disabled={!seat.ready.value} aria-disabled={pending} onClick={askForHint}>
            <Icon name="bulb" />
            {words().showHint(given + 1, step.hint_count)}
          </button>
          {mode === "graded" && <small>{words().hintsCounted}</small>}
        </p>
      )}
    </section>
  );
}

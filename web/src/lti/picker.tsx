import { useState } from "preact/hooks";
import { ask } from "../http";
import type { Trouble } from "../protocol";
import { troubleOf } from "../trouble";
import { Banner } from "../ui/banner";
import { Header } from "../ui/header";
import { TroubleText } from "../ui/message";
import { words } from "../words";
import { ltiWords } from "../words/lti";
import type { Offer, PickAnswer } from "./protocol";

function returnToLms({ url, jwt }: PickAnswer): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action: url });
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "JWT", value: jwt }));
  document.body.append(form);
  form.submit();
}

export function Picker({ offer }: { offer: Offer }) {
  const [sending, setSending] = useState(false);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  const pick = (assignment: string) => {
    setSending(true);
    ask<PickAnswer>("/api/lti/pick", { ticket: offer.ticket, assignment }).then(returnToLms, (error: unknown) => {
      setTrouble(troubleOf(error));
      setSending(false);
    });
  };
  return (
    <>
      <Header title={offer.title} />
      <main class="home">
        <h2>{ltiWords().pickAssignment}</h2>
        {trouble && (
          <Banner tone="fail" icon="warning" role="alert">
            <TroubleText trouble={trouble} />
          </Banner>
        )}
        <ul>
          {offer.assignments.map(({ id, title, mode, points }) => (
            <li key={id} class="card">
              <div>
                <h3>{title}</h3>
                <p class="facts">
                  <span class="tag info">{words().modes[mode]}</span>
                  <code>{id}</code>
                  <span>{ltiWords().points(points)}</span>
                </p>
              </div>
              <button
                type="button"
                class="primary"
                disabled={sending}
                aria-label={`${ltiWords().pick}: ${title} (${id})`}
                onClick={() => pick(id)}
              >
                {ltiWords().pick}
              </button>
            </li>
          ))}
        </ul>
      </main>
    </>
  );
}

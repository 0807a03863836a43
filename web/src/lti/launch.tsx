import { useEffect, useState } from "preact/hooks";
import { ask } from "../http";
import type { Trouble } from "../protocol";
import { refusal, troubleOf } from "../trouble";
import { TroubleText } from "../ui/message";
import { NoticePage } from "../ui/notice";
import { words } from "../words";
import { ltiWords } from "../words/lti";
import { Picker } from "./picker";
import type { LaunchAnswer, LoginAnswer, Offer } from "./protocol";
import { canKeepSecret, keepSecret, takeSecret } from "./secret";

type Outcome = { offer: Offer } | { newWindow: string } | { trouble: Trouble };

const isFramed = window.top !== window.self;

function platformParameters(): URLSearchParams {
  return new URLSearchParams(atob(document.querySelector<HTMLMetaElement>("meta[name=lti]")?.content ?? ""));
}

/**
 * A frame on another site cannot stay signed in, so a seat needs a window of its own. The LMS may answer a login
 * only once, so the frame does not try first. Deep linking signs nobody in, and has to end in the frame that the LMS watches.
 */
async function logIn(parameters: URLSearchParams): Promise<Outcome | null> {
  if (!parameters.has("iss")) throw refusal(ltiWords().beginInLms);
  const isDeepLinking = /\/lti\/pick(\?|$)/.test(parameters.get("target_link_uri") ?? "");
  if (isFramed && !(isDeepLinking && canKeepSecret())) return { newWindow: `/lti/login?${parameters.toString()}` };
  const { url, state, secret } = await ask<LoginAnswer>("/api/lti/login", Object.fromEntries(parameters));
  keepSecret(state, secret);
  location.replace(url);
  return null;
}

async function launch(parameters: URLSearchParams): Promise<Outcome | null> {
  const error = parameters.get("error_description") ?? parameters.get("error");
  if (error) throw refusal(ltiWords().lmsRefused(error.slice(0, 300)));
  const token = parameters.get("id_token");
  if (!token) throw refusal(ltiWords().beginInLms);
  const state = parameters.get("state") ?? "";
  const secret = takeSecret(state);
  const answer = await ask<LaunchAnswer>("/api/lti/launch", { id_token: token, state, secret });
  if ("ticket" in answer) return { offer: answer };
  if (isFramed) return { newWindow: answer.path };
  location.replace(answer.path);
  return null;
}

export function LtiPage() {
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  useEffect(() => {
    const step = location.pathname === "/lti/login" ? logIn : launch;
    step(platformParameters()).then(setOutcome, (error: unknown) => setOutcome({ trouble: troubleOf(error) }));
  }, []);

  if (!outcome) return <NoticePage icon="spinner" title={ltiWords().opening} />;
  if ("offer" in outcome) return <Picker offer={outcome.offer} />;
  if ("newWindow" in outcome) {
    return (
      <NoticePage icon="enlarge" title={ltiWords().needsWindow} text={ltiWords().needsWindowHelp}>
        <a class="button primary" href={outcome.newWindow} target="_blank" rel="noopener">
          {ltiWords().openWindow}
        </a>
      </NoticePage>
    );
  }
  return (
    <NoticePage icon="warning" tone="warn" title={words().enterFailed}>
      <p class="quiet lti-trouble" role="alert">
        <TroubleText trouble={outcome.trouble} />
      </p>
    </NoticePage>
  );
}

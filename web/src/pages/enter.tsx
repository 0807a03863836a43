import { useEffect, useState } from "preact/hooks";
import { ask } from "../http";
import type { Entered, Entry, Trouble } from "../protocol";
import { troubleOf } from "../trouble";
import { Banner } from "../ui/banner";
import { TroubleText } from "../ui/message";
import { NoticePage } from "../ui/notice";
import { words } from "../words";

/** Keeps the secret out of the history, and off a shared screen. */
function takeSecret(): string {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  // A link that is opened in this tab changes only the fragment, which loads nothing.
  addEventListener("hashchange", () => location.reload());
  return secret;
}

export function EnterPage() {
  const [secret] = useState(takeSecret);
  const [joining, setJoining] = useState<{ title: string } | null>(null);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  const [sending, setSending] = useState(false);

  const enter = async (entry: Entry) => {
    if (sending) return;
    setSending(true);
    setTrouble(null);
    try {
      const entered = await ask<Entered>("/api/enter", entry);
      if (entered.role !== "needs-name") {
        location.replace(entered.role === "instructor" ? "/class" : "/");
        return;
      }
      setJoining(entered);
    } catch (error) {
      setTrouble(troubleOf(error));
    }
    setSending(false);
  };
  useEffect(() => {
    if (secret) void enter({ secret });
  }, []);

  if (!secret) return <NoticePage icon="key" title={words().openLink} text={words().noSecret} />;
  if (joining) {
    return (
      <NoticePage icon="prompt" title={joining.title}>
        <NameForm trouble={trouble} onName={(name) => void enter({ secret, name })} />
      </NoticePage>
    );
  }
  if (!trouble) return <NoticePage icon="spinner" title={words().entering} />;
  return (
    <NoticePage icon="warning" tone="warn" title={words().enterFailed}>
      <p class="quiet" role="alert">
        <TroubleText trouble={trouble} />
      </p>
      <button type="button" onClick={() => void enter({ secret })}>
        {words().tryAgain}
      </button>
    </NoticePage>
  );
}

interface FormProps {
  trouble: Trouble | null;
  onName: (name: string) => void;
}

function NameForm({ trouble, onName }: FormProps) {
  const [name, setName] = useState("");
  useEffect(() => document.querySelector("input")?.focus(), []);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onName(name.trim());
      }}
    >
      <label class="field">
        {words().yourName}
        <input
          required
          pattern=".*\S.*"
          autocomplete="name"
          aria-describedby="name-help"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </label>
      <small id="name-help">{words().nameHelp}</small>
      {trouble && (
        <Banner tone="fail" icon="warning" role="alert">
          <TroubleText trouble={trouble} />
        </Banner>
      )}
      <button class="primary">{words().join}</button>
    </form>
  );
}

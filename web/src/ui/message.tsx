import type { Trouble } from "../protocol";

/** Text in which commands stand between backticks. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** labrun's messages begin in lower case, as on a command line. The name of a file or a program has to stay so. */
function asSentence(text: string): string {
  return text.replace(/^(?!etcd|kubectl|labrun|bwrap)[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}

export function TroubleText({ trouble }: { trouble: Trouble }) {
  return (
    <span class="trouble">
      <span>
        <Message text={asSentence(trouble.message)} />
      </span>{" "}
      {trouble.help && (
        <span>
          <Message text={asSentence(trouble.help)} />
        </span>
      )}
    </span>
  );
}

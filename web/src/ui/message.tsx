import type { Trouble } from "../protocol";

/** Text in which commands stand between backticks. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

const OPENING_WORD = /^(an?|the|this|that|there|your?|no|too|cannot|could|ask|give|open|close|try|wait|use|see) /;

/** labrun's messages begin in lower case, as on a command line. The name of a file or a program has to stay so. */
function asSentence(text: string): string {
  return text.replace(OPENING_WORD, (word) => word.charAt(0).toUpperCase() + word.slice(1));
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

import type { Trouble } from "../protocol";
import { InlineCode } from "./inline-code";

/** Text in which commands stand between backticks. */
export function Message({ text, copyable }: { text: string; copyable?: boolean }) {
  const parts = text.split(/`([^`]+)`/);
  return (
    <>{parts.map((part, index) => (index % 2 ? <InlineCode key={index} text={part} copyable={copyable} /> : part))}</>
  );
}

const OPENING_WORD = /^(an?|the|this|that|there|your?|no|too|cannot|could|ask|give|open|close|try|wait|use|see) /;

/** labrun's messages begin in lower case, as on a command line. The name of a file or a program has to stay so. */
function asSentence(text: string): string {
  return text.replace(OPENING_WORD, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/** A screen reader needs a full stop to pause at. One that was seen might be taken for part of a command. */
function Sentence({ text }: { text: string }) {
  return (
    <span>
      <Message text={asSentence(text)} />
      {!/[.!?。]\s*$/.test(text) && <span class="unseen">.</span>}
    </span>
  );
}

export function TroubleText({ trouble }: { trouble: Trouble }) {
  return (
    <span class="trouble">
      <Sentence text={trouble.message} /> {trouble.help && <Sentence text={trouble.help} />}
    </span>
  );
}

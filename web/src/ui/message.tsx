import type { Trouble } from "../protocol";

/** Text in which commands stand between backticks. */
export function Message({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function TroubleText({ trouble }: { trouble: Trouble }) {
  return (
    <span class="trouble">
      <span>
        <Message text={trouble.message} />
      </span>{" "}
      {trouble.help && (
        <span>
          <Message text={trouble.help} />
        </span>
      )}
    </span>
  );
}

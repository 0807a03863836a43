import { useSeat } from "../seat/context";
import { CopyButton, useCopy } from "../ui/copy";
import { Icon } from "../ui/icon";
import { words } from "../words";

/** A name that is broken at a hyphen is easily misread. */
const LONGEST_UNBROKEN = 32;
const SHELLS = ["sh", "bash", "console"];

/** In a transcript, the commands are the lines after a prompt and those that continue them. */
function commandsOf(transcript: string): string {
  const commands = [...transcript.matchAll(/^\$ ((?:.*\\\n)*.*)/gm)].map(([, command]) => command);
  return commands.length > 0 ? commands.join("\n") : transcript;
}

export function CodeBlock({ text, language = "" }: { text: string; language?: string }) {
  const seat = useSeat();
  const shown = text.replace(/\n+$/, "");
  const runnable = SHELLS.includes(language);
  const command = language === "console" ? commandsOf(shown) : shown;
  return (
    <div class="code">
      <pre>{shown}</pre>
      <div class="code-buttons">
        <CopyButton text={runnable ? command : text} class="plain small" />
        {runnable && !seat.readOnly.value && (
          <button
            type="button"
            class="plain small run"
            disabled={!seat.terminals.canRun.value}
            onClick={() => seat.terminals.run(command)}
          >
            <Icon name="play" />
            {words().run}
          </button>
        )}
      </div>
    </div>
  );
}

/** Not a button: a paragraph has dozens, and each would be a stop for the Tab key and an interruption for a reader. */
export function InlineCode({ text }: { text: string }) {
  const [copied, copy] = useCopy(text);
  const onClick = () => {
    if (getSelection()?.isCollapsed !== false) copy();
  };
  return (
    <code
      class={text.length > LONGEST_UNBROKEN ? "copyable" : "copyable unbroken"}
      title={words().clickToCopy}
      data-copied={copied ? words().copied : undefined}
      onClick={onClick}
    >
      {text}
    </code>
  );
}

/** A check's message, whose commands stand between backticks. */
export function CopyableMessage({ text }: { text: string }) {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <InlineCode key={index} text={part} /> : part))}</>
  );
}

import { useSeat } from "../seat/context";
import { CopyButton } from "../ui/copy";
import { Icon } from "../ui/icon";
import { toastTrouble } from "../ui/toast";
import { words } from "../words";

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
            onClick={() => void seat.terminals.run(command).catch(toastTrouble)}
          >
            <Icon name="play" />
            {words().run}
          </button>
        )}
      </div>
    </div>
  );
}

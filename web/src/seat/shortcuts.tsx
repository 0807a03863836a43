import { isMac } from "../terminal/clipboard";
import { showDialog } from "../ui/dialog";
import { words } from "../words";

export function showShortcuts(): void {
  const { keys, keyboard } = words();
  const rows: [string[], string][] = [
    [["F6", "Shift+F6"], keys.panes],
    [["Esc → Tab"], keys.editor],
    [[isMac ? "⌘C" : "Ctrl+Shift+C"], keys.copy],
    [isMac ? [] : ["Ctrl+C"], keys.copySelection],
    [[isMac ? "⌘V" : "Ctrl+Shift+V"], keys.paste],
    [[isMac ? "⌘F" : "Ctrl+F"], keys.find],
    [["←", "→", "↑", "↓"], keys.arrows],
    [["F2", "Delete"], keys.file],
    [["Delete"], keys.tab],
  ];
  const body = (
    <dl class="shortcuts">
      {rows
        .filter(([names]) => names.length > 0)
        .map(([names, meaning]) => (
          <div key={meaning}>
            <dt>
              {names.map((name) => (
                <kbd key={name}>{name}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
    </dl>
  );
  showDialog({ title: keyboard, body });
}

import { Terminal } from "@xterm/xterm";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSeat } from "../seat/context";
import { EnlargeButton } from "../seat/enlarge";
import { Icon, IconButton } from "../ui/icon";
import { TroubleText } from "../ui/message";
import { useSize } from "../ui/size";
import { panelOf, Tabs } from "../ui/tabs";
import { toastTrouble } from "../ui/toast";
import { words } from "../words";
import type { Screen } from "./screen";
import { MOST_TERMINALS } from "./terminals";

export function TerminalPane() {
  const { terminals, layout, connection, watching } = useSeat();
  const screens = terminals.screens.value;
  const current = terminals.current.value;
  const folded = layout.view.value.panes === "tools";
  const trouble = terminals.trouble.value;
  Terminal.strings.promptLabel = words().terminals;
  Terminal.strings.tooMuchOutput = words().tooMuchOutput;

  const tabs = screens.map(({ id }, index) => ({
    id,
    content: (
      <>
        <Icon name="prompt" />
        {words().terminal(index + 1)}
      </>
    ),
  }));
  return (
    <section class="pane terminals" aria-label={words().terminals}>
      <div class="bar">
        {current && (
          <Tabs
            name="terminal"
            label={words().terminals}
            tabs={tabs}
            selected={current.id}
            onSelect={(terminal) => layout.reveal("terminals", { terminal })}
            onPress={() => terminals.focus()}
            onDelete={(id) => terminals.close(id)}
          />
        )}
        {!watching && (
          <IconButton
            icon="plus"
            label={words().newTerminal}
            disabled={!connection.live.value || screens.length >= MOST_TERMINALS}
            onClick={() => void terminals.open().then(() => terminals.focus(), toastTrouble)}
          />
        )}
        <small id="leave-key" class="spacer">
          {watching ? words().watchingHelp : words().leaveKey}
        </small>
        {!watching && current && (
          <IconButton
            icon="trash"
            label={words().closeTerminal}
            disabled={!connection.live.value}
            onClick={() => terminals.close(current.id)}
          />
        )}
        <EnlargeButton pane="terminals" />
      </div>
      <div
        class={`pane-body screens ${watching ? "watched" : ""}`}
        hidden={folded}
        {...(current && panelOf("terminal", current.id))}
      >
        {screens.map((screen) => (
          <ScreenView key={screen.id} screen={screen} visible={screen === current && !folded} />
        ))}
        {!current && (
          <p class="empty">
            {trouble ? <TroubleText trouble={trouble} /> : watching ? words().noTerminal : words().loading}
          </p>
        )}
      </div>
    </section>
  );
}

function ScreenView({ screen, visible }: { screen: Screen; visible: boolean }) {
  const { focusWanted } = useSeat().terminals;
  const element = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(element);
  const wanted = focusWanted.value;
  useLayoutEffect(() => {
    if (visible && element.current) screen.show(element.current);
  }, [screen, visible]);
  useLayoutEffect(() => {
    // The shell redraws at each new size, so wait for a drag to rest.
    const timer = setTimeout(() => screen.fit(), 60);
    return () => clearTimeout(timer);
  }, [screen, width, height]);
  useLayoutEffect(() => {
    if (!visible || !wanted) return;
    focusWanted.value = false;
    screen.focus();
  }, [screen, visible, wanted]);
  return <div ref={element} class="screen" hidden={!visible} />;
}

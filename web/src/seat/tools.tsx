import { EditorPane, FileStatus } from "../editor/pane";
import { RecordPane } from "../record/pane";
import { Icon } from "../ui/icon";
import { panelOf, Tabs } from "../ui/tabs";
import { words } from "../words";
import { useSeat } from "./context";
import { EnlargeButton } from "./enlarge";

export function Tools({ alone }: { alone: boolean }) {
  const { layout, lab } = useSeat();
  const { tool, panes } = layout.view.value;
  const folded = panes === "terminals" && !alone;
  const tabs = (lab.value?.is_exam ? (["editor"] as const) : (["editor", "record"] as const)).map((id) => ({
    id,
    content: (
      <>
        <Icon name={id === "editor" ? "file" : "chart"} />
        {words()[id]}
      </>
    ),
  }));
  return (
    <section class="pane tools" aria-label={words().tools}>
      <div class="bar">
        <Tabs
          name="tool"
          label={words().tools}
          tabs={tabs}
          selected={tool}
          onSelect={(id) => layout.reveal("tools", { tool: id })}
        />
        <span class="spacer" />
        {tool === "editor" && <FileStatus />}
        {!alone && <EnlargeButton pane="tools" />}
      </div>
      <div class="pane-body" hidden={folded} {...panelOf("tool", tool)}>
        {tool === "editor" ? <EditorPane /> : <RecordPane />}
      </div>
    </section>
  );
}

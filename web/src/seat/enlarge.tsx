import { IconButton } from "../ui/icon";
import { words } from "../words";
import { useSeat } from "./context";

export function EnlargeButton({ pane }: { pane: "tools" | "terminals" }) {
  const { layout } = useSeat();
  const { panes } = layout.view.value;
  if (panes !== "both") {
    return (
      <IconButton
        icon={panes === pane ? "shrink" : "enlarge"}
        label={words().showBoth}
        onClick={() => layout.change({ panes: "both" })}
      />
    );
  }
  return (
    <IconButton icon="enlarge" label={words().enlarge(words()[pane])} onClick={() => layout.change({ panes: pane })} />
  );
}

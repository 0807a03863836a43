import { Banner } from "../ui/banner";
import { showDialog } from "../ui/dialog";
import { toast, toastTrouble } from "../ui/toast";
import { words } from "../words";
import type { OpenFile } from "./file";

export function Conflict({ file, theirs }: { file: OpenFile; theirs: string }) {
  const settling = file.settling.value;
  const settle = async (keep: "mine" | "theirs") => {
    try {
      const copy = await file.settle(keep);
      if (copy) toast(words().keptAs(copy), 12);
      file.buffer.view.focus();
    } catch (error) {
      toastTrouble(error);
    }
  };
  return (
    <Banner tone="warn" icon="warning" role="alert">
      <b>{words().conflict}</b> {words().conflictHelp}
      <p class="facts">
        <button type="button" class="small" disabled={settling} onClick={() => void settle("mine")}>
          {words().keepMine}
        </button>
        <button type="button" class="small" disabled={settling} onClick={() => void settle("theirs")}>
          {words().takeTheirs}
        </button>
        <button
          type="button"
          class="small"
          onClick={() => showDialog({ title: file.path, body: <pre tabIndex={0}>{theirs}</pre> })}
        >
          {words().showTheirs}
        </button>
      </p>
    </Banner>
  );
}

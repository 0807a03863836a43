import { useLayoutEffect, useRef } from "preact/hooks";
import { useSeat } from "../seat/context";
import { Banner } from "../ui/banner";
import { isDialogOpen } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { TroubleText } from "../ui/message";
import { words } from "../words";
import { Conflict } from "./conflict";
import { askToCreate } from "./dialogs";
import type { OpenFile } from "./file";
import { FileTree } from "./tree";

const ICONS = {
  loading: "spinner",
  saved: "check",
  saving: "spinner",
  unsaved: "warning",
  conflict: "warning",
  missing: "dash",
  unreadable: "dash",
} as const;

export function FileStatus() {
  const { files } = useSeat();
  const file = files.current.value;
  if (!file) return null;
  const state = file.state.value;
  const locked = files.readOnly.value && state === "saved";
  return (
    <p class="file-status">
      <span class="name">{file.path}</span>
      <span class={`file-state ${state}`}>
        <Icon name={locked ? "lock" : ICONS[state]} />
        {locked ? words().readOnly : words().fileStates[state]}
      </span>
    </p>
  );
}

export function EditorPane() {
  const { files } = useSeat();
  const file = files.current.value;
  return (
    <div class="editor">
      <FileTree />
      {file ? (
        <FileView key={file.path} file={file} />
      ) : (
        <div class="empty">
          <p>{files.readOnly.value ? words().chooseFileToRead : words().chooseFile}</p>
          {!files.readOnly.value && (
            <button type="button" onClick={() => askToCreate(files, "")}>
              <Icon name="plus" />
              {words().newFile}
            </button>
          )}
        </div>
      )}
    </div>
  );
}

function FileView({ file }: { file: OpenFile }) {
  const { files } = useSeat();
  const holder = useRef<HTMLDivElement>(null);
  const { buffer } = file;
  const state = file.state.value;
  const usable = state !== "loading" && state !== "unreadable";
  const readOnly = files.readOnly.value;
  const locked = readOnly || file.settling.value;
  const phrases = words().editorPhrases;
  // A dialog that closes takes the focus back to where it was.
  const focus = usable && !isDialogOpen() ? files.focusWanted.value : null;

  useLayoutEffect(() => {
    holder.current?.append(buffer.view.dom);
    return () => buffer.view.dom.remove();
  }, [buffer]);
  useLayoutEffect(() => buffer.configure(locked, phrases), [buffer, locked, phrases]);
  useLayoutEffect(() => {
    if (!focus) return;
    files.focusWanted.value = null;
    if (focus.line) buffer.goTo(focus.line);
    buffer.view.focus();
  }, [buffer, focus]);

  return (
    <div class="file">
      {file.theirs.value && <Conflict file={file} theirs={file.theirs.value.text} />}
      {file.trouble.value && (
        <Banner tone="warn" icon="warning" role="alert">
          <TroubleText trouble={file.trouble.value} />
        </Banner>
      )}
      {state === "missing" && (
        <Banner tone="info" icon="info">
          {words().missingFile}{" "}
          {!readOnly && (
            <button type="button" class="small" onClick={() => file.create()}>
              {words().createFile}
            </button>
          )}
        </Banner>
      )}
      <div ref={holder} class="buffer" hidden={!usable} />
      <span id="editor-leave-key" hidden>
        {words().leaveKey}
      </span>
    </div>
  );
}

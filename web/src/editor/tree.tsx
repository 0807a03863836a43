import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { useSeat } from "../seat/context";
import { isDialogOpen } from "../ui/dialog";
import { Icon, IconButton } from "../ui/icon";
import { rove } from "../ui/roving";
import { words } from "../words";
import { askToCreate, askToRemove, askToRename } from "./dialogs";
import { parentOf, type Row, rowsOf } from "./rows";

/** Folders that were opened or shut by hand. Any other is open if it holds the file in the editor. */
const toggled = signal<ReadonlyMap<string, boolean>>(new Map());

export function FileTree() {
  const { files, connection } = useSeat();
  const shown = files.current.value?.path ?? "";
  const [picked, setPicked] = useState(shown);
  const tree = useRef<HTMLUListElement>(null);
  useEffect(() => {
    setPicked(shown);
    const holders = [...toggled.value].filter(([folder, open]) => open || !shown.startsWith(`${folder}/`));
    toggled.value = new Map(holders);
  }, [shown]);
  useEffect(() => tree.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" }), [picked]);

  // Renaming or deleting a row takes away the element that had the focus.
  const editingByKey = useRef(false);
  const asking = isDialogOpen();
  useEffect(() => {
    if (!editingByKey.current || asking || document.activeElement !== document.body) return;
    editingByKey.current = false;
    tree.current?.querySelector<HTMLElement>("[tabindex='0']")?.focus();
  });

  const isExpanded = (folder: string) => toggled.value.get(folder) ?? shown.startsWith(`${folder}/`);
  const expand = (folder: string, open: boolean) => (toggled.value = new Map(toggled.value).set(folder, open));
  const rows = rowsOf(files.entries.value, isExpanded);
  const target = rows.find(({ path }) => path === picked);
  const editable = !files.readOnly.value && connection.live.value;

  const activate = ({ path, folder }: Row, focus: boolean) => {
    if (folder) expand(path, !isExpanded(path));
    else files.open(path, focus ? {} : null);
  };
  const focusRow = (index: number) => tree.current?.querySelectorAll("li")[index]?.focus();
  const onKeyDown = (event: KeyboardEvent) => {
    if (rove(event, "li", "down") !== undefined || !target) return;
    const { path, folder } = target;
    const open = folder && isExpanded(path);
    if (event.key === "Enter" || event.key === " ") activate(target, event.key === "Enter");
    else if (event.key === "ArrowRight" && open) focusRow(rows.indexOf(target) + 1);
    else if (event.key === "ArrowRight" && folder) expand(path, true);
    else if (event.key === "ArrowLeft" && open) expand(path, false);
    else if (event.key === "ArrowLeft") focusRow(rows.findIndex((row) => row.path === parentOf(path)));
    else if (event.key === "F2" && editable) askToRename(files, path);
    else if (event.key === "Delete" && editable) askToRemove(files, path);
    else return;
    editingByKey.current = isDialogOpen();
    event.preventDefault();
  };

  return (
    <div class="files">
      <div class="files-bar">
        <h2>{words().files}</h2>
        {!files.readOnly.value && (
          <>
            <IconButton
              icon="plus"
              label={words().newFile}
              disabled={!editable}
              onClick={() => askToCreate(files, target?.folder ? picked : parentOf(picked))}
            />
            <IconButton
              icon="pencil"
              label={words().rename}
              disabled={!editable || !target}
              onClick={() => askToRename(files, picked)}
            />
            <IconButton
              icon="trash"
              label={words().remove}
              disabled={!editable || !target}
              onClick={() => askToRemove(files, picked)}
            />
          </>
        )}
      </div>
      {rows.length === 0 && <small>{words().noFiles}</small>}
      <ul ref={tree} role="tree" aria-label={words().files} hidden={rows.length === 0} onKeyDown={onKeyDown}>
        {rows.map((row) => {
          const state = files.opened.value.get(row.path)?.state.value;
          return (
            <li
              key={row.path}
              role="treeitem"
              title={row.path}
              style={{ "--level": row.level - 1 }}
              tabIndex={row === (target ?? rows[0]) ? 0 : -1}
              aria-level={row.level}
              aria-posinset={row.place}
              aria-setsize={row.siblings}
              aria-selected={row === target}
              aria-expanded={row.folder ? isExpanded(row.path) : undefined}
              onFocus={() => setPicked(row.path)}
              onClick={() => activate(row, false)}
            >
              <Icon name={row.folder ? (isExpanded(row.path) ? "down" : "next") : "file"} />
              <span class="name">{row.name}</span>
              {(state === "conflict" || state === "unsaved") && (
                <span class="flag" role="img" aria-label={words().fileStates[state]}>
                  <Icon name="warning" />
                </span>
              )}
            </li>
          );
        })}
      </ul>
      {files.truncated.value && <small>{words().filesTruncated}</small>}
    </div>
  );
}

import { showDialog } from "../ui/dialog";
import { words } from "../words";
import type { Files } from "./files";

export function askToCreate(files: Files, folder: string): void {
  showDialog({
    title: words().newFile,
    text: words().fileNameHelp,
    field: { label: words().name, value: folder && `${folder}/` },
    action: { label: words().create, run: (path) => files.create(path) },
  });
}

export function askToRename(files: Files, path: string): void {
  showDialog({
    title: words().rename,
    field: { label: words().name, value: path },
    action: { label: words().rename, run: (to) => files.rename(path, to) },
  });
}

export function askToRemove(files: Files, path: string): void {
  showDialog({
    title: words().removeFile(path),
    text: words().removeFileHelp,
    action: { label: words().remove, danger: true, run: () => files.remove(path) },
  });
}

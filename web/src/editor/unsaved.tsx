import { Banner } from "../ui/banner";
import { CopyButton } from "../ui/copy";
import { words } from "../words";
import type { Files } from "./files";

/** Offers the text that would be lost, wherever the editor is out of reach. */
export function UnsavedFiles({ files }: { files: Files }) {
  return (
    <>
      {files.unsaved().map(({ path, buffer }) => (
        <Banner key={path} tone="warn" icon="warning">
          <span class="unsaved-file">
            {words().fileStates.unsaved}: {path} <CopyButton text={buffer.text} class="small" />
          </span>
        </Banner>
      ))}
    </>
  );
}

import { useSeat } from "../seat/context";
import { Banner } from "../ui/banner";
import { CopyButton } from "../ui/copy";
import { words } from "../words";

/** The editor is out of reach while the seat is not awake, and it may be long before the seat is. */
export function UnsavedFiles() {
  const { files } = useSeat();
  return (
    <>
      {files.unsaved().map(({ path, buffer }) => (
        <Banner key={path} tone="warn" icon="warning">
          {words().fileStates.unsaved}: {path} <CopyButton text={buffer.text} class="small" />
        </Banner>
      ))}
    </>
  );
}

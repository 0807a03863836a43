import { useState } from "preact/hooks";
import { words } from "../words";
import { Icon } from "./icon";
import { announce, toast } from "./toast";

/** The only way on a page that is served without TLS. */
function copyByCommand(text: string): boolean {
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", supply, true);
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const copied = document.execCommand("copy");
  removeEventListener("copy", supply, true);
  return copied;
}

export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyByCommand(text)) {
      toast(words().copyFailed);
      return false;
    }
  }
  announce(words().copied);
  return true;
}

/** Gives whether `text` was copied a moment ago, and the function that copies it. */
export function useCopy(text: string): [boolean, () => void] {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), 1400);
  };
  return [copied, () => void copy()];
}

export function CopyButton({ text, class: className }: { text: string; class: string }) {
  const [copied, copy] = useCopy(text);
  return (
    <button type="button" class={className} onClick={copy}>
      <Icon name={copied ? "check" : "copy"} />
      {copied ? words().copied : words().copy}
    </button>
  );
}

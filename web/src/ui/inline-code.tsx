import { words } from "../words";
import { useCopy } from "./copy";

/**
 * A name or an option that is broken at a hyphen is easily misread. This matches what stays on one line:
 * short code, a short word of longer code, and the hyphens that begin a long word.
 */
const UNBROKEN = /(^.{1,32}$|(?<!\S)(?:(?:-- )?\S{1,32}(?!\S)|-+\s?\S))/;

function pieces(text: string) {
  return text.split(UNBROKEN).map((part, index) =>
    index % 2 ? (
      <span key={index} class="unbroken">
        {part}
      </span>
    ) : (
      part
    ),
  );
}

/** Not a button: a paragraph has dozens, and each would be a stop for the Tab key and an interruption for a reader. */
export function InlineCode({ text, copyable }: { text: string; copyable?: boolean }) {
  const [copied, copy] = useCopy(text);
  if (!copyable) return <code>{pieces(text)}</code>;
  const onClick = () => {
    if (getSelection()?.isCollapsed !== false) copy();
  };
  return (
    <code
      class="copyable"
      title={words().clickToCopy}
      data-copied={copied ? words().copied : undefined}
      onClick={onClick}
    >
      {pieces(text)}
    </code>
  );
}

import { useState } from "preact/hooks";
import type { Change } from "../protocol";
import { clockTime } from "../time";
import { words } from "../words";
import { Author } from "./author";
import { objectName } from "./series";

const PAGE = 100;

export function Changes({ changes }: { changes: Change[] }) {
  const [shown, setShown] = useState(PAGE);
  return (
    <div class="changes scrolls" role="group" aria-label={words().changes} tabIndex={0}>
      <ol>
        {changes
          .slice(-shown)
          .reverse()
          .map((change, index) => (
            <Entry key={changes.length - index} change={change} />
          ))}
      </ol>
      {changes.length > shown && (
        <button type="button" class="plain small" onClick={() => setShown(shown + PAGE)}>
          {words().showOlder}
        </button>
      )}
    </div>
  );
}

function Entry({ change }: { change: Change }) {
  const { time, by, manager, action, namespace, subresource, fields, more } = change;
  return (
    <li>
      <time dateTime={time}>{clockTime(time)}</time>
      <div>
        <p>
          <Author by={by} /> {words().actions[action]} <b title={namespace}>{objectName(change)}</b>{" "}
          {subresource && <span class="tag">{subresource}</span>} <small>{manager}</small>
        </p>
        {fields.map(({ path, was, now }) => (
          <p key={path} class="field-change">
            {path}: {was ?? words().absent} → <b>{now ?? words().absent}</b>
          </p>
        ))}
        {more > 0 && <small>{words().moreFields(more)}</small>}
      </div>
    </li>
  );
}

import { useState } from "preact/hooks";
import type { Change } from "../protocol";
import { clockTime } from "../time";
import { words } from "../words";
import { Author } from "./author";
import { objectName } from "./series";

const PAGE = 100;

/** A rollout makes dozens of these, which would bury the one change that caused it. */
function isRoutine({ by, replicas, subresource, fields }: Change): boolean {
  if (by === "learner" || replicas !== null) return false;
  const onlyStatus = fields.length > 0 && fields.every(({ path }) => /^status\b/.test(path));
  return by === "controller" || subresource === "status" || onlyStatus;
}

export function Changes({ all, only }: { all: Change[]; only: string | null }) {
  const [shown, setShown] = useState(PAGE);
  const [unfolded, setUnfolded] = useState(false);
  const routine = only === null ? all.filter(isRoutine).length : 0;
  const changes = all.filter((change) => (only === null ? unfolded || !isRoutine(change) : change.by === only));
  return (
    <div class="changes scrolls" role="group" aria-label={words().changes} tabIndex={0}>
      {routine > 0 && (
        <button type="button" class="plain small" onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? words().hideRoutine : words().showRoutine(routine)}
        </button>
      )}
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

import { useState } from "preact/hooks";
import { useSeat } from "../seat/context";
import { words } from "../words";
import { Author } from "./author";
import { Changes } from "./changes";
import { Replicas } from "./replicas";
import { scalingsOf } from "./series";

export function RecordPane() {
  const changes = useSeat().record.value;
  const [chosen, setChosen] = useState<string | null>(null);
  if (changes.length === 0) return <p class="empty">{words().noChanges}</p>;

  const counts = new Map<string, number>();
  for (const { by } of changes) counts.set(by, (counts.get(by) ?? 0) + 1);
  const only = chosen !== null && counts.has(chosen) ? chosen : null;
  const scalings = scalingsOf(changes);
  return (
    <div class="record">
      <div class="filters" role="group" aria-label={words().filterByWho}>
        <button type="button" aria-pressed={only === null} onClick={() => setChosen(null)}>
          {words().everyone}
        </button>
        {[...counts].map(([by, count]) => (
          <button key={by} type="button" aria-pressed={only === by} onClick={() => setChosen(only === by ? null : by)}>
            <Author by={by} /> <small>{count}</small>
          </button>
        ))}
      </div>
      <div class="record-body">
        {scalings.length > 0 && <Replicas scalings={scalings} only={only} />}
        <Changes all={changes} only={only} />
      </div>
    </div>
  );
}

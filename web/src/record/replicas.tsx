import { useState } from "preact/hooks";
import type { Change } from "../protocol";
import { clockTime } from "../time";
import { words } from "../words";
import { Author } from "./author";
import { Chart } from "./chart";
import { objectName } from "./series";

export function Replicas({ scalings, only }: { scalings: Change[]; only: string | null }) {
  const [asTable, setAsTable] = useState(false);
  return (
    <div class="replicas">
      <div class="section-title">
        <h2 id="replicas-title">{words().replicasOverTime}</h2>
        <button type="button" class="plain small" onClick={() => setAsTable(!asTable)}>
          {asTable ? words().showChart : words().showTable}
        </button>
      </div>
      {asTable ? (
        <ReplicaTable scalings={scalings.filter(({ by }) => only === null || by === only)} />
      ) : (
        <Chart scalings={scalings} only={only} />
      )}
    </div>
  );
}

function ReplicaTable({ scalings }: { scalings: Change[] }) {
  return (
    <div class="scrolls" tabIndex={0}>
      <table aria-labelledby="replicas-title">
        <thead>
          <tr>
            {[words().time, words().object, words().replicas, words().who].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {scalings.map((change, index) => (
            <tr key={index}>
              <td>{clockTime(change.time)}</td>
              <td>{objectName(change)}</td>
              <td>{change.action === "deleted" ? words().actions.deleted : change.replicas}</td>
              <td>
                <Author by={change.by} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

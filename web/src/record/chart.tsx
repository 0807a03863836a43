import { useRef } from "preact/hooks";
import type { Change } from "../protocol";
import { useSeat } from "../seat/context";
import { clockTime } from "../time";
import { useSize } from "../ui/size";
import { words } from "../words";
import { authorName, markOf } from "./author";
import { type Point, type Series, seriesOf } from "./series";

const MARGIN = { left: 38, right: 8, top: 10, bottom: 22 };
const LABEL_WIDTH = 62;
const DASHES = ["", "7 4", "1 4", "10 4 1 4", "3 4", "14 5"];

type Scale = (value: number) => number;

function dashesOf(index: number) {
  return DASHES[index % DASHES.length];
}

function pathOf({ initial, points }: Series, x: Scale, y: Scale): string {
  let drawing = initial !== null;
  let path = initial === null ? "" : `M${x(0)} ${y(initial)}`;
  for (const { at, replicas } of points) {
    if (drawing) path += `H${x(at)}`;
    if (replicas !== null) path += drawing ? `V${y(replicas)}` : `M${x(at)} ${y(replicas)}`;
    drawing = replicas !== null;
  }
  return drawing ? `${path}H${x(1)}` : path;
}

/** Whole numbers from 0 that reach `most`, as many as `room` allows. */
function countTicks(most: number, room: number): number[] {
  const step = Math.max(1, Math.ceil(most / Math.max(1, Math.floor(room / 22))));
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

function timeTicks(points: Point[], x: Scale): Point[] {
  const ticks: Point[] = [];
  for (const point of points) {
    const last = ticks.at(-1);
    if ((!last || x(point.at) - x(last.at) >= LABEL_WIDTH) && x(1) - x(point.at) > LABEL_WIDTH / 4) ticks.push(point);
  }
  return ticks;
}

export function Chart({ scalings, only }: { scalings: Change[]; only: string | null }) {
  const { watching } = useSeat();
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  const all = seriesOf(scalings);
  const points = all.flatMap((series) => series.points).sort((a, b) => a.at - b.at);

  const room = height - MARGIN.top - MARGIN.bottom;
  const counts = countTicks(
    Math.max(1, ...points.map(({ replicas }) => replicas ?? 0), ...all.map(({ initial }) => initial ?? 0)),
    room,
  );
  const x: Scale = (at) => MARGIN.left + at * (width - MARGIN.left - MARGIN.right);
  const y: Scale = (count) => MARGIN.top + room * (1 - count / (counts.at(-1) ?? 1));

  return (
    <>
      <div ref={frame} class="plot">
        {width > 0 && (
          <svg
            width={width}
            height={height}
            role="img"
            aria-label={`${words().replicasOverTime}. ${words().chartHelp}`}
          >
            {counts.map((count) => (
              <g key={count}>
                <path class="rule" d={`M${x(0) - 8} ${y(count)}H${x(1)}`} />
                <text x={x(0) - 14} y={y(count) + 4} text-anchor="end">
                  {count}
                </text>
              </g>
            ))}
            {timeTicks(points, x).map(({ at, change }) => (
              <g key={at}>
                <path class="rule" d={`M${x(at)} ${y(0)}v5`} />
                <text x={x(at)} y={height - 4} text-anchor="middle">
                  {clockTime(change.time)}
                </text>
              </g>
            ))}
            {all.map((series, index) => (
              <path key={index} class="line" d={pathOf(series, x, y)} stroke-dasharray={dashesOf(index)} />
            ))}
            {all.map(({ name, points }) =>
              points.map(({ at, replicas, change: { by, time } }) => {
                const { shape, colour } = markOf(by);
                return (
                  replicas !== null && (
                    <path
                      key={at}
                      class={`point ${colour}`}
                      d={shape}
                      opacity={only === null || only === by ? 1 : 0.2}
                      transform={`translate(${x(at)} ${y(replicas)}) scale(1.2)`}
                    >
                      <title>{`${clockTime(time)} ${authorName(by, watching)}: ${name} → ${replicas}`}</title>
                    </path>
                  )
                );
              }),
            )}
          </svg>
        )}
      </div>
      <p class="legend">
        {all.map(({ name }, index) => (
          <span key={index}>
            <svg width="26" height="8" aria-hidden="true">
              <path class="line" d="M1 4h24" stroke-dasharray={dashesOf(index)} />
            </svg>
            {name}
          </span>
        ))}
        <span class="quiet">{words().pausesShortened}</span>
      </p>
    </>
  );
}

import { type Signal, useSignal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { ask } from "../http";
import type { Assignment, Trouble } from "../protocol";
import { dateAndTime } from "../time";
import { troubleOf } from "../trouble";
import { Banner } from "../ui/banner";
import { showDialog } from "../ui/dialog";
import { TroubleText } from "../ui/message";
import { ltiWords } from "../words/lti";
import type { Deliveries, Points, ScoresOrder, ScoreView } from "./protocol";

const PERIOD = 5000;

function order(action: ScoresOrder["action"], assignment: string): Promise<Deliveries> {
  return ask<Deliveries>("/api/class/orders", { order: "lti", action, assignment } satisfies ScoresOrder);
}

/** It also holds where the LMS has a score that no longer stands. */
function isUndelivered(score: ScoreView): boolean {
  return score.state === "no-score" ? Boolean(score.earlier) : score.points !== null && score.state !== "delivered";
}

/** The class page's button for what has reached the LMS. A class with no LMS has none. */
export function LmsScores({ assignment }: { assignment: Assignment }) {
  const deliveries = useSignal<Deliveries | null>(null);
  useEffect(() => {
    let isShown = true;
    const load = async () => {
      // The page says by itself when the server is out of reach.
      const answer = await order("scores", assignment.id).catch(() => null);
      if (answer && isShown) deliveries.value = answer;
      if (answer?.is_registered === false) clearInterval(timer);
    };
    const timer = setInterval(() => void load(), PERIOD);
    deliveries.value = null;
    void load();
    return () => {
      isShown = false;
      clearInterval(timer);
    };
  }, [assignment.id]);

  if (!deliveries.value?.is_registered) return null;
  const undelivered = deliveries.value.scores.filter(isUndelivered).length;
  const show = () => {
    const body = <ScoreTable assignment={assignment.id} deliveries={deliveries} />;
    showDialog({ title: `${ltiWords().scores}: ${assignment.title}`, body });
  };
  return (
    <button type="button" onClick={show}>
      {ltiWords().scores}
      {undelivered > 0 && <span class="tag warn">{ltiWords().undelivered(undelivered)}</span>}
    </button>
  );
}

function fraction({ score, max_score }: Points): string {
  return `${score} / ${max_score}`;
}

function describe(score: ScoreView): string {
  switch (score.state) {
    case "delivered":
      return ltiWords().delivered(dateAndTime(score.at));
    case "failed":
      return ltiWords().failed(dateAndTime(score.next_try));
    case "no-score":
      return score.earlier ? ltiWords().onlyEarlier(fraction(score.earlier)) : ltiWords().noScore;
    default:
      return ltiWords().states[score.state];
  }
}

function ScoreTable({ assignment, deliveries }: { assignment: string; deliveries: Signal<Deliveries | null> }) {
  const [retrying, setRetrying] = useState(false);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  const retry = async () => {
    setRetrying(true);
    setTrouble(null);
    try {
      deliveries.value = await order("retry", assignment);
    } catch (error) {
      setTrouble(troubleOf(error));
    }
    setRetrying(false);
  };
  const scores = [...(deliveries.value?.scores ?? [])];
  scores.sort((one, other) => Number(isUndelivered(other)) - Number(isUndelivered(one)));
  if (scores.length === 0) return <p class="quiet">{ltiWords().nobodyBegun}</p>;
  return (
    <div class="lms-scores">
      <div class="scrolls" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">{ltiWords().learner}</th>
              <th scope="col">{ltiWords().score}</th>
              <th scope="col">{ltiWords().delivery}</th>
            </tr>
          </thead>
          <tbody>
            {scores.map((score, index) => (
              <tr key={index}>
                <th scope="row">{score.name}</th>
                <td class="points">
                  {score.points && fraction(score.points)}{" "}
                  {score.is_provisional && <small>{ltiWords().provisional}</small>}
                </td>
                <td>
                  <span class={isUndelivered(score) ? "failing" : undefined}>{describe(score)}</span>{" "}
                  {score.state === "failed" && <small>{score.error}</small>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {scores.some((score) => score.is_provisional) && <small>{ltiWords().provisionalHelp}</small>}
      {trouble && (
        <Banner tone="fail" icon="warning" role="alert">
          <TroubleText trouble={trouble} />
        </Banner>
      )}
      {scores.some(({ state }) => state === "failed" || state === "queued") && (
        <button type="button" disabled={retrying} onClick={() => void retry()}>
          {ltiWords().retry}
        </button>
      )}
    </div>
  );
}

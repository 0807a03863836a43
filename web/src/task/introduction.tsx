import { earned } from "../points";
import type { Lab, Step } from "../protocol";
import { dateAndTime } from "../time";
import { Banner } from "../ui/banner";
import { Icon } from "../ui/icon";
import { words } from "../words";
import { ProseView } from "./prose";
import { StateIcon, stateOf } from "./step-state";

interface Props {
  lab: Lab;
  onGo: (step: Step) => void;
}

export function Introduction({ lab, onGo }: Props) {
  return (
    <>
      <div class="task-title">
        <p class="facts">{words().introduction}</p>
        <h2>{lab.title}</h2>
      </div>
      <ProseView prose={lab.introduction} />
      {lab.is_served && (
        <Banner tone="info" icon="info">
          {lab.closes ? words().markedAtClose(dateAndTime(lab.closes)) : words().markedHere}
        </Banner>
      )}
      <section class="outline">
        <h3>{words().steps}</h3>
        <ol>
          {lab.steps.map((step) => {
            const state = stateOf(step);
            return (
              <li key={step.id}>
                <button type="button" onClick={() => onGo(step)}>
                  <span class={`pill ${state}`}>
                    {step.number}
                    <StateIcon state={state} />
                  </span>
                  <span>{step.title}</span>
                  <span class="unseen">{words().stepStates[state]}</span>
                  <small>{words().points(earned(step), step.points)}</small>
                </button>
              </li>
            );
          })}
        </ol>
      </section>
    </>
  );
}

export function IntroductionFooter({ lab, onGo }: Props) {
  const next = lab.steps.find(({ passed }) => !passed);
  return (
    <div class="task-footer">
      <span class="spacer">{!next && <b>{words().allPassed}</b>}</span>
      {next && (
        <button type="button" class="primary" onClick={() => onGo(next)}>
          {words().goToStep(next.number)}
          <Icon name="next" />
        </button>
      )}
    </div>
  );
}

import { useLayoutEffect, useRef } from "preact/hooks";
import { earned } from "../points";
import type { Lab, Mode, Step } from "../protocol";
import { useSeat } from "../seat/context";
import { Banner } from "../ui/banner";
import { Icon } from "../ui/icon";
import { panelOf, Tabs } from "../ui/tabs";
import { words } from "../words";
import { Checks } from "./checks";
import { StepFooter } from "./footer";
import { Hints } from "./hints";
import { Introduction, IntroductionFooter } from "./introduction";
import { ProseView } from "./prose";
import { Rescue } from "./rescue";
import { StateIcon, stateOf } from "./step-state";

function tabOf(step: Step) {
  const state = stateOf(step);
  return {
    id: step.id,
    class: `pill ${state}`,
    label: `${words().step(step.number)}: ${step.title} (${words().stepStates[state]}, ${words().points(earned(step), step.points)})`,
    content: (
      <>
        {step.number}
        <StateIcon state={state} />
      </>
    ),
  };
}

export function Task({ lab, mode }: { lab: Lab; mode: Mode }) {
  const seat = useSeat();
  const step = seat.step.value;
  const selected = step?.id ?? "";
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => panel.current?.scrollTo({ top: 0, behavior: "instant" }), [selected]);

  const go = ({ id }: Step) => {
    seat.layout.change({ step: id });
    panel.current?.focus();
  };
  const introduction = { id: "", class: "pill", label: words().introduction, content: <Icon name="info" /> };
  return (
    <section class="pane task" aria-label={words().task}>
      <Tabs
        name="step"
        class="stepper"
        label={words().steps}
        tabs={[introduction, ...lab.steps.map(tabOf)]}
        selected={selected}
        onSelect={(id) => seat.layout.change({ step: id })}
      />
      <div ref={panel} class="task-body" lang={lab.language} tabIndex={0} {...panelOf("step", selected)}>
        {step ? <StepView key={step.id} lab={lab} step={step} mode={mode} /> : <Introduction lab={lab} onGo={go} />}
      </div>
      {step ? <StepFooter lab={lab} step={step} onGo={go} /> : <IntroductionFooter lab={lab} onGo={go} />}
    </section>
  );
}

function StepView({ lab, step, mode }: { lab: Lab; step: Step; mode: Mode }) {
  const state = stateOf(step);
  return (
    <>
      <div class="task-title">
        <p class="facts">
          <span>{words().step(step.number)}</span>
          <span>{words().points(earned(step), step.points)}</span>
          {state !== "open" && (
            <span class={`tag ${state}`}>
              <StateIcon state={state} />
              {words().stepStates[state]}
            </span>
          )}
        </p>
        <h2>{step.title}</h2>
      </div>
      {step.solved && (
        <Banner tone="solved" icon="key">
          {words().solvedNote}
        </Banner>
      )}
      <ProseView prose={step.text} />
      <Hints step={step} mode={mode} />
      <Checks step={step} />
      <Rescue lab={lab} step={step} />
    </>
  );
}

import type { ComponentChildren, ComponentProps } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Lab, Step } from "../protocol";
import { useSeat } from "../seat/context";
import { Icon } from "../ui/icon";
import { panelOf, Tabs } from "../ui/tabs";
import { words } from "../words";

/** Shows a step, or with none the introduction. */
type Go = (to?: Step) => void;

interface Props {
  lab: Lab;
  label: string;
  tabOf: (step: Step) => ComponentProps<typeof Tabs<string>>["tabs"][number];
  body: (go: Go) => ComponentChildren;
  footer: (go: Go) => ComponentChildren;
}

/** A tab for the introduction and for each step, above the text of the chosen one. */
export function TaskPane({ lab, label, tabOf, body, footer }: Props) {
  const seat = useSeat();
  const selected = seat.step.value?.id ?? "";
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => panel.current?.scrollTo({ top: 0, behavior: "instant" }), [selected]);

  const go: Go = (to) => {
    seat.layout.change({ step: to?.id ?? "" });
    panel.current?.focus();
  };
  const introduction = { id: "", class: "pill", label: words().introduction, content: <Icon name="info" /> };
  return (
    <section class="pane task" aria-label={words().task}>
      <Tabs
        name="step"
        class="stepper"
        label={label}
        tabs={[introduction, ...lab.steps.map(tabOf)]}
        selected={selected}
        onSelect={(id) => seat.layout.change({ step: id })}
      />
      <div ref={panel} class="task-body" lang={lab.language} tabIndex={0} {...panelOf("step", selected)}>
        {body(go)}
      </div>
      {footer(go)}
    </section>
  );
}

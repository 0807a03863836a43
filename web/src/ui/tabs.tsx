import type { ComponentChildren } from "preact";
import { rove } from "./roving";

interface Tab<Id> {
  id: Id;
  content: ComponentChildren;
  label?: string;
  class?: string;
}

interface Props<Id> {
  /** Ties the tabs to the element that has `panelOf(name, …)`. */
  name: string;
  label: string;
  class?: string;
  tabs: Tab<Id>[];
  selected: Id;
  onSelect: (id: Id) => void;
  /** After a click or Enter, but not an arrow key. */
  onPress?: (id: Id) => void;
  onDelete?: (id: Id) => void;
}

export function panelOf(name: string, selected: string | number) {
  return { id: `${name}-panel`, role: "tabpanel", "aria-labelledby": `${name}-tab-${selected}` } as const;
}

export function Tabs<Id extends string | number>(props: Props<Id>) {
  const { name, tabs, selected } = props;
  const onKeyDown = (event: KeyboardEvent) => {
    const tab = tabs[rove(event, "[role=tab]", "across") ?? -1];
    if (tab) props.onSelect(tab.id);
    if (event.key === "Delete") props.onDelete?.(selected);
  };
  return (
    <div role="tablist" class={props.class ?? "tabs"} aria-label={props.label} onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <button
          key={tab.id}
          type="button"
          role="tab"
          id={`${name}-tab-${tab.id}`}
          class={tab.class}
          title={tab.label}
          aria-label={tab.label}
          aria-controls={`${name}-panel`}
          aria-selected={tab.id === selected}
          tabIndex={tab.id === selected ? 0 : -1}
          onClick={() => {
            props.onSelect(tab.id);
            props.onPress?.(tab.id);
          }}
        >
          {tab.content}
        </button>
      ))}
    </div>
  );
}

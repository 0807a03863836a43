import type { ComponentChildren } from "preact";
import { Header } from "./header";
import { Icon, type IconName } from "./icon";
import { Message } from "./message";

interface Props {
  icon: IconName;
  tone?: "info" | "warn";
  title: string;
  text?: string;
  children?: ComponentChildren;
}

/** A card that stands in for what cannot be shown yet. */
export function Notice({ icon, tone = "info", title, text, children }: Props) {
  return (
    <div class="notice">
      <span class={`emblem ${tone}`}>
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {text && (
        <p class="quiet">
          <Message text={text} />
        </p>
      )}
      {children}
    </div>
  );
}

export function NoticePage(props: Props) {
  return (
    <>
      <Header />
      <main class="centre">
        <Notice {...props} />
      </main>
    </>
  );
}

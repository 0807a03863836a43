import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

interface Props {
  tone: "info" | "warn" | "fail" | "pass" | "solved";
  icon: IconName;
  role?: "alert";
  children: ComponentChildren;
}

export function Banner({ tone, icon, role, children }: Props) {
  return (
    <div class={`banner ${tone}`} role={role}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

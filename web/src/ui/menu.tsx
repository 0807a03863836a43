import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { rove } from "./roving";

const GAP = 6;

interface Props {
  label?: string;
  class?: string;
  face: ComponentChildren;
  children: ComponentChildren;
}

export function Menu({ label, class: className = "plain square", face, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !button.current || !menu.current) return;
    const anchor = button.current.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = menu.current;
    const fitsBelow = anchor.bottom + GAP + offsetHeight < innerHeight;
    style.top = `${fitsBelow ? anchor.bottom + GAP : Math.max(GAP, anchor.top - GAP - offsetHeight)}px`;
    style.left = `${Math.max(GAP, anchor.right - offsetWidth)}px`;
    menu.current.querySelector("button")?.focus();
  }, [open]);

  const close = () => menu.current?.hidePopover();
  return (
    <>
      <button
        ref={button}
        type="button"
        class={className}
        popovertarget={id}
        title={label}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
      >
        {face}
      </button>
      <div
        ref={menu}
        id={id}
        class="menu"
        role="menu"
        popover="auto"
        aria-label={label}
        onToggle={(event) => setOpen(event.newState === "open")}
        onClickCapture={(event) => {
          // Closing first puts the focus on the button, to which an item's dialog will return it.
          if ((event.target as Element).closest("[role=menuitem]")) close();
        }}
        onKeyDown={(event) => {
          if (event.key === "Tab") close();
          else rove(event, "button", "down");
        }}
      >
        {open && children}
      </div>
    </>
  );
}

interface ItemProps {
  role?: "menuitem" | "menuitemradio" | "menuitemcheckbox";
  checked?: boolean;
  danger?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

export function MenuItem({ role = "menuitem", checked, danger, onClick, children }: ItemProps) {
  return (
    <button
      type="button"
      role={role}
      tabIndex={-1}
      class={danger ? "risky" : ""}
      aria-checked={checked}
      onClick={onClick}
    >
      {children}
    </button>
  );
}

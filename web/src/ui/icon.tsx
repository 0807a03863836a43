const paths = {
  back: "M10 3 5 8l5 5",
  bulb: "M6 14h4M6 11.5c0-1.7-2.2-2.5-2.2-5.3a4.2 4.2 0 0 1 8.4 0C12.2 9 10 9.8 10 11.5z",
  chart: "M2 12h3.5V4H10v5h4",
  check: "m3 8.5 3.2 3.2L13 4.5",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zm0 3v3l2 1.5",
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  cross: "m4 4 8 8m0-8-8 8",
  dash: "M5 8h6",
  down: "m4 6 4 4 4-4",
  download: "M8 2.5V10M5 7.5l3 3 3-3M3 13.5h10",
  enlarge: "M9.5 2.5h4v4m0-4L9.5 6.5m-3 7h-4v-4m0 4 4-4",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6z",
  file: "M3.5 2h6l3 3v9h-9zM9 2v3.5h3.5",
  flag: "M4 14V2.5h8.5L10.5 5.7l2 3.3H4",
  half: "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3zm0 0v10M6.5 3.5v9M5 4.5v7",
  info: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zm0 5.5V11m0-5.8v.1",
  key: "M5.5 7.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zm2.3.7L13 3m-2 2 2 2",
  lock: "M3.5 7h9v6.5h-9zm2 0V5a2.5 2.5 0 0 1 5 0v2",
  menu: "M2.5 4h11m-11 4h11m-11 4h11",
  moon: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  more: "M3 7.6v.8m5-.8v.8m5-.8v.8",
  next: "m6 3 5 5-5 5",
  pencil: "m2.5 13.5.7-3.2L11 2.5 13.5 5l-7.8 7.8z",
  play: "M4.5 3v10l8-5z",
  plus: "M8 3v10M3 8h10",
  prompt: "m3 4.5 3.5 3.5L3 11.5M8.5 11.5H13",
  reset: "M2.5 2.5V6H6m-3.3 0a5.5 5.5 0 1 1 .1 4",
  shrink: "M13.5 6.5h-4v-4m0 4 4-4m-11 7h4v4m0-4-4 4",
  spinner: "M8 2a6 6 0 1 1-6 6",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2m-6 0 .6 9h6.8l.6-9",
  warning: "M8 2 1.5 13.5h13zm0 4.5v3m0 2v.1",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, ...rest }: ButtonProps) {
  return (
    <button type="button" class="plain square" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

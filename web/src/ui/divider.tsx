const LEAST = 20;
const MOST = 75;

interface Props {
  label: string;
  orientation: "vertical" | "horizontal";
  /** The percentage of the parent that lies before the divider. */
  share: number;
  onMove: (share: number) => void;
}

export function clampShare(share: number): number {
  return Math.round(Math.min(MOST, Math.max(LEAST, share)) * 10) / 10;
}

export function Divider({ label, orientation, share, onMove }: Props) {
  const vertical = orientation === "vertical";
  const onKeyDown = (event: KeyboardEvent) => {
    const [less, more] = vertical ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    const wanted = { [less]: share - 3, [more]: share + 3, Home: LEAST, End: MOST }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    onMove(clampShare(wanted));
  };
  return (
    <div
      class={`divider ${orientation}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={Math.round(share)}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        const box = currentTarget.parentElement?.getBoundingClientRect();
        if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
        onMove(clampShare(100 * (vertical ? (clientX - box.left) / box.width : (clientY - box.top) / box.height)));
      }}
    />
  );
}

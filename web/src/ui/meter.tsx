/** A bar beside a number that says the same, so screen readers pass over it. */
export function Meter({ value, most }: { value: number; most: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${most ? (100 * value) / most : 0}%` }} />
    </span>
  );
}

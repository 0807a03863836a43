/** Runs something again after a pause that doubles each time. */
export class Backoff {
  private tries = 0;
  private timer: number | undefined;

  constructor(
    private readonly first: number,
    private readonly longest: number,
  ) {}

  schedule(again: () => void): void {
    this.cancel();
    const pause = Math.min(this.first * 2 ** this.tries++, this.longest);
    // Chance keeps a whole class from coming back in the same instant.
    this.timer = setTimeout(again, pause * (0.75 + Math.random() / 2));
  }

  cancel(): void {
    clearTimeout(this.timer);
  }

  reset(): void {
    this.cancel();
    this.tries = 0;
  }
}

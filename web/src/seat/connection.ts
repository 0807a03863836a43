import { computed, signal } from "@preact/signals";
import { Backoff } from "../backoff";
import type { FromSeat, Requests, SeatState, ToSeat } from "../protocol";
import { Socket } from "../socket";
import { isOutage, Refusal, unreachable } from "../trouble";

/** Saving is quick, so a save with no reply for this long means a connection that died without a word. */
const SAVE_DEADLINE = 30_000;

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The way to one seat: waking it, asking it, and hearing from it. */
export class Connection {
  readonly seat = signal<SeatState | null>(null);
  readonly socket: Socket<FromSeat, ToSeat>;
  /** Whether the seat can answer now. */
  readonly live = signal(false);
  /** Rises each time that the seat begins to tell its whole state. */
  readonly awakenings = signal(0);
  readonly dropped = computed(() => this.socket.state.value === "dropped");

  private readonly listeners: ((message: FromSeat) => void)[] = [];
  private readonly pending = new Map<number, Pending>();
  private readonly retry = new Backoff(3000, 30_000);
  private lastId = 0;
  private wantsAwake: boolean;
  private greeted = false;

  constructor(
    path: string,
    readonly watching: boolean,
  ) {
    this.wantsAwake = !watching;
    this.socket = new Socket(path, watching ? "/api/class" : "/api/me", {
      opened: () => {
        this.greeted = false;
        if (this.wantsAwake) this.send({ type: "wake" });
      },
      closed: () => this.interrupt(),
      message: (message) => this.receive(message),
    });
  }

  listen(listener: (message: FromSeat) => void): void {
    this.listeners.push(listener);
  }

  send(message: ToSeat): void {
    this.socket.send(message);
  }

  wake(): void {
    this.wantsAwake = true;
    if (this.socket.state.value === "resting") this.socket.connect();
    else this.send({ type: "wake" });
  }

  async request<Type extends keyof Requests>(type: Type, body: Requests[Type][0]): Promise<Requests[Type][1]> {
    if (!this.live.value) throw unreachable();
    const id = ++this.lastId;
    const deadline = type === "write" ? setTimeout(() => this.socket.drop(), SAVE_DEADLINE) : undefined;
    try {
      return await new Promise<Requests[Type][1]>((resolve, reject) => {
        this.pending.set(id, { resolve, reject });
        this.send({ type, id, ...body } as ToSeat);
      });
    } finally {
      clearTimeout(deadline);
      this.pending.delete(id);
    }
  }

  private receive(message: FromSeat): void {
    if (message.type === "seat") this.follow(message);
    if (message.type === "reply") {
      const pending = this.pending.get(message.id);
      if (message.error) pending?.reject(new Refusal(message.error));
      else pending?.resolve(message.value ?? null);
    }
    for (const listener of this.listeners) listener(message);
  }

  private follow(seat: SeatState): void {
    // A connection's first word on the seat was sent before its `wake` arrived.
    const overtaken = seat.state === "asleep" && this.wantsAwake && !this.greeted;
    this.greeted = true;
    this.seat.value = overtaken ? { state: "starting" } : seat;
    this.retry.cancel();
    if (seat.state === "awake") {
      this.retry.reset();
      this.wantsAwake = !this.watching;
      this.live.value = true;
      this.awakenings.value++;
      return;
    }
    this.interrupt();
    if (seat.state === "asleep" && !overtaken) this.wantsAwake = false;
    if (seat.state !== "failed") return;
    if (!isOutage(seat.error)) this.socket.rest();
    else if (this.wantsAwake) this.retry.schedule(() => this.wake());
  }

  private interrupt(): void {
    this.live.value = false;
    for (const pending of this.pending.values()) pending.reject(unreachable());
  }
}

import { signal } from "@preact/signals";
import { Backoff } from "./backoff";
import { get } from "./http";

const SIGNED_OUT = 4401;

interface Listener<Incoming> {
  message(message: Incoming): void;
  opened?(): void;
  closed?(): void;
}

/** A WebSocket of JSON messages that reconnects until its cookie no longer counts. */
export class Socket<Incoming, Outgoing = never> {
  readonly state = signal<"connecting" | "open" | "dropped" | "resting" | "signed-out">("connecting");
  private readonly backoff = new Backoff(500, 10_000);
  private socket: WebSocket | undefined;

  /** A browser hides why a handshake failed, so `identity` is fetched to tell a refusal from an outage. */
  constructor(
    private readonly path: string,
    private readonly identity: string,
    private readonly listener: Listener<Incoming>,
  ) {
    this.connect();
    addEventListener("online", () => {
      if (this.state.value === "dropped") this.connect();
    });
  }

  send(message: Outgoing): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /** Gives up on a connection that has gone silent. */
  drop(): void {
    this.abandon();
    this.state.value = "dropped";
    this.backoff.schedule(() => this.connect());
    this.listener.closed?.();
  }

  /** Stays away until `connect` is called. */
  rest(): void {
    this.abandon();
    this.state.value = "resting";
  }

  connect(): void {
    this.backoff.cancel();
    this.abandon();
    const socket = new WebSocket(location.origin.replace(/^http/, "ws") + this.path);
    this.socket = socket;
    socket.onopen = () => {
      this.state.value = "open";
      this.listener.opened?.();
    };
    socket.onmessage = (event: MessageEvent<string>) => {
      this.backoff.reset();
      this.listener.message(JSON.parse(event.data) as Incoming);
    };
    socket.onclose = (event) => {
      this.drop();
      if (event.code === SIGNED_OUT) this.end();
      else void this.endIfSignedOut();
    };
  }

  private async endIfSignedOut(): Promise<void> {
    if ((await get(this.identity).catch(() => undefined)) === null) this.end();
  }

  private end(): void {
    this.backoff.cancel();
    this.abandon();
    this.state.value = "signed-out";
  }

  private abandon(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}

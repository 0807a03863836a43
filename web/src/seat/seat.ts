import { computed, effect, signal, untracked } from "@preact/signals";
import { Files } from "../editor/files";
import { Countdown } from "../exam/countdown";
import { chosenLanguage } from "../preferences";
import type { Change, ClassLearner, FromSeat, Lab, StepVerdict, Trouble } from "../protocol";
import { Terminals } from "../terminal/terminals";
import { announce, toast } from "../ui/toast";
import { labLanguage, words } from "../words";
import { Connection } from "./connection";
import { Layout } from "./layout";

const MOST_CHANGES = 2000;
/** For the last of an exam's time, in milliseconds, the editor does not put a save off. */
const HURRY = 3000;

/** All that the page knows of one seat. */
export class Seat {
  readonly lab = signal<Lab | null>(null);
  readonly verdicts = signal<ReadonlyMap<string, StepVerdict>>(new Map());
  readonly outage = signal<Trouble | null>(null);
  readonly busy = signal<"reset" | "solve" | null>(null);
  readonly record = signal<Change[]>([]);
  readonly watchers = signal(0);

  readonly watching: boolean;
  readonly connection: Connection;
  readonly countdown: Countdown;
  readonly layout: Layout;
  readonly terminals: Terminals;
  readonly files: Files;

  readonly step = computed(() => this.lab.value?.steps.find(({ id }) => id === this.layout.view.value.step));
  readonly readOnly = computed(() => this.watching || this.lab.value?.closed === true || this.countdown.isUp.value);
  /** Whether a request that changes the lab can be made now. */
  readonly ready = computed(() => this.connection.live.value && !this.busy.value);
  /** Whether the verdicts may be out of date. */
  readonly stale = computed(() => !this.ready.value || this.outage.value !== null);

  /** `learner` is whose seat the instructor watches. Without it, the seat is one's own. */
  constructor(
    readonly assignment: string,
    readonly learner?: ClassLearner,
  ) {
    this.watching = learner !== undefined;
    const id = encodeURIComponent(assignment);
    const path = learner ? `/api/class/seat/${id}/${learner.id}` : `/api/seat/${id}`;
    this.connection = new Connection(path, this.watching);
    this.connection.listen((message) => this.receive(message));
    this.countdown = new Countdown(this.connection);
    this.layout = new Layout(this.connection);
    this.terminals = new Terminals(this.connection, this.layout, this.readOnly);
    this.files = new Files(this.connection, this.layout, this.readOnly);

    effect(() => {
      if ((this.countdown.left.value ?? Infinity) < HURRY) untracked(() => void this.files.save());
    });

    const language = computed(() => (this.watching ? "" : this.layout.view.value.language));
    const stepId = computed(() => this.step.value?.id);
    effect(() => {
      const chosen = language.value || chosenLanguage.value || undefined;
      const languages = [...navigator.languages];
      if (this.connection.awakenings.value) this.connection.send({ type: "language", languages, chosen });
    });
    effect(() => {
      if (this.connection.awakenings.value && stepId.value) this.connection.send({ type: "focus", step: stepId.value });
    });
  }

  chooseLanguage(language: string): void {
    this.layout.change({ language });
    chosenLanguage.value = language;
  }

  private receive(message: FromSeat): void {
    switch (message.type) {
      case "seat":
        if (message.state !== "awake") break;
        this.outage.value = null;
        this.busy.value = null;
        this.watchers.value = 0;
        break;
      case "lab":
        this.announcePasses(message.lab);
        this.lab.value = message.lab;
        if (!this.watching) labLanguage.value = message.lab.language;
        break;
      case "verdict":
        this.verdicts.value = new Map(this.verdicts.value).set(message.verdict.id, message.verdict);
        break;
      case "outage":
        this.outage.value = message.error;
        break;
      case "busy":
        this.busy.value = message.with;
        break;
      case "record":
        this.record.value = [...(message.replace ? [] : this.record.value), ...message.changes].slice(-MOST_CHANGES);
        break;
      case "watched":
        this.watchers.value = message.by;
        break;
      case "notice":
        toast(message.text, 20);
        break;
      default:
    }
  }

  private announcePasses({ steps }: Lab): void {
    const before = this.lab.value?.steps;
    const passes = steps.filter((step, index) => step.passed && before?.[index]?.passed === false);
    if (passes.length > 0) announce(passes.map(({ number }) => words().stepPassed(number)).join(" "));
  }
}

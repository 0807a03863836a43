import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Trouble } from "../protocol";
import { troubleOf } from "../trouble";
import { words } from "../words";
import { Banner } from "./banner";
import { CopyButton } from "./copy";
import { Icon } from "./icon";
import { Message, TroubleText } from "./message";
import { toastTrouble } from "./toast";

interface Request {
  title: string;
  text?: string;
  body?: ComponentChildren;
  /** With `options` it is a choice, and otherwise a line of text. */
  field?: { label: string; value?: string; options?: { value: string; label: string }[] };
  /** The dialog stays open until `run` ends, and shows what it throws. */
  action?: { label: string; danger?: boolean; run: (value: string) => Promise<void> | void };
}

const requests = signal<(Request & { id: number })[]>([]);
let lastId = 0;

/** Shows a dialog, after any that is open. */
export function showDialog(request: Request): void {
  requests.value = [...requests.value, { ...request, id: ++lastId }];
}

export function isDialogOpen(): boolean {
  return requests.value.length > 0;
}

export function showLink(title: string, text: string, url: string): void {
  const body = (
    <div class="link-row">
      <input readOnly value={url} aria-label={words().link} onFocus={(event) => event.currentTarget.select()} />
      <CopyButton text={url} class="primary" />
    </div>
  );
  showDialog({ title, text, body });
}

export function Dialogs() {
  const [request] = requests.value;
  const onClose = () => (requests.value = requests.value.slice(1));
  return request ? <Dialog key={request.id} {...request} onClose={onClose} /> : null;
}

function Field({ label, value, options }: NonNullable<Request["field"]>) {
  return (
    <label class="field">
      {label}
      {options ? (
        <select name="value">
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      ) : (
        <input name="value" defaultValue={value} required pattern=".*\S.*" autocomplete="off" spellcheck={false} />
      )}
    </label>
  );
}

function Dialog({ title, text, body, field, action, onClose }: Request & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [running, setRunning] = useState(false);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    const input = dialog.current?.querySelector<HTMLInputElement>("input[name]");
    input?.setSelectionRange(input.value.length, input.value.length);
  }, []);

  const submit = async (form: HTMLFormElement) => {
    if (running) return;
    const value = new FormData(form).get("value");
    setRunning(true);
    setTrouble(null);
    try {
      await action?.run(typeof value === "string" ? value.trim() : "");
      dialog.current?.close();
    } catch (error) {
      if (dialog.current?.open) setTrouble(troubleOf(error));
      else toastTrouble(error);
    }
    setRunning(false);
  };

  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" aria-describedby={text && "dialog-text"} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h2 id="dialog-title">{title}</h2>
        {text && (
          <p id="dialog-text" class="quiet">
            <Message text={text} />
          </p>
        )}
        {body}
        {field && <Field {...field} />}
        {trouble && (
          <Banner tone="fail" icon="warning" role="alert">
            <TroubleText trouble={trouble} />
          </Banner>
        )}
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {action && !running ? words().cancel : words().close}
          </button>
          {action && (
            <button class={action.danger ? "danger" : "primary"} aria-disabled={running}>
              {running && <Icon name="spinner" />}
              {running ? words().working : action.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

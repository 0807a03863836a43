import { signal } from "@preact/signals";
import { type ComponentChildren, isValidElement, type VNode } from "preact";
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
  field?: { label: string; value?: string };
  /**
   * `run` is given the field named `value`. The dialog stays open until it ends, and shows what it throws.
   * If it gives an element, the dialog stays open with that.
   */
  action?: {
    label: string;
    danger?: boolean;
    run: (value: string, form: FormData) => unknown;
  };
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

export function textIn(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value.trim() : "";
}

function Field({ label, value }: NonNullable<Request["field"]>) {
  return (
    <label class="field">
      {label}
      <input name="value" defaultValue={value} required pattern=".*\S.*" autocomplete="off" spellcheck={false} />
    </label>
  );
}

function Dialog({ title, text, body, field, action, onClose }: Request & { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [running, setRunning] = useState(false);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  const [result, setResult] = useState<VNode | null>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    const input = dialog.current?.querySelector<HTMLInputElement>("input[name=value]");
    input?.setSelectionRange(input.value.length, input.value.length);
  }, []);

  const submit = async (form: HTMLFormElement) => {
    if (running) return;
    const fields = new FormData(form);
    setRunning(true);
    setTrouble(null);
    setResult(null);
    try {
      const given = await action?.run(textIn(fields, "value"), fields);
      if (!isValidElement(given)) dialog.current?.close();
      else if (dialog.current?.open) setResult(given);
      else showDialog({ title, body: given });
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
        {result}
        {trouble && (
          <Banner tone="fail" icon="warning" role="alert">
            <TroubleText trouble={trouble} />
          </Banner>
        )}
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            {action && !running && !result ? words().cancel : words().close}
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

import { useState } from "preact/hooks";
import { ask } from "../http";
import type { Assignment, ClassLearner, MarksFile, MarksRequest } from "../protocol";
import { Banner } from "../ui/banner";
import { showDialog, textIn } from "../ui/dialog";
import { Message } from "../ui/message";
import { words } from "../words";
import { saveFile } from "./downloads";

const GRADEBOOKS = ["canvas", "moodle"];

export function askForMarks(assignment: Assignment, formats: string[], learner?: ClassLearner): void {
  const run = async (format: string, form: FormData) => {
    const outOf = textIn(form, "out-of");
    const file = await ask<MarksFile>("/api/class/marks", {
      assignment: assignment.id,
      format,
      learner: learner?.id,
      column: textIn(form, "column") || undefined,
      out_of: outOf ? Number(outOf) : undefined,
    } satisfies MarksRequest);
    saveFile(file.name, file.text);
    return file.remarks.length > 0 ? <Remarks file={file} /> : undefined;
  };
  showDialog({
    title: `${words().downloadMarks}: ${learner?.name ?? assignment.title}`,
    text: learner ? undefined : words().marksHelp,
    body: <Fields formats={formats} />,
    action: { label: words().download, run },
  });
}

function Fields({ formats }: { formats: string[] }) {
  const labels = words().formats;
  const ordered = [...new Set([...Object.keys(labels).filter((format) => formats.includes(format)), ...formats])];
  const [chosen, setChosen] = useState(ordered[0] ?? "");
  return (
    <>
      <label class="field">
        {words().format}
        <select name="value" value={chosen} onChange={(event) => setChosen(event.currentTarget.value)}>
          {ordered.map((format) => (
            <option key={format} value={format}>
              {labels[format] ?? format}
            </option>
          ))}
        </select>
      </label>
      {GRADEBOOKS.includes(chosen) && (
        <div class="field-pair">
          <label class="field">
            {words().column}
            <input name="column" placeholder={words().columnDefault} autocomplete="off" />
          </label>
          <label class="field">
            {words().outOf}
            <input name="out-of" type="number" min="0.01" step="any" placeholder={words().outOfDefault} />
          </label>
        </div>
      )}
    </>
  );
}

function Remarks({ file }: { file: MarksFile }) {
  return (
    <Banner tone="warn" icon="info" role="alert">
      <b>{words().remarks(file.name)}</b>
      <p class="remarks scrolls" tabIndex={0}>
        <Message text={file.remarks.join("\n")} />
      </p>
    </Banner>
  );
}

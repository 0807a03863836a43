import { post } from "../http";
import type { Assignment, ClassLearner, MarksRequest } from "../protocol";
import { showDialog } from "../ui/dialog";
import { words } from "../words";

export function saveFile(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function downloadMarks(request: MarksRequest): Promise<void> {
  const response = await post("/api/class/marks", request);
  const name = /filename="?([^";]+)/.exec(response.headers.get("content-disposition") ?? "")?.[1];
  saveFile(name ?? `${request.assignment}.${request.format}`, await response.blob());
}

export function askForMarks(assignment: Assignment, formats: string[], learner?: ClassLearner): void {
  const labels = words().formats;
  const known = Object.keys(labels).filter((format) => formats.includes(format));
  const options = [...new Set([...known, ...formats])].map((value) => ({ value, label: labels[value] ?? value }));
  showDialog({
    title: `${words().downloadMarks}: ${learner?.name ?? assignment.title}`,
    text: learner ? undefined : words().marksHelp,
    field: { label: words().format, options },
    action: {
      label: words().download,
      run: (format) => downloadMarks({ assignment: assignment.id, format, learner: learner?.id }),
    },
  });
}

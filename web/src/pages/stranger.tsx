import { useEffect, useState } from "preact/hooks";
import { get } from "../http";
import { Refusal } from "../trouble";
import { NoticePage } from "../ui/notice";
import { words } from "../words";

type Visitor = "instructor" | "learner" | "alone";

async function identify(): Promise<Visitor> {
  try {
    return (await get("/api/class")) ? "instructor" : "learner";
  } catch (error) {
    // `labrun start --web` has no class.
    return error instanceof Refusal && error.status === 404 ? "alone" : "learner";
  }
}

/** For a visitor with no learner's cookie. An instructor is sent on to `instructorPath`, if there is one. */
export function Stranger({ instructorPath }: { instructorPath?: string }) {
  const [visitor, setVisitor] = useState<Visitor | null>(null);
  useEffect(() => {
    void identify().then((found) => {
      if (found === "instructor" && instructorPath) location.replace(instructorPath);
      else setVisitor(found);
    });
  }, [instructorPath]);
  const text = visitor === "alone" ? words().openLocalLink : words().openLinkHelp;
  return visitor && <NoticePage icon="key" title={words().openLink} text={text} />;
}

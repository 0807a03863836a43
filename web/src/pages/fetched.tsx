import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Backoff } from "../backoff";
import { get } from "../http";
import type { Trouble } from "../protocol";
import { troubleOf } from "../trouble";
import { NoticePage } from "../ui/notice";
import { words } from "../words";

interface Props<Value> {
  path: string;
  /** Fetches anew at this interval, in milliseconds. */
  every?: number;
  /** Is given null if nobody is signed in. */
  children: (value: Value | null) => ComponentChildren;
}

/** Shows a page once its data has come, and tries until it has. */
export function Fetched<Value>({ path, every, children }: Props<Value>) {
  const [value, setValue] = useState<Value | null | undefined>(undefined);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  useEffect(() => {
    const backoff = new Backoff(1000, 10_000);
    const load = () => {
      get<Value>(path).then(setValue, (error: unknown) => {
        setTrouble(troubleOf(error));
        backoff.schedule(load);
      });
    };
    load();
    const timer = every && setInterval(load, every);
    return () => {
      backoff.cancel();
      clearInterval(timer);
    };
  }, [path, every]);

  if (value !== undefined) return <>{children(value)}</>;
  return trouble && <NoticePage icon="warning" tone="warn" title={trouble.message} text={words().retrying} />;
}

import { Message } from "../ui/message";
import { words } from "../words";

/** A check's title says what should hold, so by itself it reads like a success. */
export function Failing({ title }: { title: string }) {
  return (
    <>
      <span class="failing">{words().failing}</span> <Message text={title} />
    </>
  );
}

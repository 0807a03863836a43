import { useContext } from "preact/hooks";
import type { Files } from "../editor/files";
import { UnsavedFiles } from "../editor/unsaved";
import { ask, post } from "../http";
import type { Link, Me } from "../protocol";
import { SeatContext } from "../seat/context";
import { showDialog, showLink } from "../ui/dialog";
import { MenuItem } from "../ui/menu";
import { toastTrouble } from "../ui/toast";
import { words } from "../words";
import { leaveFor } from "./leaving";

function showPersonalLink(): void {
  ask<Link>("/api/me/link").then(
    ({ url }) => showLink(words().otherComputer, words().otherComputerHelp, url),
    toastTrouble,
  );
}

function askToSignOut(files?: Files): void {
  const run = async () => {
    await files?.save();
    await post("/api/me/leave");
    leaveFor("/");
  };
  showDialog({
    title: words().signOut,
    text: words().signOutHelp,
    body: files && <UnsavedFiles files={files} />,
    action: { label: words().signOut, run },
  });
}

export function AccountItems({ me }: { me: Me }) {
  const seat = useContext(SeatContext);
  if (me.local) return null;
  return (
    <div role="group" aria-label={me.name}>
      <p aria-hidden="true">{me.name}</p>
      <MenuItem onClick={showPersonalLink}>{words().otherComputer}</MenuItem>
      <MenuItem onClick={() => askToSignOut(seat?.files)}>{words().signOut}</MenuItem>
    </div>
  );
}

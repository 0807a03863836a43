import { ask, post } from "../http";
import type { Link, Me } from "../protocol";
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

function askToSignOut(): void {
  const run = async () => {
    await post("/api/me/leave");
    leaveFor("/");
  };
  showDialog({ title: words().signOut, text: words().signOutHelp, action: { label: words().signOut, run } });
}

export function AccountItems({ me }: { me: Me }) {
  if (me.local) return null;
  return (
    <div role="group" aria-label={me.name}>
      <p aria-hidden="true">{me.name}</p>
      <MenuItem onClick={showPersonalLink}>{words().otherComputer}</MenuItem>
      <MenuItem onClick={askToSignOut}>{words().signOut}</MenuItem>
    </div>
  );
}

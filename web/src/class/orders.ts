import { ask, post } from "../http";
import type { ClassLearner, Link, Order } from "../protocol";
import { showDialog, showLink } from "../ui/dialog";
import { toast } from "../ui/toast";
import { words } from "../words";
import { saveFile } from "./downloads";

export const ORDERS = "/api/class/orders";

function askToEnd(title: string, text: string, order: Order): void {
  const run = async () => {
    await post(ORDERS, order);
    toast(words().done, 3);
  };
  showDialog({ title, text, action: { label: title, danger: true, run } });
}

async function giveLink(order: Order, title: string, text: string): Promise<void> {
  const { url } = await ask<Link>(ORDERS, order);
  showLink(title, text, url);
}

export function askToAdd(): void {
  const run = (name: string) => giveLink({ order: "add", name }, words().linkFor(name), words().linkForHelp);
  showDialog({ title: words().addLearner, field: { label: words().name }, action: { label: words().add, run } });
}

export function askForLink({ id, name }: ClassLearner): void {
  const run = () => giveLink({ order: "link", learner: id }, words().linkFor(name), words().linkForHelp);
  showDialog({ title: words().newLink, text: words().newLinkHelp(name), action: { label: words().newLink, run } });
}

export function askToRevoke({ id, name }: ClassLearner): void {
  askToEnd(words().revoke, words().revokeHelp(name), { order: "revoke", learner: id });
}

export function askToRemove({ id, name }: ClassLearner): void {
  askToEnd(words().removeLearner, words().removeLearnerHelp(name), { order: "remove", learner: id });
}

export function askForJoinLink(): void {
  const run = () => giveLink({ order: "join-link" }, words().joinLink, words().joinLinkHelp);
  showDialog({
    title: words().newJoinLink,
    text: words().newJoinLinkHelp,
    action: { label: words().newJoinLink, run },
  });
}

export function askToRevokeJoinLink(): void {
  askToEnd(words().revokeJoinLink, words().revokeJoinLinkHelp, { order: "revoke-join-link" });
}

export function askForLinks(): void {
  const run = async () => {
    const { csv } = await ask<{ csv: string }>(ORDERS, { order: "links" } satisfies Order);
    saveFile("links.csv", csv);
  };
  showDialog({
    title: words().downloadLinks,
    text: words().downloadLinksHelp,
    action: { label: words().download, run },
  });
}

import type { Page, WebSocketRoute } from "playwright-core";

/** Reloads the page with its WebSockets on a line that the test can cut and mend. */
export async function interpose(page: Page) {
  const sockets: WebSocketRoute[] = [];
  let whole = true;
  await page.waitForURL(/\/lab\//);
  await page.routeWebSocket(/\/api\//, async (socket) => {
    if (whole) sockets.push(socket, socket.connectToServer());
    else await socket.close();
  });
  await page.reload();
  return {
    async cut() {
      whole = false;
      await Promise.all(sockets.splice(0).map((socket) => socket.close()));
    },
    mend() {
      whole = true;
    },
  };
}

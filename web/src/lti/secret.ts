// Where a login's secret waits for its launch. Chromium denies a frame its storage when third-party cookies are
// blocked, but allows a partitioned cookie. Older Safari does the opposite.

const COOKIE = "Path=/lti; Secure; SameSite=None; Partitioned";
const LIFE_IN_SECONDS = 600;

function nameFor(state: string): string {
  return `labrun-lti-${encodeURIComponent(state)}`;
}

function storage(): Storage | null {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

export function keepSecret(state: string, secret: string): void {
  const store = storage();
  if (store) store.setItem(nameFor(state), secret);
  else document.cookie = `${nameFor(state)}=${secret}; Max-Age=${LIFE_IN_SECONDS}; ${COOKIE}`;
}

/** Gives null if this browser has none. */
export function takeSecret(state: string): string | null {
  const name = nameFor(state);
  const store = storage();
  if (store) {
    const secret = store.getItem(name);
    store.removeItem(name);
    return secret;
  }
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
  document.cookie = `${name}=; Max-Age=0; ${COOKIE}`;
  return cookie?.slice(name.length + 1) ?? null;
}

export function canKeepSecret(): boolean {
  keepSecret("trial", "kept");
  return takeSecret("trial") === "kept";
}

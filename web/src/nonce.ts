export const nonce = document.querySelector<HTMLMetaElement>("meta[name=nonce]")?.content ?? "";

/** Lets the style elements that `work` makes past the security policy. xterm's `documentOverride` misses one. */
export function withStyleNonce(work: () => void): void {
  const create = document.createElement.bind(document);
  const value = (tag: string) => {
    const element = create(tag);
    if (tag === "style") element.nonce = nonce;
    return element;
  };
  Object.defineProperty(document, "createElement", { value, configurable: true });
  try {
    work();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
}

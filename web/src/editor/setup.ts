import { defaultKeymap, history, historyKeymap, indentLess, indentWithTab, insertTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { nonce } from "../nonce";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--pass-ink)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: "var(--solved-ink)" },
  { tag: [tags.comment, tags.meta, tags.punctuation], color: "var(--quiet)" },
]);

/** The spaces that a Japanese keyboard or a web page slips in look like indentation, and YAML refuses them. */
const FALSE_SPACES = /[\u00a0\u3000]/g;

export function setupFor(path: string): Extension {
  // YAML forbids the tabs that a table needs.
  const byKind = /\.(ya?ml|json)$/i.test(path)
    ? [yaml(), keymap.of([indentWithTab])]
    : keymap.of([{ key: "Tab", run: insertTab, shift: indentLess }]);
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.contentAttributes.of({ "aria-label": path, "aria-describedby": "editor-leave-key" }),
    lineNumbers(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars({ addSpecialChars: FALSE_SPACES }),
    history(),
    indentOnInput(),
    bracketMatching(),
    search({ top: true }),
    syntaxHighlighting(colours),
    byKind,
    // Saving is automatic, so Ctrl+S only has to keep the browser's own dialog away.
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, { key: "Mod-s", run: () => true }]),
  ];
}

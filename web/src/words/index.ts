import { computed, effect, signal } from "@preact/signals";
import { wantedLanguages } from "../preferences";
import { en, type Words } from "./en";
import { ja } from "./ja";

const translations = new Map<string, Words>([
  ["en", en],
  ["ja", ja],
]);

export const pageLanguages = [...translations.keys()];

/** Beside a lab, the page speaks the lab's language. */
export const labLanguage = signal<string | null>(null);

export const language = computed(() => {
  const wanted = labLanguage.value ? [labLanguage.value] : wantedLanguages.value;
  return wanted.map((tag) => tag.toLowerCase().replace(/[-_].*/, "")).find((tag) => translations.has(tag)) ?? "en";
});

export function words(): Words {
  return translations.get(language.value) ?? en;
}

/** A language's name for itself. */
export function languageName(tag: string): string {
  try {
    return new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag;
  }
}

effect(() => {
  document.documentElement.lang = language.value;
});

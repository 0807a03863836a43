import { computed, effect, type Signal, signal } from "@preact/signals";

function stored(name: string, fallback: string): Signal<string> {
  const key = `labrun.${name}`;
  const preference = signal(fallback);
  try {
    preference.value = localStorage.getItem(key) ?? fallback;
    effect(() => localStorage.setItem(key, preference.value));
  } catch {
    // Where storage is forbidden, a choice lasts as long as the page.
  }
  return preference;
}

export const theme = stored("theme", "system");
export const readerMode = stored("reader", "off");
export const chosenLanguage = stored("language", "");

export const wantedLanguages = computed(() => [chosenLanguage.value, ...navigator.languages].filter(Boolean));

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkQuery.matches);
darkQuery.addEventListener("change", (event) => (systemIsDark.value = event.matches));

export const isDark = computed(() => (theme.value === "system" ? systemIsDark.value : theme.value === "dark"));

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});

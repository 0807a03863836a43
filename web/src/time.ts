import { signal } from "@preact/signals";
import { language, words } from "./words";

export const MINUTE = 60_000;

export const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 5000);

export function clockTime(time: string | number): string {
  return new Date(time).toLocaleTimeString(language.value, { hourCycle: "h23", timeStyle: "medium" });
}

export function dateAndTime(time: string): string {
  const parts = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
  return new Date(time).toLocaleString(language.value, { ...parts, hourCycle: "h23" });
}

export function duration(milliseconds: number): string {
  const minutes = Math.max(0, Math.floor(milliseconds / MINUTE));
  return words().duration(Math.floor(minutes / 60), minutes % 60);
}

/** `1:05:09`, or `5:09` */
export function stopwatch(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number: number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Seat } from "./seat";

export const SeatContext = createContext<Seat | null>(null);

export function useSeat(): Seat {
  const seat = useContext(SeatContext);
  if (!seat) throw new Error("this component belongs inside a workspace");
  return seat;
}

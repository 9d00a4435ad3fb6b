import { state } from "./state.ts";

/** The document does not list the animations in its shadow roots. */
export function allAnimations(): Animation[] {
  return [document, ...state.shadowRoots].flatMap((root) => root.getAnimations());
}

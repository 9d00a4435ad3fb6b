import { stateFor } from "../feature.ts";
import type { Session } from "../session.ts";
import type { Login } from "./interception.ts";

export interface Route {
  glob: string;
  /** Without one, the request is aborted. */
  response?: { status: number; body: string; contentType?: string };
}

export interface Position {
  latitude: number;
  longitude: number;
  accuracy: number;
}

/** What commands have set on a session's network. It is plain JSON, and of two rules that match, the later wins. */
export interface NetworkSettings {
  headers: { origin: string; headers: Record<string, string> }[];
  logins: { origin: string; login: Login }[];
  routes: Route[];
  offline: boolean;
  position?: Position;
  initScripts: { path: string; source: string }[];
}

/** Names them in a saved session. */
export const SETTINGS_KEY = "network-1";

export function noSettings(): NetworkSettings {
  return { headers: [], logins: [], routes: [], offline: false, initScripts: [] };
}

export const settingsOf = stateFor((_: Session) => noSettings());

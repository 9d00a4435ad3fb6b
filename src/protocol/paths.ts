// The thin client loads this file, so it avoids node:path and node:os, which cost start-up time.

/** macOS allows 104 bytes in a socket's path. */
const MAX_SOCKET_PATH_BYTES = 100;

function folder(xdgVariable: string, underHome: string): string {
  const { ORIEL_HOME, HOME, [xdgVariable]: xdg } = process.env;
  if (ORIEL_HOME)
    return (ORIEL_HOME.startsWith("/") ? ORIEL_HOME : `${process.cwd()}/${ORIEL_HOME}`).replace(/\/+$/, "");
  return `${xdg || `${HOME || require("node:os").homedir()}/${underHome}`}/oriel`;
}

export const stateFolder = (): string => folder("XDG_STATE_HOME", ".local/state");
export const configFolder = (): string => folder("XDG_CONFIG_HOME", ".config");
export const browsersFolder = (): string => `${folder("XDG_CACHE_HOME", ".cache")}/browsers`;
export const outputFolder = (): string => `${stateFolder()}/output`;
export const temporaryFolder = (): string => `${stateFolder()}/tmp`;
export const logPath = (): string => `${stateFolder()}/daemon.log`;
export const lockPath = (): string => `${stateFolder()}/daemon.lock`;

export interface SocketLocation {
  path: string;
  /** Set when the socket lies under /tmp, where another user could have made the folder first. */
  sharedFolder?: string;
}

export function socketLocation(): SocketLocation {
  const path = `${stateFolder()}/daemon.sock`;
  if (new TextEncoder().encode(path).length <= MAX_SOCKET_PATH_BYTES) return { path };
  const sharedFolder = `/tmp/oriel-${process.getuid?.()}`;
  return { path: `${sharedFolder}/${Bun.hash(path).toString(36)}.sock`, sharedFolder };
}

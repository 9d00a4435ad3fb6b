import { userConfig } from "../dispatch/config.ts";
import { AGENT_MARKERS } from "../protocol/caller-variables.ts";
import type { Environment } from "../protocol/messages.ts";

/** Whether a window can appear where the caller is. */
export function hasDesktop(env: Environment): boolean {
  return Boolean(env.DISPLAY || env.WAYLAND_DISPLAY) || (process.platform === "darwin" && !env.SSH_CONNECTION);
}

export function isAgent(env: Environment): boolean {
  return userConfig().agentMode ?? AGENT_MARKERS.some((name) => env[name]);
}

// The daemon outlives the shell that started it, so these come with each request, beside the ORIEL_* ones.

/** What a program needs to put a window on the caller's desktop. */
export const DESKTOP_VARIABLES = [
  "DISPLAY",
  "WAYLAND_DISPLAY",
  "XAUTHORITY",
  "XDG_RUNTIME_DIR",
  "XDG_SESSION_TYPE",
  "DBUS_SESSION_BUS_ADDRESS",
  "SSH_CONNECTION",
  "BROWSER",
];

/** Set by coding agents for the commands that they run. */
export const AGENT_MARKERS = [
  "AI_AGENT",
  "CLAUDECODE",
  "CLINE_ACTIVE",
  "CODEX_SANDBOX",
  "CODEX_THREAD_ID",
  "CURSOR_AGENT",
  "GEMINI_CLI",
  "JCODE_SOCKET",
  "OPENCODE",
];

export const CALLER_VARIABLES = [...DESKTOP_VARIABLES, ...AGENT_MARKERS];

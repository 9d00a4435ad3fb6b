const FAILED = 1;
const USAGE = 2;
const ENVIRONMENT = 3;

/** Every error code, with its exit code and meaning. The reference page is made from this table. */
export const ERROR_CODES = {
  ambiguous: [FAILED, "Several visible elements match the target"],
  bad_checksum: [ENVIRONMENT, "A release does not match its published SHA-256"],
  bad_config: [USAGE, "A config file has an unknown key or a wrong value"],
  bad_image: [FAILED, "A baseline is missing, damaged or not a PNG"],
  bad_json: [USAGE, "A line on the socket is not JSON"],
  bad_request: [USAGE, "A line on the socket is not a JSON-RPC request"],
  bad_selector: [USAGE, "The target is not valid CSS, XPath or locator syntax"],
  bad_state: [FAILED, "A cookie, state or session file is torn, or of another kind"],
  bad_workflow: [USAGE, "A workflow, or the file of its parameters, cannot be loaded"],
  browser_closed: [ENVIRONMENT, "The browser exited during the command"],
  browser_error: [ENVIRONMENT, "The browser answered a call with an error"],
  cancelled: [FAILED, "The caller went away or cancelled the request"],
  check_failed: [FAILED, "The page is not as `expect` or another check required"],
  conflict: [USAGE, "A flag contradicts how the session was started"],
  connect_failed: [ENVIRONMENT, "No browser answered at the address"],
  covered: [FAILED, "Another element would receive the input"],
  crashed: [FAILED, "The tab's process crashed"],
  daemon_outdated: [ENVIRONMENT, "The daemon is older than the client, and is making way"],
  daemon_unreachable: [ENVIRONMENT, "The daemon did not start, or went away"],
  dialog_open: [FAILED, "A dialog blocks the page until it is answered"],
  disabled: [FAILED, "The element is disabled"],
  download_failed: [FAILED, "A download began, and did not finish"],
  eval_error: [FAILED, "The script threw"],
  file_error: [ENVIRONMENT, "A file or folder cannot be read or written"],
  forbidden: [FAILED, "The command, flag or path is out of a model's reach"],
  held_by_person: [FAILED, "A person has the tab in a window"],
  hidden: [FAILED, "The element is not visible"],
  install_failed: [ENVIRONMENT, "A browser, a system package or a new version could not be installed"],
  internal: [FAILED, "A fault in Oriel; `oriel daemon log` has the details"],
  invalid_value: [FAILED, "The field cannot take this value"],
  launch_failed: [ENVIRONMENT, "The browser did not start"],
  model_failed: [ENVIRONMENT, "The model's endpoint refused the request, or broke off"],
  navigation_failed: [FAILED, "The address could not be loaded"],
  needs_approval: [FAILED, "In `chat`, the command waits for the user's yes"],
  needs_stdin: [USAGE, "The command reads standard input, and none was sent"],
  no_browser: [ENVIRONMENT, "No Chrome or Chromium was found"],
  no_effect: [FAILED, "The input was sent, and the page did not take it"],
  no_model: [ENVIRONMENT, "`chat` has no key, endpoint or model"],
  no_such_tab: [FAILED, "The tab does not exist, or has closed"],
  no_markdown: [FAILED, "The site does not offer the page as Markdown, or has no llms.txt"],
  not_allowed: [FAILED, "The address is outside --allowed-domains"],
  no_viewer: [ENVIRONMENT, "No window could be opened, and nobody has opened the printed address"],
  not_editable: [FAILED, "The element is read-only, or takes no text"],
  not_found: [FAILED, "Nothing matches the target"],
  port_unavailable: [ENVIRONMENT, "The port cannot be listened on"],
  provider_failed: [ENVIRONMENT, "The grid gave no browser: it is down, stayed busy, or refused the token"],
  ref_changed: [FAILED, "The ref's element now shows something else"],
  secret_unavailable: [ENVIRONMENT, "A secret cannot be read from where its parameter points"],
  stale_ref: [FAILED, "The ref's element is gone"],
  step_limit: [FAILED, "The model was still at work after the last step allowed"],
  storage_refused: [FAILED, "The browser did not take a cookie, or the page has no storage"],
  step_failed: [FAILED, "A step of a batch failed"],
  timeout: [FAILED, "The deadline passed"],
  too_large: [USAGE, "An input is past a stated limit"],
  transfer_failed: [ENVIRONMENT, "A browser or a release could not be downloaded"],
  unknown_command: [USAGE, "There is no such command"],
  unknown_ref: [FAILED, "This session never gave out that ref"],
  unsupported_platform: [ENVIRONMENT, "There is no build for this system"],
  unreadable: [FAILED, "The address answered with an error status, or with something that is not text"],
  usage: [USAGE, "An argument or flag is missing, unknown or invalid"],
  webmcp_ambiguous_tool: [FAILED, "Several frames have a tool of that name"],
  webmcp_context_changed: [FAILED, "The tool's document went away before it answered"],
  webmcp_invalid_input: [USAGE, "The parameters do not fit the tool's schema"],
  webmcp_invocation_not_found: [FAILED, "The session has no call with that id"],
  webmcp_tool_failed: [FAILED, "The page's tool threw, or was cancelled"],
  webmcp_tool_not_found: [FAILED, "The page has no tool of that name"],
  webmcp_unsupported: [ENVIRONMENT, "The browser has no WebMCP, or it is turned off"],
  window_closed: [FAILED, "The person closed the window without answering"],
  workflow_failed: [FAILED, "A step or an assertion of a workflow failed"],
  wrong_element: [FAILED, "The command does not apply to this kind of element"],
} as const satisfies Record<string, readonly [exitCode: number, meaning: string]>;

export type ErrorCode = keyof typeof ERROR_CODES;

/** An expected failure. The message gives the cause, then the next step. */
export class OrielError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Becomes `data` in the failed reply. */
    public data?: object,
  ) {
    super(message);
  }

  get exitCode(): number {
    return ERROR_CODES[this.code][0];
  }

  static from(thrown: unknown): OrielError {
    if (thrown instanceof OrielError) return thrown;
    if (thrown instanceof Error && "syscall" in thrown && "path" in thrown) {
      return new OrielError("file_error", `${thrown.message}. Check the path and its permissions.`);
    }
    if (thrown instanceof Error && thrown.message.startsWith("Protocol error")) {
      return new OrielError(
        "browser_error",
        `the browser refused a call: ${thrown.message}. The command may be half done, so look with \`oriel snapshot\` before repeating it.`,
      );
    }
    return new OrielError("internal", messageOf(thrown));
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function hasCode(thrown: unknown, ...codes: ErrorCode[]): thrown is OrielError {
  return thrown instanceof OrielError && codes.includes(thrown.code);
}

/** For a promise whose failure changes nothing, such as tidying up in a tab that may have closed. */
export function ignore(): undefined {
  return undefined;
}

import { Registry } from "../dispatch/registry.ts";
import { a11yCommands } from "./a11y.ts";
import { adblockCommands } from "./adblock.ts";
import { batchCommands } from "./batch.ts";
import { browseCommands } from "./browse.ts";
import { challengeCommands } from "./challenge.ts";
import { chatCommands } from "./chat.ts";
import { consoleCommands } from "./console.ts";
import { cookieCommands } from "./cookies.ts";
import { daemonCommands } from "./daemon.ts";
import { dialogCommands } from "./dialogs.ts";
import { diffScreenshotCommands } from "./diff-screenshot.ts";
import { textDiffCommands } from "./diff-text.ts";
import { emulationCommands } from "./emulation.ts";
import { expectCommands } from "./expect.ts";
import { fileCommands } from "./files.ts";
import { findCommands } from "./find.ts";
import { formCommands } from "./forms.ts";
import { helpCommands } from "./help.ts";
import { inspectCommands } from "./inspect.ts";
import { keyCommands } from "./keys.ts";
import { mcpCommands } from "./mcp.ts";
import { motionCommands } from "./motion.ts";
import { mouseCommands } from "./mouse.ts";
import { navigationCommands } from "./navigation.ts";
import { harCommands } from "./network-har.ts";
import { requestCommands } from "./network-requests.ts";
import { routeCommands } from "./network-routes.ts";
import { networkSettingCommands } from "./network-settings.ts";
import { pointerCommands } from "./pointer.ts";
import { readCommands } from "./read.ts";
import { recordCommands } from "./record.ts";
import { resizeCommands } from "./resize.ts";
import { screenshotCommands } from "./screenshot.ts";
import { sessionCommands } from "./sessions.ts";
import { setupCommands } from "./setup.ts";
import { skillCommands } from "./skills.ts";
import { snapshotCommands } from "./snapshot.ts";
import { stateCommands } from "./state.ts";
import { storageCommands } from "./storage.ts";
import { tabCommands } from "./tabs.ts";
import { timeCommands } from "./time.ts";
import { verifyCommands } from "./verify.ts";
import { waitCommands } from "./wait.ts";
import { webmcpCommands } from "./webmcp.ts";
import { windowCommands } from "./window.ts";
import { workflowCommands } from "./workflows.ts";

export const registry = new Registry({
  See: [...navigationCommands, ...snapshotCommands, ...findCommands, ...inspectCommands, ...readCommands],

  Act: [
    ...pointerCommands,
    ...formCommands,
    ...keyCommands,
    ...mouseCommands,
    ...fileCommands,
    ...waitCommands,
    ...dialogCommands,
    ...tabCommands,
    ...batchCommands,
  ],

  Verify: [
    ...screenshotCommands,
    ...diffScreenshotCommands,
    ...verifyCommands,
    ...textDiffCommands,
    ...expectCommands,
    ...consoleCommands,
    ...resizeCommands,
    ...a11yCommands,
    ...motionCommands,
    ...timeCommands,
  ],

  "State and network": [
    ...emulationCommands,
    ...networkSettingCommands,
    ...routeCommands,
    ...requestCommands,
    ...harCommands,
    ...cookieCommands,
    ...storageCommands,
    ...stateCommands,
    ...sessionCommands,
    ...daemonCommands,
  ],

  WebMCP: [...webmcpCommands],

  "With a person": [...windowCommands, ...challengeCommands, ...browseCommands, ...adblockCommands],

  Workflows: [...workflowCommands, ...recordCommands],

  "Front ends": [...mcpCommands, ...chatCommands, ...skillCommands],

  "Set-up": [...setupCommands, ...helpCommands],
});

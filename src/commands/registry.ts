import { Registry } from "../dispatch/registry.ts";
import { daemonCommands } from "./daemon.ts";
import { dialogCommands } from "./dialogs.ts";
import { formCommands } from "./forms.ts";
import { helpCommands } from "./help.ts";
import { inspectCommands } from "./inspect.ts";
import { keyCommands } from "./keys.ts";
import { mcpCommands } from "./mcp.ts";
import { navigationCommands } from "./navigation.ts";
import { pointerCommands } from "./pointer.ts";
import { screenshotCommands } from "./screenshot.ts";
import { sessionCommands } from "./sessions.ts";
import { snapshotCommands } from "./snapshot.ts";
import { tabCommands } from "./tabs.ts";

export const registry = new Registry({
  See: [...navigationCommands, ...snapshotCommands, ...inspectCommands],

  Act: [...pointerCommands, ...formCommands, ...keyCommands, ...dialogCommands, ...tabCommands],

  Verify: [...screenshotCommands],

  "State and network": [...sessionCommands, ...daemonCommands],

  "Front ends": [...mcpCommands],

  "Set-up": [...helpCommands],
});

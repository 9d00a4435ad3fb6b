// Lets scripts and tests import the source as the build would see it.

import { version } from "../package.json";
import { pageScripts } from "./page-scripts.ts";

Bun.plugin(pageScripts);
Object.assign(globalThis, { BUILD_VERSION: version, BUILD_TIME: 0 });

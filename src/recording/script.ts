import source from "page-script:record";
import { pageScript } from "../browser/scripts.ts";

export const recordScript = pageScript<typeof import("../injected/record.ts")>("record", source);

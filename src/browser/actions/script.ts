import actingSource from "page-script:acting";
import { pageScript } from "../scripts.ts";

export const acting = pageScript<typeof import("../../injected/acting.ts")>("acting", actingSource);

import source from "page-script:storage";
import { pageScript } from "../scripts.ts";

export type StorageScript = typeof import("../../injected/storage.ts");

export const storageScript = pageScript<StorageScript>("storage", source);

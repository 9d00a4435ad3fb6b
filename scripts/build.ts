import { relative } from "node:path";
import { compile } from "./compile.ts";

console.log(`built ${relative(process.cwd(), await compile())}`);

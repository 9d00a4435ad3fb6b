// `npm run build`. An argument names the executable, in place of dist/oriel.

import { relative } from "node:path";
import { compile } from "./compile.ts";

console.log(`built ${relative(process.cwd(), await compile({ outfile: process.argv[2] }))}`);

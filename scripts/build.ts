// `npm run build`. An argument names the executable, in place of dist/oriel.
// package.json calls this as `prebuild`. With a `build` script, `npm install --global git+…` reports success and
// leaves only a link to a clone that npm has deleted.

import { relative } from "node:path";
import { compile } from "./compile.ts";

console.log(`built ${relative(process.cwd(), await compile({ outfile: process.argv[2] }))}`);

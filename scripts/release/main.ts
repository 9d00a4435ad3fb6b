// `npm run release [-- --platforms linux-x64,… --out DIR]`

import { parseArgs } from "node:util";
import { config, version } from "../../package.json";
import { PLATFORMS, type Platform } from "../../src/setup/release-format.ts";
import { ROOT } from "../compile.ts";
import { buildRelease } from "./release.ts";

const { values } = parseArgs({
  options: {
    platforms: { type: "string", default: PLATFORMS.join() },
    out: { type: "string", default: `${ROOT}/dist/release` },
  },
});
const platforms = values.platforms.split(",") as Platform[];
const unknown = platforms.find((platform) => !PLATFORMS.includes(platform));
if (unknown !== undefined) {
  console.error(`There is no platform "${unknown}". Choose from: ${PLATFORMS.join(", ")}.`);
  process.exit(2);
}

const releaseUrl = process.env.ORIEL_RELEASE_URL || config.releaseUrl;
const manifest = await buildRelease({ folder: values.out, version, releaseUrl, platforms });
for (const { file, size } of Object.values(manifest.platforms)) console.log(`${file}  ${(size / 1e6).toFixed(1)} MB`);
console.log(`The release is in ${values.out}.`);
if (!releaseUrl)
  console.log("It has no release address, so install.sh and `oriel upgrade` will need ORIEL_RELEASE_URL.");

// `npm run soak [COMMANDS]`: many clients at once, then faults. It ends with exit 1 if any reply was wrong.

import { compile } from "../compile.ts";
import { ensureBrowser } from "../ensure-browser.ts";
import { dropClients, failCdpCalls, fillStateFolder, killAtRandom } from "./faults.ts";
import { mixedLoad } from "./load.ts";
import { Rig } from "./rig.ts";

const browser = await ensureBrowser();
await compile();

const phases = {
  "mixed load": (rig: Rig) => mixedLoad(rig, Number(process.argv[2] ?? 20_000)),
  "kills at random": killAtRandom,
  "the nth CDP call fails": failCdpCalls,
  "clients drop midway": dropClients,
  "the state folder fills": fillStateFolder,
};

let problems = 0;
for (const [name, phase] of Object.entries(phases)) {
  await using rig = new Rig(browser.path);
  console.log(`${name}: ${await phase(rig)}`);
  for (const problem of rig.problems.slice(0, 10)) console.log(`  WRONG: ${problem}`);
  problems += rig.problems.length;
}
console.log(`${problems} problems`);
process.exit(problems > 0 ? 1 : 0);

import { eventually, isAlive } from "./oriel.ts";
import { logIn, savedText, serveLogin, whoAmI } from "./state.ts";

const PROMISED_AFTER_MS = 1000;
const LONGEST_WORK_MS = 2500;

/**
 * Logs in again and again with a rising number, and kills the daemon or its browser at a seeded moment. Throws on a
 * torn file, a browser left behind, a ref given out twice, or a lost login that was confirmed a second earlier.
 * Returns how old the oldest lost login was.
 */
export async function killRepeatedly(oriel, { kills, seed = 1, log = () => {} }) {
  const { server, home } = oriel;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  serveLogin(server);
  let token = 0;
  let lastRef = 0;
  let oldestLostMs = 0;
  for (let round = 1; round <= kills; round++) {
    await logIn(oriel, server.origin, ++token);
    const confirmed = [{ token, at: performance.now() }];
    const { pid, browserPids } = await oriel.json("daemon", "status");
    let isKilled = false;
    const work = (async () => {
      while (!isKilled) {
        await logIn(oriel, server.origin, ++token);
        confirmed.push({ token, at: performance.now() });
        lastRef = Number(/\[e(\d+)/.exec(await oriel("open", `${server.origin}/me`))[1]);
      }
    })().catch((error) => {
      if (!isKilled) throw error;
    });
    await Promise.race([work, Bun.sleep(PROMISED_AFTER_MS + random() * (LONGEST_WORK_MS - PROMISED_AFTER_MS))]);

    const victim = round % 2 === 0 ? "browser" : "daemon";
    isKilled = true;
    const killedAt = performance.now();
    process.kill(victim === "daemon" ? pid : browserPids[0], "SIGKILL");
    const before = confirmed.slice();
    await work;
    await eventually(() => !isAlive(browserPids[0]) && !groupHasMembers(browserPids[0]));
    await savedText(home);

    const found = (await whoAmI(oriel, server.origin)).map(Number);
    const lost = before.find((login) => login.token > Math.min(...found));
    const lostMs = lost ? Math.round(killedAt - lost.at) : 0;
    if (lostMs > PROMISED_AFTER_MS)
      throw new Error(`kill ${round} lost login ${lost.token} of ${lostMs} ms before: ${found}`);
    const ref = Number(/\[e(\d+)/.exec(await oriel("snapshot"))[1]);
    if (ref <= lastRef) throw new Error(`after kill ${round}, e${ref} was given out again`);
    oldestLostMs = Math.max(oldestLostMs, lostMs);
    log(`kill ${round} (${victim}): ${lost ? `lost logins from ${lostMs} ms before` : "lost nothing"}`);
  }
  return oldestLostMs;
}

function groupHasMembers(group) {
  const lines = Bun.spawnSync(["ps", "-A", "-o", "pgid=,stat="]).stdout.toString();
  return new RegExp(`^ *${group} +[^Z ]`, "m").test(lines);
}

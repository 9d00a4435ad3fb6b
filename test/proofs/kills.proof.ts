// Fifty kills at seeded moments during work. Run it with `npm test -- ./test/proofs/kills.proof.ts`.

import { expect, test } from "bun:test";
import { killRepeatedly } from "../support/kills.ts";
import { useOriel } from "../support/oriel.ts";

const KILLS = 50;
const TIMEOUT_MS = 900_000;

const oriel = useOriel();

test(
  `${KILLS} kills tear no file, lose no login older than a second, and leave no browser`,
  async () => {
    const seed = Number(process.env.SEED) || 20_270_105;
    const oldestLostMs = await killRepeatedly(oriel, { kills: KILLS, seed, log: console.log });
    console.log(`the oldest login that was lost had been confirmed ${oldestLostMs} ms before its kill`);
    expect(oldestLostMs).toBeLessThanOrEqual(1000);
  },
  TIMEOUT_MS,
);

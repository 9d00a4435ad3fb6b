// Run it with `npm test -- ./test/proofs/sessions.proof.ts`.

import { test } from "bun:test";
import { useOriel } from "../support/oriel.ts";
import { workInSessions } from "../support/state.ts";

const TIMEOUT_MS = 300_000;

const oriel = useOriel();

test("a hundred sessions work at once", () => workInSessions(oriel, 100), TIMEOUT_MS);

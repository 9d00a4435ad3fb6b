// Run it with `npm test -- ./scripts/proofs/sessions.proof.ts`.

import { test } from "bun:test";
import { useOriel } from "../../test/support/oriel.ts";
import { workInSessions } from "../../test/support/state.ts";

const TIMEOUT_MS = 300_000;

const oriel = useOriel();

test("a hundred sessions work at once", () => workInSessions(oriel, 100), TIMEOUT_MS);

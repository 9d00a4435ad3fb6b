import motionSource from "page-script:motion";
import { foldAlike, type Motion, type Recording } from "../../protocol/motion.ts";
import { motionsOfTrack } from "../../vision/motions.ts";
import { inEachDocumentOf } from "../documents.ts";
import type { PageElement } from "../element.ts";
import type { Page } from "../page.ts";
import { pageScript } from "../scripts.ts";
import type { World } from "../world.ts";

const motionScript = pageScript<typeof import("../../injected/motion.ts")>("motion", motionSource);

function inFrame(page: Page, { frame }: World, motions: Motion[]): Motion[] {
  return frame === page.frame ? motions : motions.map((motion) => ({ ...motion, frame: frame.url }));
}

export async function declaredMotion(page: Page, scope?: PageElement): Promise<Motion[]> {
  const read = async (world: World, within?: PageElement): Promise<Motion[]> =>
    inFrame(page, world, await page.callIn(world, motionScript, "declaredMotion", within));
  return (await inEachDocumentOf(page, scope, read)).flat();
}

/** Starts to record what scripts move, and returns the way to stop and have it fitted. */
export async function observeMotion(
  page: Page,
  scope: PageElement | undefined,
  notes: string[],
): Promise<() => Promise<Motion[]>> {
  const id = crypto.randomUUID();
  await inEachDocumentOf(page, scope, (world, within) =>
    page.callIn(world, motionScript, "startRecording", id, page.deadline.remaining, within),
  );
  const finish = async (world: World): Promise<{ world: World; recording?: Recording }> => ({
    world,
    recording: await page.callIn(world, motionScript, "finishRecording", id),
  });

  return async () => {
    const motions: Motion[] = [];
    for (const { world, recording } of await inEachDocumentOf(page, scope, finish)) {
      if (!recording && world.frame === page.frame)
        notes.push(`${page.tab.id} left its page while it was observed, so the recording is lost`);
      if (!recording) continue;
      if (recording.unfollowed > 0)
        notes.push(`${recording.unfollowed} more elements changed than can be followed: name a part with -s`);
      const fitted = [];
      for (const track of recording.tracks) {
        fitted.push(...motionsOfTrack(track, recording.frames));
        // Other sessions get their turn between fits.
        await page.deadline.pause(0);
      }
      motions.push(...inFrame(page, world, foldAlike(fitted)));
    }
    return motions;
  };
}

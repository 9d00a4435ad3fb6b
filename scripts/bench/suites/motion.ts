import type { Bench } from "../bench.ts";

// How close `motion --observe` comes to the numbers in a page's own script.

const CURVES = {
  linear: "t",
  easeOutCubic: "1 - (1 - t) ** 3",
  easeInQuad: "t * t",
  easeInOutSine: "(1 - Math.cos(t * Math.PI)) / 2",
  easeOutQuint: "1 - (1 - t) ** 5",
};
const DURATIONS = [250, 400, 700, 1200];
const SPEEDS = [15, 40, 120, 400];

/** The ways in which scripts move things: how they ask for the next step, tell the time, and write a place. */
const DRIVERS = [
  { next: "requestAnimationFrame(step)", now: "stamp", write: "box.style.transform = 'translateX(' + x + 'px)'" },
  { next: "requestAnimationFrame(step)", now: "performance.now()", write: "box.style.left = x + 'px'" },
  { next: "setTimeout(step, 13)", now: "Date.now()", write: "box.style.marginLeft = Math.round(x) + 'px'" },
];

/** `place` gives the pixels from `ms`, the time since the start. */
function mover(id: string, { next, now, write }: (typeof DRIVERS)[number], place: string, endMs: number): string {
  return `<div id=${id} style="position: relative; width: 20px; height: 8px; background: teal"></div><script>
    addEventListener("click", () => {
      const box = document.getElementById("${id}");
      let start;
      const step = (stamp) => {
        start ??= ${now};
        const ms = Math.min(${now} - start, ${endMs}), x = ${place};
        ${write};
        if (ms < ${endMs}) ${next};
      };
      ${next};
    })</script>`;
}

interface Observed {
  selector: string;
  duration: number | null;
  pxPerSecond: number | null;
  easing: string;
}

export default async function motion(bench: Bench): Promise<void> {
  const observe = async (movers: string[]): Promise<(id: string) => Observed | undefined> => {
    await bench.oriel("open", bench.server.page(`<button>Start</button>${movers.join("")}`));
    const reply = await bench.oriel("motion", "--observe", "2000", "--click", "button", "--json");
    const animations: Observed[] = JSON.parse(reply).data.animations;
    return (id) => animations.find(({ selector }) => selector === `div#${id}`);
  };
  const miss = (seen: number | null | undefined, real: number): number => Math.abs((seen ?? 0) / real - 1) * 100;
  const speedMisses: number[] = [];
  const durationMisses: number[] = [];
  let rightEasings = 0;

  for (const driver of DRIVERS) {
    const belts = await observe(
      SPEEDS.map((speed) => mover(`s${speed}`, driver, `(ms * ${speed / 1000}) % 300`, Infinity)),
    );
    speedMisses.push(...SPEEDS.map((speed) => miss(belts(`s${speed}`)?.pxPerSecond, speed)));
    for (const [easing, curve] of Object.entries(CURVES)) {
      const moves = await observe(
        DURATIONS.map((ms) => mover(`d${ms}`, driver, `400 * ((t) => ${curve})(ms / ${ms})`, ms)),
      );
      durationMisses.push(...DURATIONS.map((ms) => miss(moves(`d${ms}`)?.duration, ms)));
      rightEasings += DURATIONS.filter((ms) => moves(`d${ms}`)?.easing === easing).length;
    }
  }
  const worst = (misses: number[]): string => `${Math.max(...misses).toFixed(2)}% at worst, of ${misses.length}`;
  bench.row("`motion --observe`: error in speed", worst(speedMisses), "", undefined, "2%");
  bench.row("`motion --observe`: error in duration", worst(durationMisses), "", undefined, "5%");
  bench.row("`motion --observe`: right easing", `${rightEasings} of ${durationMisses.length}`, "");
}

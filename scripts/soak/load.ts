import { draw, type Rig } from "./rig.ts";

const CLIENTS = 20;
const SAMPLES = 5;
/** From the second sample on, as caches fill before it. */
const MOST_GROWTH = 1.25;

/** One client in its own session. It knows what its page must say, and checks every reply against that. */
class Client {
  private clicks = 0;
  private text = "";
  private steps = 0;

  constructor(
    private readonly rig: Rig,
    private readonly name: string,
  ) {}

  open(): Promise<unknown> {
    this.clicks = 0;
    this.text = "";
    return this.expect(["open", this.rig.shop], ({ status }) => status === 200);
  }

  /** Returns how many commands it sent. */
  async step(): Promise<number> {
    const seed = `${this.name} ${this.steps++}`;
    const roll = draw(seed, 100);
    if (roll < 25) {
      this.clicks++;
      await this.expect(["click", "#add"], ({ changes }) => String(changes).includes(`Cart: ${this.clicks}"`));
    } else if (roll < 40) {
      this.text = seed;
      await this.expect(["fill", "#search", seed], ({ value }) => value === seed);
    } else if (roll < 55) {
      await this.expect(["snapshot", "-i"], ({ snapshot }) => String(snapshot).includes(`Cart: ${this.clicks}"`));
    } else if (roll < 68) {
      await this.expect(["get", "value", "#search"], ({ value }) => value === this.text);
    } else if (roll < 80) {
      await this.expect(["eval", "count.textContent"], ({ result }) => result === String(this.clicks));
    } else if (roll < 85) {
      await this.expect(["find", "Coral shelf"], ({ total }) => total === 1);
    } else if (roll < 88) {
      await this.expect(["screenshot", `${this.name}.png`]);
    } else if (roll < 92) {
      const { code } = await this.rig.attempt("get", "text", "#absent", "--session", this.name);
      if (code !== "not_found") this.rig.problems.push(`a missing element gave ${code}`);
    } else if (roll < 97) {
      await this.open();
    } else {
      await this.expect(roll < 99 ? ["tab", "new", this.rig.shop] : ["close"]);
      await (roll < 99 ? this.expect(["tab", "close"]) : this.open());
      return 2;
    }
    return 1;
  }

  private expect(args: string[], check?: (data: Record<string, unknown>) => boolean): Promise<unknown> {
    return this.rig.expect([...args, "--session", this.name, "--timeout", "60000"], check);
  }
}

export async function mixedLoad(rig: Rig, commands: number): Promise<string> {
  const clients = Array.from({ length: CLIENTS }, (_, index) => new Client(rig, `client-${index}`));
  await Promise.all(clients.map((client) => client.open()));
  const samples: Awaited<ReturnType<Rig["resources"]>>[] = [];
  let sent = 0;
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await Promise.all(
      clients.map(async (client) => {
        while (sent < (commands * sample) / SAMPLES) {
          const count = await client.step();
          sent += count;
        }
      }),
    );
    samples.push(await rig.resources());
  }
  const series = (["daemonMb", "allMb", "handles", "processes"] as const).map((key) => {
    const values = samples.map((each) => each[key]);
    if (values[SAMPLES - 1] > values[1] * MOST_GROWTH) rig.problems.push(`${key} grew`);
    return `${key} ${values.join(" ")}`;
  });
  return `${sent} commands from ${CLIENTS} clients; ${series.join("; ")}`;
}

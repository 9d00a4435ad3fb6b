import { afterEach, describe, expect, test } from "bun:test";
import { eventually, useOriel } from "../support/oriel.ts";
import { usePerson } from "../support/person.ts";

const oriel = useOriel();
const { server } = oriel;
const { show, visit, until } = usePerson(oriel);
afterEach(() => oriel("hide"));

describe("the person's side", () => {
  test("the bar opens, goes back, finds and zooms, and refuses a mistyped command", async () => {
    const second = server.page(`<title>Second</title><input><p style="margin-top:3000px">needle<p id=last>needle`);
    await oriel.open(
      `<title>First</title><body style="height:100vh" onclick="at = [event.x, event.y]"><script>var at</script>`,
    );
    const person = await show();
    const { viewer } = person;
    await person.chord("Control", "l");
    await viewer.keyboard.type(`${second}\n`);
    await eventually(async () => (await viewer.title()) === "Second");
    await viewer.keyboard.press("/");
    await viewer.waitForSelector("#bar", { visible: true });
    await viewer.keyboard.type("needle\n");
    await until("[String(getSelection()), scrollY > 2000]", ["needle", true]);
    await oriel.read("document.querySelector('input').focus()");
    await person.command("find needle");
    await until("String(getSelection())", "needle");
    await viewer.keyboard.press("n");
    await until("getSelection().anchorNode.parentElement.id", "last");
    await person.chord("Alt", "ArrowLeft");
    await until("document.title", "First");
    await person.command("zoom 150");
    await until("[innerWidth, devicePixelRatio]", [600, 1.5]);
    await person.clickAt(300, 150);
    await until("at", [200, 100]);
    await person.command("relaod");
    await person.reads("#notice", "Did you mean reload?");
    await person.command("open ftp://ada:secret@127.0.0.1/");
    await person.reads("#notice", "is not an address");
    expect(await oriel.read("document.title")).toBe("First");
  });

  test("keys.conf remaps keys, and a bad line is named while the rest holds", async () => {
    await Bun.write(`${oriel.home}/keys.conf`, "# mine\nctrl+j zoom 200\nctlr+x back\nz zoom 50\n");
    await oriel.open("<p>page");
    const { url, notes } = await oriel.json("show", "--print-url");
    expect(notes).toEqual([expect.stringContaining('keys.conf line 3 is left out: "ctlr" is not a modifier')]);
    const person = await visit(url);
    await person.reads("#notice", "line 3");
    await person.chord("Control", "j");
    await until("innerWidth", 450);
    await person.viewer.keyboard.press("z");
    await until("innerWidth", 1800);
    await oriel("hide");
    await Bun.write(`${oriel.home}/keys.conf`, "z zoom 50\n".repeat(110_000));
    expect((await oriel.json("show", "--print-url")).notes).toEqual([expect.stringContaining("limit of 1 MiB")]);
    await Bun.file(`${oriel.home}/keys.conf`).delete();
  });

  test("a permission is a y/n question, and the page's own functions are put back", async () => {
    await oriel.open(`<button onclick="navigator.geolocation.getCurrentPosition(() => 0, () => 0)">Where</button>
      <script>usual = navigator.geolocation.getCurrentPosition</script>`);
    const person = await show();
    await person.click("button");
    await person.reads(".card", "know your location");
    await eventually(async () => {
      await person.viewer.keyboard.press("y");
      return !(await person.viewer.$(".card"));
    });
    await until("(await navigator.permissions.query({ name: 'geolocation' })).state", "granted");
    await oriel("hide");
    expect(await oriel.read("usual === navigator.geolocation.getCurrentPosition")).toBe(true);
  });

  test("a bad certificate is a y/n question, for one host", async () => {
    const [key, cert] = ["key", "cert"].map((name) => `${oriel.root}/${name}.pem`);
    await Bun.$`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout ${key} -out ${cert}`.quiet();
    const hosts = [];
    using secure = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      tls: { key: Bun.file(key), cert: Bun.file(cert) },
      fetch: ({ url }) => hosts.push(new URL(url).hostname) && new Response("inside"),
    });
    await oriel.open("<p>page");
    const person = await show();
    await person.command(`open https://127.0.0.1:${secure.port}`);
    await person.reads(".card", "not trusted");
    await person.viewer.click(".card .primary");
    await until("document.body.innerText", "inside");
    await person.command(`open https://localhost:${secure.port}`);
    await person.reads(".card", "localhost");
    await person.viewer.keyboard.press("Escape");
    await person.command(`open https://127.0.0.1:${secure.port}/again`);
    await until("location.pathname", "/again");
    expect(hosts).not.toContain("localhost");
  });
});

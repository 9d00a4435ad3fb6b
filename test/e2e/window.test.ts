import { afterEach, describe, expect, test } from "bun:test";
import { eventually, useOriel } from "../support/oriel.ts";
import { usePerson } from "../support/person.ts";

const oriel = useOriel();
const { server } = oriel;
const { show, visit, until } = usePerson(oriel);
afterEach(() => oriel("hide"));

const place = (x, y, width, height) =>
  `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;border:0`;

describe("it feels like a browser", () => {
  test("at twice the density it is sharp, and the mouse, wheel and size all agree", async () => {
    const frame = server.crossSite(
      server.page(`<body style="height:100vh;margin:0" onclick="parent.postMessage([event.x, event.y], '*')">`),
    );
    await oriel.open(`<body style="height:5000px" onclick="at = [event.x, event.y]">
      <div style="${place(20, 20, 100, 100)};background:repeating-linear-gradient(90deg,#000 0 .5px,#fff 0 1px)"></div>
      <div style="${place(700, 900, 100, 100)};background:red"></div>
      <iframe src="${frame}" style="${place(400, 200, 200, 200)}"></iframe>
      <script>var at; onmessage = ({ data }) => at = data</script>`);
    const person = await show({ scale: 2 });
    await until("[innerWidth, devicePixelRatio]", [900, 2]);
    await person.sees(50, 50, "0,0,0");
    await person.sees(50.5, 50, "255,255,255");

    await person.clickAt(700, 450);
    await until("at", [700, 450]);
    await person.clickAt(450, 230);
    await until("at", [50, 30]);
    await person.viewer.mouse.move(200, 200);
    await person.viewer.evaluate(() =>
      document
        .querySelector("canvas")
        .dispatchEvent(new WheelEvent("wheel", { clientX: 200, clientY: 200, deltaY: 600 })),
    );
    await until("scrollY", 600);
    await person.sees(750, 350, "255,0,0");

    const thumb = await (await person.viewer.$("#thumb")).boundingBox();
    await person.viewer.mouse.move(thumb.x + 6, thumb.y + 9);
    await person.viewer.mouse.down();
    await person.viewer.mouse.move(thumb.x + 6, 0);
    await person.viewer.mouse.up();
    await until("scrollY", 0);
    await oriel.read("scrollTo(0, 600)");

    await person.viewer.setViewport({ width: 640, height: 480, deviceScaleFactor: 2 });
    await until("innerWidth", 640);
    await person.settled();
    await oriel("hide");
    expect(await oriel.read("[innerWidth, innerHeight, devicePixelRatio, scrollY]")).toEqual([1280, 720, 1, 600]);
  });

  test("the last frame is shown, though it was drawn while the daemon could not answer", async () => {
    const go = Promise.withResolvers();
    server.route("/go", () => go.promise);
    await oriel.open(`<script>onclick = async () => {
      await fetch("/go");
      for (let frame = 0; frame <= 40; frame++) {
        document.body.style.background = frame < 30 ? "rgb(0 0 " + (200 + frame) + ")" : "red";
        await new Promise(requestAnimationFrame);
      }
      fetch("/drawn");
    }</script>`);
    const person = await show();
    await person.clickAt(50, 50);
    await eventually(() => server.hits("/go").length > 0);
    const { pid } = await oriel.json("daemon", "status");
    process.kill(pid, "SIGSTOP");
    go.resolve("");
    await eventually(() => server.hits("/drawn").length > 0).finally(() => process.kill(pid, "SIGCONT"));
    await person.sees(50, 50, "255,0,0");
  });

  test("a page that is behind loses none of a scroll, nor the end of a move", async () => {
    await oriel.open(`<body style="height:5000px" onmousemove="at = event.x"><script>var at</script>`);
    const { viewer } = await show();
    await viewer.$eval("canvas", (canvas) => {
      const at = { clientY: 200, bubbles: true };
      for (let x = 1; x <= 200; x++) canvas.dispatchEvent(new WheelEvent("wheel", { ...at, clientX: 9, deltaY: 10 }));
      for (let x = 1; x <= 200; x++) canvas.dispatchEvent(new MouseEvent("mousemove", { ...at, clientX: x }));
    });
    await until("[scrollY, at]", [2000, 200]);
  });

  test("keys, an input method, copy and paste", async () => {
    await oriel.open(
      `<textarea id=box></textarea><script>composed = []; addEventListener("compositionupdate", (e) => composed.push(e.data))</script>`,
    );
    const person = await show();
    const { viewer } = person;
    const cdp = await viewer.createCDPSession();
    await person.allowClipboard();
    await person.click("#box");
    await viewer.keyboard.type("A: /n!x");
    await viewer.keyboard.press("Backspace");
    await cdp.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
    await cdp.send("Input.insertText", { text: "日本" });
    await viewer.keyboard.sendCharacter("🙂");
    await until("[box.value, composed[0]]", ["A: /n!日本🙂", "にほ"]);

    await person.chord("Control", "a");
    await person.chord("Control", "x");
    await eventually(async () => (await viewer.evaluate("navigator.clipboard.readText()")) === "A: /n!日本🙂");
    await viewer.evaluate("navigator.clipboard.writeText('from outside')");
    await person.chord("Control", "v");
    await viewer.keyboard.type("\nend");
    await until("box.value", "from outside\nend");
  });

  test("cursor shapes, and drag and drop on a page that is behind", async () => {
    await oriel.open(`<a href="/x" title="A tip" style="${place(0, 0, 100, 50)}">link</a><input style="${place(0, 60, 100, 30)}">
      <div draggable=true onmousedown="for (const end = Date.now() + 500; Date.now() < end; );"
        ondragstart="event.dataTransfer.setData('text', 'card')" style="${place(200, 0, 100, 100)}">card</div>
      <div id=bin ondragover="event.preventDefault()" ondrop="bin.textContent = event.dataTransfer.getData('text')" style="${place(400, 0, 100, 100)}"></div>`);
    const { viewer, at } = await show();
    const cursor = () => viewer.$eval("canvas", ({ style, title }) => style.cursor + title);
    for (const [x, y, shape] of [
      [50, 25, "pointerA tip"],
      [50, 75, "text"],
      [600, 300, "default"],
    ]) {
      await viewer.mouse.move(...(await at(x, y)));
      await eventually(async () => (await cursor()) === shape);
    }
    await viewer.mouse.move(...(await at(250, 50)));
    await viewer.mouse.down();
    await viewer.mouse.move(...(await at(450, 50)), { steps: 8 });
    await viewer.mouse.up();
    await until("bin.textContent", "card");
  });

  test("a select's list, also in a cross-site frame", async () => {
    const select = `<select id=size style="${place(10, 10, 150, 30)}" onchange="top.postMessage(this.selectedIndex, '*')">
      <option>Small<optgroup label=Big><option disabled>Gone<option value=Small>&lt;b>Large</optgroup></select>`;
    await oriel.open(`${select}<iframe src="${server.crossSite(server.page(select))}" style="${place(300, 100, 300, 200)}"></iframe>
      <script>chosen = []; onmessage = ({ data }) => chosen.push(data)</script>`);
    const person = await show();
    const { viewer } = person;
    await person.click("#size");
    await person.reads(".popover", "<b>Large");
    await viewer.click("option[value='2']");
    await until("chosen", [2]);

    await person.clickAt(350, 125);
    const list = await viewer.waitForSelector(".popover");
    expect(await list.evaluate(({ offsetLeft, offsetTop }) => [offsetLeft, offsetTop])).toEqual([310, 142]);
    await viewer.keyboard.press("ArrowDown");
    await viewer.keyboard.press("Enter");
    await until("chosen", [2, 2]);
  });

  test("a datalist's suggestions, narrowed by what has been typed", async () => {
    await oriel.open(`<input id=city list=cities>
      <datalist id=cities><option>Lisbon<option>Oslo<option value=Osaka>Japan<option disabled>Ostia</datalist>`);
    const person = await show();
    const { viewer } = person;
    const offered = async () =>
      (await viewer.waitForSelector(".popover select")).evaluate(({ options }) => [...options].map(({ text }) => text));
    await person.click("#city", 0.95);
    expect(await offered()).toEqual(["Lisbon", "Oslo", "Osaka Japan"]);
    await viewer.keyboard.press("Escape");
    await viewer.keyboard.type("os");
    await viewer.keyboard.press("ArrowDown");
    expect(await offered()).toEqual(["Oslo", "Osaka Japan"]);
    await viewer.keyboard.press("ArrowDown");
    await viewer.keyboard.press("Enter");
    await until("city.value", "Osaka");
  });

  test("an HTTP password is asked for until it is right, and is then a secret", async () => {
    const right = `Basic ${btoa("ada:correct horse")}`;
    const url = server.crossSite(
      server.page(({ headers }) =>
        headers.get("authorization") === right
          ? "<p>Welcome, correct horse"
          : new Response("Who?", { status: 401, headers: { "www-authenticate": 'Basic realm="staff"' } }),
      ),
    );
    await oriel.run(["open", url]);
    const person = await show();
    await person.reads(".card", "Sign in to this site");
    await person.viewer.keyboard.type("ada\nwrong guess\n");
    await person.reads(".card", "refused");
    await person.viewer.keyboard.type("ada\ncorrect horse\n");
    await until("document.body?.innerText.startsWith('Welcome')", true);
    expect(await oriel("get", "text", "p")).toBe("Welcome, ••••");
  });

  test("date and colour pickers, and a file chooser", async () => {
    await oriel.open(`<input type=date id=day value=2027-01-05 min=2027-01-01> <input type=color id=tint>
      <button onclick="file = Object.assign(document.createElement('input'), { type: 'file', accept: '.txt' }); file.click()">Attach</button>
      <script>changed = []; onchange = (event) => changed.push(event.target.value)</script>`);
    const person = await show();
    const { viewer } = person;
    for (const [selector, across, value] of [
      ["#day", 0.93, "2027-02-14"],
      ["#tint", 0.5, "#336699"],
    ]) {
      await person.click(selector, across);
      const field = await viewer.waitForSelector(".popover input");
      await field.evaluate((field, value) => {
        field.value = value;
        field.dispatchEvent(new Event("change"));
      }, value);
      await until("changed.at(-1)", value);
    }

    await Bun.write(`${oriel.cwd}/näme.txt`, "the bytes");
    const choosing = viewer.waitForFileChooser();
    await person.click("button");
    await (await choosing).accept([`${oriel.cwd}/näme.txt`]);
    await until("file.files[0] ? [file.files[0].name, await file.files[0].text()] : null", ["näme.txt", "the bytes"]);
  });

  test("dialogs are the person's to answer, also one that was already open", async () => {
    await oriel.open(
      `<button onclick="got = [confirm('Sure?'), alert('<i>Note</i>'), prompt('Name?', 'old')]">Go</button>`,
    );
    await oriel("click", "button");
    const { url } = await oriel.json("show", "--print-url");
    const person = await visit(url, { isPainted: false });
    await person.reads(".card", "Sure?");
    await person.viewer.click(".card .primary");
    await person.reads(".card", "<i>Note</i>");
    await person.viewer.keyboard.press("Enter");
    await person.reads(".card", "Name?");
    await person.viewer.keyboard.type("new\n");
    await eventually(async () => !(await oriel.json("dialog", "status")).open);
    await until("JSON.stringify(got)", '[true,null,"new"]');
  });

  test("a sign-in popup is followed, and returned from", async () => {
    const popup = server.crossSite(
      server.page(
        `<body style="background:lime;height:100vh" onclick="opener.postMessage('token', '*'); window.close()">`,
      ),
    );
    await oriel.open(`<body style="background:blue"><button onclick="window.open('${popup}', 'in', 'popup')">Sign in</button>
      <script>var token; onmessage = ({ data }) => token = data</script>`);
    const person = await show();
    await person.click("button");
    await person.sees(300, 300, "0,255,0");
    await person.reads("#address", "localhost");
    await person.clickAt(300, 300);
    await person.sees(300, 300, "0,0,255");
    await until("token", "token");
    await person.reads("#address", "127.0.0.1");
  });
});

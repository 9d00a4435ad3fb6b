import type { Agent } from "./agent.ts";

/** Each script starts after `open`, and is the shortest sequence we found that works and shows that it did. */
export interface Task {
  name: string;
  page: string;
  /** An expression on the app's own state. */
  judge: string;
  oriel(agent: Agent): Promise<void>;
  peer(agent: Agent): Promise<void>;
}

const look = (agent: Agent): Promise<void> => agent.run("snapshot", "-i");
const click = (agent: Agent, control: string, after?: string): Promise<void> =>
  agent.run("click", agent.ref(control, after));
const fill = (agent: Agent, control: string, text: string): Promise<void> =>
  agent.run("fill", agent.ref(control), text);
const awaitText = (agent: Agent, text: string): Promise<void> => agent.run("wait", "--text", text);
/** The peer's click misses an item of a popup that is still growing. */
const awaitPopup = (agent: Agent): Promise<void> => agent.run("wait", "300");
const awaitGone = (agent: Agent, selector: string): Promise<void> =>
  agent.run("wait", "--fn", `!document.querySelector("${selector}")`);

/** Both tools take the same steps. The peer looks wherever it needs new refs. */
function sameSteps(steps: (agent: Agent, isPeer: boolean) => Promise<void>): Pick<Task, "oriel" | "peer"> {
  return { oriel: (agent) => steps(agent, false), peer: (agent) => look(agent).then(() => steps(agent, true)) };
}

function expectText(agent: Agent, isPeer: boolean, text: string): Promise<void> | void {
  return isPeer ? awaitText(agent, text) : agent.sees(new RegExp(text));
}

async function chooseFromRowMenu(agent: Agent, isPeer: boolean, row: string, item: string): Promise<void> {
  await click(agent, 'button "Actions"', row);
  if (isPeer) await look(agent);
  await click(agent, `menuitem "${item}"`);
  if (isPeer) await look(agent);
}

/** The peer's refs last only until its next snapshot, so the plain fields come first, and the button goes by name. */
async function book(agent: Agent, isPeer: boolean, choose: () => Promise<void>): Promise<void> {
  await fill(agent, 'textbox "Name"', "Ada");
  await agent.run("check", agent.ref('checkbox "I accept'));
  await choose();
  await (isPeer ? agent.run("find", "role", "button", "click", "--name", "BOOK") : click(agent, 'button "Book"'));
  await expectText(agent, isPeer, "Booked for Ada");
}

function booking(choose: (agent: Agent, isPeer: boolean) => Promise<void>): Pick<Task, "oriel" | "peer"> {
  return sameSteps((agent, isPeer) => book(agent, isPeer, () => choose(agent, isPeer)));
}

async function rewrite(agent: Agent, isPeer: boolean, editor: string, text: string): Promise<void> {
  if (!isPeer) return agent.run("fill", editor, text).then(() => agent.sees(new RegExp(text)));
  // The peer's `fill` leaves an editor's old text in place.
  await agent.run("click", editor);
  await agent.run("press", "Control+a");
  await agent.run("keyboard", "inserttext", text);
  await agent.run("get", "text", editor);
  agent.sees(new RegExp(text));
}

export const TASKS: Task[] = [
  {
    name: "Sign in, after a wrong password",
    page: "customers?signed-out",
    judge: 'state.user === "owner@shop.example"',
    ...sameSteps(async (agent, isPeer) => {
      await fill(agent, 'textbox "Email"', "owner@shop.example");
      await fill(agent, 'textbox "Password"', "wrong-horse");
      await click(agent, 'button "Sign in"');
      await expectText(agent, isPeer, "Wrong email or password");
      await fill(agent, 'textbox "Password"', "correct-horse");
      await click(agent, 'button "Sign in"');
      await expectText(agent, isPeer, "Harbour Bakery");
    }),
  },
  {
    name: "Search, and edit a row in a dialog",
    page: "customers",
    judge: 'state.customers[52].email === "new@river.example"',
    ...sameSteps(async (agent, isPeer) => {
      await fill(agent, 'textbox "Search"', "River Dental");
      if (isPeer) await look(agent);
      await chooseFromRowMenu(agent, isPeer, "dental@river", "Edit");
      await fill(agent, 'textbox "Email"', "new@river.example");
      await click(agent, 'button "Confirm"');
      await expectText(agent, isPeer, "was saved");
    }),
  },
  {
    name: "Delete a row on the second page",
    page: "customers",
    judge: 'state.customers.length === 59 && !state.customers.some(({ name }) => name === "Market Garage")',
    ...sameSteps(async (agent, isPeer) => {
      await click(agent, 'button "Go to next page"');
      if (isPeer) await look(agent);
      await chooseFromRowMenu(agent, isPeer, "garage@market", "Delete");
      await click(agent, 'button "Confirm"');
      await expectText(agent, isPeer, "Market Garage was deleted");
    }),
  },
  {
    name: "Upgrade two rows, and read a report",
    page: "customers",
    judge: '[1, 2].every((index) => state.customers[index].plan === "Pro")',
    ...sameSteps(async (agent, isPeer) => {
      const boxes = ["bakery@harbour", "cycles@harbour"].map((above) =>
        agent.ref('checkbox "Select"', isPeer ? `cell "${above}` : above),
      );
      for (const box of boxes) await agent.run("check", box);
      await click(agent, 'button "Upgrade"');
      await expectText(agent, isPeer, "2 customers were upgraded");
      await click(agent, 'tab "Reports"');
      if (isPeer) await agent.run("snapshot");
      agent.sees(/26/);
    }),
  },
  {
    name: "Book, with a select",
    page: "booking",
    judge: 'state.booked?.room === "Suite"',
    ...booking(async (agent, isPeer) => {
      if (isPeer) {
        // The peer's `select` reports success on this widget, and changes nothing.
        await click(agent, 'combobox "Room"');
        await awaitPopup(agent);
        await look(agent);
        await click(agent, 'option "Suite"');
        await awaitGone(agent, "[role=listbox]");
      } else {
        await agent.run("select", agent.ref('combobox "Room"'), "Suite");
      }
    }),
  },
  {
    name: "Book, with a searched city",
    page: "booking",
    judge: 'state.booked?.city === "Linz"',
    ...booking(async (agent, isPeer) => {
      await agent.run(isPeer ? "fill" : "select", agent.ref('combobox "City"'), "Linz");
      if (isPeer) {
        await agent.run("wait", "[role=option]");
        await agent.run("find", "role", "option", "click");
      }
    }),
  },
  {
    name: "Book, with a date picker",
    page: "booking",
    judge: 'state.booked?.date === "2027-03-14"',
    ...booking(async (agent, isPeer) => {
      await click(agent, 'button "Choose date');
      if (isPeer) await awaitPopup(agent).then(() => look(agent));
      await click(agent, 'gridcell "14"');
      // The peer's browser tells pages that it has no mouse, so it gets the picker for touch screens.
      if (isPeer) await click(agent, 'button "OK"').then(() => awaitGone(agent, "[role=dialog]"));
    }),
  },
  {
    name: "Reorder two lists",
    page: "lists",
    judge: 'state.steps.join() === "Build,Test,Plan,Ship" && state.fruit[0] === "Date"',
    async oriel(agent) {
      await agent.run("drag", agent.ref('button "Plan"'), agent.ref('button "Test"'));
      await agent.run("drag", agent.ref('clickable "Date"'), agent.ref('clickable "Apple"'));
      agent.sees(/moved after "## Fruit"/);
    },
    async peer(agent) {
      await agent.run("snapshot");
      await agent.run("drag", agent.ref('button "Plan"'), agent.ref('button "Test"'));
      await agent.run("drag", "li:nth-child(4)", "li:nth-child(1)");
      await agent.run("get", "text", "body");
      agent.sees(/Test\s+Plan[\s\S]*Date\s+Apple/);
    },
  },
  {
    name: "Act on a far row of a virtual list",
    page: "lists",
    judge: "state.archived.join() === '102'",
    async oriel(agent) {
      await agent.run("scroll", "down", "3000", "-s", agent.ref("scrollable"));
      await click(agent, 'button "Archive"', "Ticket 102");
    },
    async peer(agent) {
      // Its snapshot does not show what scrolls, so it is given the selector.
      await agent.run("scroll", "down", "3000", "-s", "#tickets");
      await awaitText(agent, "Ticket 102");
      await agent.run("snapshot");
      await click(agent, 'button "Archive"', "Ticket 102");
    },
  },
  {
    name: "Rewrite a letter and some code",
    page: "editors",
    judge: 'state.quill === "Hello again" && state.code === "let fresh = 3;"',
    ...sameSteps(async (agent, isPeer) => {
      const editors = [agent.ref(isPeer ? "generic" : "textbox", "italic"), agent.ref("textbox", "Code")];
      await rewrite(agent, isPeer, editors[0], "Hello again");
      await rewrite(agent, isPeer, editors[1], "let fresh = 3;");
    }),
  },
];

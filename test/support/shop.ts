import { html } from "./server.ts";

export const SHOP_PASSWORD = "c0rrect horse&staple";
const PRODUCTS = ["Blue kettle", "Red mug", "Green pan", "Oak board"];

/** A shop with a login and a checkout, whose ids, classes and order are different on every load. */
export function serveShop(server) {
  const orders = [];
  const word = () => `x${Math.random().toString(36).slice(2, 8)}`;
  const shuffled = (parts) =>
    parts
      .map((part) => [Math.random(), part])
      .sort(([a], [b]) => a - b)
      .map(([, part]) => part)
      .join("");
  const field = (label, name, type = "text") => {
    const id = word();
    return `<p class="${word()}"><label for="${id}">${label}</label> <input id="${id}" name="${name}" type="${type}"></p>`;
  };
  const redirect = (location, headers = {}) => new Response(null, { status: 303, headers: { location, ...headers } });
  const userOf = (request) => /user=([^;]+)/.exec(request.headers.get("cookie") ?? "")?.[1];

  server.route("/login", async (request) => {
    if (request.method === "GET") {
      const fields = [field("Email", "email"), field("Password", "password", "password")];
      return `<h1>Sign in</h1><form method="post">${shuffled(fields)}<button id="${word()}">Sign in</button></form>`;
    }
    const form = await request.formData();
    if (form.get("password") !== SHOP_PASSWORD) return html("<h1>Wrong password</h1>", { status: 403 });
    return redirect("/shop", { "set-cookie": `user=${form.get("email")}` });
  });
  server.route("/shop", () => {
    const card = word();
    const cards = PRODUCTS.map(
      (name) => `<div class="${card}" id="${word()}"><h3>${name}</h3><div class="${word()}">$24
        <button type="button" id="${word()}" onclick="this.form.item.value = '${name}'">Add</button></div></div>`,
    );
    const fields = [
      field("Address", "address"),
      field("Gift wrap", "gift", "checkbox"),
      `<p><label>Delivery <select name="delivery"><option>Standard<option>Express</select></label></p>`,
    ];
    return `<form method="post" action="/checkout"><input type="hidden" name="item">
      <div>${shuffled(cards)}</div>${shuffled(fields)}<button class="${word()}">Pay</button></form>`;
  });
  server.route("/checkout", async (request) => {
    orders.push({ user: userOf(request), ...Object.fromEntries(await request.formData()) });
    const path = `/orders/${1000 + orders.length}`;
    server.route(path, "<h1>Thank you</h1>");
    return redirect(`${path}?ref=${word()}`);
  });
  return { orders, loginUrl: `${server.origin}/login` };
}

export const RECORDED_ORDER = {
  user: "ada@example.com",
  item: "Red mug",
  address: "1 Main St",
  gift: "on",
  delivery: "Express",
};

/** Records a login and a checkout by refs, as an agent would. `oriel` runs a command line and returns its text. */
export async function recordCheckout(oriel, loginUrl) {
  const ref = (text, pattern) => `@${new RegExp(`${pattern}`, "s").exec(text)[1]}`;
  const control = (text, description) => ref(text, `\\[(e\\d+) ${description}`);
  await oriel("record", "start", "checkout");
  const login = await oriel("open", loginUrl);
  await oriel("fill", control(login, 'textbox "Email"'), RECORDED_ORDER.user);
  await oriel("fill", control(login, 'textbox "Password"'), SHOP_PASSWORD);
  await oriel("click", control(login, "button"));
  const shop = await oriel("snapshot");
  await oriel("click", ref(shop, "Red mug.*?\\[(e\\d+) button"));
  await oriel("fill", control(shop, 'textbox "Address"'), RECORDED_ORDER.address);
  await oriel("check", control(shop, "checkbox"));
  await oriel("select", control(shop, "combobox"), "Express");
  await oriel("click", control(shop, 'button "Pay"'));
  return oriel("record", "stop", "--force");
}

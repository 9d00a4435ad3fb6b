import {
  Alert,
  Button,
  Checkbox,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  IconButton,
  Menu,
  MenuItem,
  Snackbar,
  Tab,
  Table,
  TableBody,
  TableCell,
  TableHead,
  TablePagination,
  TableRow,
  Tabs,
  TextField,
} from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const TRADES = ["Bakery", "Cycles", "Dental", "Florist", "Garage", "Hostel", "Joinery", "Laundry", "Optics", "Print"];
const PLACES = ["Harbour", "Hilltop", "Market", "Meadow", "Quarry", "River"];
const CUSTOMERS = PLACES.flatMap((place, row) =>
  TRADES.map((trade, column) => ({
    id: row * 10 + column,
    name: `${place} ${trade}`,
    email: `${trade}@${place}.example`.toLowerCase(),
    plan: column % 3 ? "Basic" : "Pro",
  })),
);
const PAGE_SIZE = 20;

const save = () => fetch("/api/save", { method: "POST" });

function SignIn({ onDone }) {
  const [form, setForm] = useState({ email: "", password: "" });
  const [error, setError] = useState("");
  const submit = async (event) => {
    event.preventDefault();
    await save();
    if (form.password === "correct-horse") onDone(form.email);
    else setError("Wrong email or password");
  };
  return (
    <form onSubmit={submit}>
      <h1>Sign in</h1>
      {error && <Alert severity="error">{error}</Alert>}
      <TextField
        label="Email"
        value={form.email}
        onChange={({ target }) => setForm({ ...form, email: target.value })}
      />
      <TextField
        label="Password"
        type="password"
        value={form.password}
        onChange={({ target }) => setForm({ ...form, password: target.value })}
      />
      <Button type="submit">Sign in</Button>
    </form>
  );
}

function Customers({ customers, setCustomers, notify }) {
  const [search, setSearch] = useState("");
  const [page, setPage] = useState(0);
  const [picked, setPicked] = useState([]);
  const [menu, setMenu] = useState();
  const [dialog, setDialog] = useState({ open: false });
  const matching = customers.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const openDialog = (kind) => {
    setDialog({ open: true, kind, customer: menu.customer });
    setMenu(undefined);
  };
  const confirm = async () => {
    const { kind, customer } = dialog;
    await save();
    setCustomers(
      kind === "Delete"
        ? customers.filter(({ id }) => id !== customer.id)
        : customers.map((each) => (each.id === customer.id ? customer : each)),
    );
    setDialog({ ...dialog, open: false });
    notify(`${customer.name} was ${kind === "Delete" ? "deleted" : "saved"}`);
  };
  const upgrade = async () => {
    await save();
    setCustomers(customers.map((each) => (picked.includes(each.id) ? { ...each, plan: "Pro" } : each)));
    notify(`${picked.length} customers were upgraded`);
    setPicked([]);
  };
  return (
    <>
      <TextField
        label="Search"
        value={search}
        onChange={({ target }) => {
          setSearch(target.value);
          setPage(0);
        }}
      />
      <Button disabled={picked.length === 0} onClick={upgrade}>
        Upgrade
      </Button>
      <Table size="small">
        <TableHead>
          <TableRow>
            {["", "Name", "Email", "Plan"].map((title) => (
              <TableCell key={title}>{title}</TableCell>
            ))}
          </TableRow>
        </TableHead>
        <TableBody>
          {matching.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map((customer) => (
            <TableRow key={customer.id}>
              <TableCell>
                <Checkbox
                  slotProps={{ input: { "aria-label": "Select" } }}
                  checked={picked.includes(customer.id)}
                  onChange={(_, on) =>
                    setPicked(on ? [...picked, customer.id] : picked.filter((id) => id !== customer.id))
                  }
                />
              </TableCell>
              <TableCell>{customer.name}</TableCell>
              <TableCell>{customer.email}</TableCell>
              <TableCell>{customer.plan}</TableCell>
              <TableCell>
                <IconButton
                  aria-label="Actions"
                  onClick={({ currentTarget }) => setMenu({ anchor: currentTarget, customer })}
                >
                  ⋮
                </IconButton>
              </TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <TablePagination
        component="div"
        count={matching.length}
        page={page}
        rowsPerPage={PAGE_SIZE}
        rowsPerPageOptions={[]}
        onPageChange={(_, next) => setPage(next)}
      />
      <Menu open={menu !== undefined} anchorEl={menu?.anchor} onClose={() => setMenu(undefined)}>
        <MenuItem onClick={() => openDialog("Edit")}>Edit</MenuItem>
        <MenuItem onClick={() => openDialog("Delete")}>Delete</MenuItem>
      </Menu>
      <Dialog open={dialog.open} onClose={() => setDialog({ ...dialog, open: false })}>
        <DialogTitle>{dialog.kind} customer</DialogTitle>
        <DialogContent>
          {dialog.kind === "Edit" ? (
            <TextField
              label="Email"
              margin="dense"
              value={dialog.customer.email}
              onChange={({ target }) => setDialog({ ...dialog, customer: { ...dialog.customer, email: target.value } })}
            />
          ) : (
            `${dialog.customer?.name} will be gone for good.`
          )}
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setDialog({ ...dialog, open: false })}>Cancel</Button>
          <Button onClick={confirm}>Confirm</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}

function App() {
  const [user, setUser] = useState(location.search === "?signed-out" ? undefined : "owner@shop.example");
  const [route, setRoute] = useState("customers");
  const [customers, setCustomers] = useState(CUSTOMERS);
  const [toast, notify] = useState("");
  window.state = { user, customers };
  if (!user) return <SignIn onDone={setUser} />;
  const go = (_, next) => {
    history.pushState(null, "", `#/${next}`);
    setRoute(next);
  };
  return (
    <>
      <Tabs value={route} onChange={go}>
        <Tab value="customers" label="Customers" />
        <Tab value="reports" label="Reports" />
      </Tabs>
      {route === "customers" ? (
        <Customers customers={customers} setCustomers={setCustomers} notify={notify} />
      ) : (
        <section>
          <h1>Reports</h1>
          <p>Customers on Pro: {customers.filter(({ plan }) => plan === "Pro").length}</p>
        </section>
      )}
      <Snackbar open={toast !== ""} message={toast} />
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);

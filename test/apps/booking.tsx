import {
  Alert,
  Autocomplete,
  Button,
  Checkbox,
  FormControlLabel,
  MenuItem,
  Slider,
  Stack,
  Switch,
  TextField,
} from "@mui/material";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function CityPicker({ onChange }) {
  const [typed, setTyped] = useState("");
  const [cities, setCities] = useState([]);
  useEffect(() => {
    const search = async () => setCities(await (await fetch(`/api/cities?q=${typed}`)).json());
    const timer = typed ? setTimeout(search, 200) : undefined;
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <Autocomplete
      options={cities}
      onInputChange={(_, text, reason) => reason === "input" && setTyped(text)}
      onChange={(_, city) => onChange(city)}
      renderInput={(props) => <TextField {...props} label="City" />}
    />
  );
}

function App() {
  const [form, setForm] = useState({
    name: "",
    room: "Single",
    extras: [],
    city: null,
    date: "2027-03-01",
    guests: 1,
    breakfast: false,
    terms: false,
  });
  const [problem, setProblem] = useState("");
  const [booked, setBooked] = useState();
  const set = (changes) => setForm({ ...form, ...changes });
  window.state = { form, booked };
  const submit = async () => {
    setProblem(form.name ? "" : "Enter your name");
    if (!form.name) return;
    await fetch("/api/save", { method: "POST" });
    setBooked(form);
  };
  const items = (names) =>
    names.map((name) => (
      <MenuItem key={name} value={name}>
        {name}
      </MenuItem>
    ));
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Stack spacing={2} sx={{ width: 400 }}>
        <h1>Book a room</h1>
        <TextField
          label="Name"
          value={form.name}
          error={problem !== ""}
          helperText={problem}
          onChange={({ target }) => set({ name: target.value })}
        />
        <TextField select label="Room" value={form.room} onChange={({ target }) => set({ room: target.value })}>
          {items(["Single", "Double", "Suite"])}
        </TextField>
        <TextField
          select
          label="Extras"
          slotProps={{ select: { multiple: true } }}
          value={form.extras}
          onChange={({ target }) => set({ extras: target.value })}
        >
          {items(["Cot", "Parking", "Late check-out"])}
        </TextField>
        <CityPicker onChange={(city) => set({ city })} />
        <DatePicker
          label="Arrival"
          defaultValue={dayjs("2027-03-01")}
          onChange={(date) => set({ date: date?.format("YYYY-MM-DD") })}
        />
        <Slider aria-label="Guests" min={1} max={6} value={form.guests} onChange={(_, guests) => set({ guests })} />
        <FormControlLabel
          label="Breakfast"
          control={<Switch checked={form.breakfast} onChange={(_, breakfast) => set({ breakfast })} />}
        />
        <FormControlLabel
          label="I accept the terms"
          control={<Checkbox checked={form.terms} onChange={(_, terms) => set({ terms })} />}
        />
        <Button disabled={!form.terms} onClick={submit}>
          Book
        </Button>
        {booked && <Alert>Booked for {booked.name}</Alert>}
      </Stack>
    </LocalizationProvider>
  );
}

createRoot(document.getElementById("root")).render(<App />);

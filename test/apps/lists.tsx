import { closestCenter, DndContext } from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import Sortable from "sortablejs";

const ITEM = { padding: 10, border: "1px solid #ccc", width: 200 };
window.state = { archived: [] };

function Step({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  return (
    <div
      ref={setNodeRef}
      {...attributes}
      {...listeners}
      style={{ ...ITEM, transition, translate: `0 ${transform?.y ?? 0}px` }}
    >
      {id}
    </div>
  );
}

function Steps() {
  const [steps, setSteps] = useState(["Plan", "Build", "Test", "Ship"]);
  window.state.steps = steps;
  const onDragEnd = ({ active, over }) =>
    over && setSteps(arrayMove(steps, steps.indexOf(active.id), steps.indexOf(over.id)));
  return (
    <DndContext collisionDetection={closestCenter} onDragEnd={onDragEnd}>
      <SortableContext items={steps}>
        {steps.map((id) => (
          <Step key={id} id={id} />
        ))}
      </SortableContext>
    </DndContext>
  );
}

function Fruit() {
  const list = useRef(null);
  useEffect(() => {
    const onEnd = () =>
      Object.assign(window.state, { fruit: [...list.current.children].map(({ textContent }) => textContent) });
    Sortable.create(list.current, { animation: 150, onEnd });
  }, []);
  return (
    <ul ref={list}>
      {["Apple", "Banana", "Cherry", "Date"].map((name) => (
        <li key={name} style={ITEM}>
          {name}
        </li>
      ))}
    </ul>
  );
}

function Tickets() {
  const scroller = useRef(null);
  const rows = useVirtualizer({ count: 10_000, getScrollElement: () => scroller.current, estimateSize: () => 30 });
  return (
    <div ref={scroller} id="tickets" style={{ height: 150, width: 300, overflow: "auto" }}>
      <div style={{ height: rows.getTotalSize(), position: "relative" }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div key={index} style={{ position: "absolute", top: start, height: 30 }}>
            Ticket {index}{" "}
            <button type="button" onClick={() => window.state.archived.push(index)}>
              Archive
            </button>
          </div>
        ))}
      </div>
    </div>
  );
}

createRoot(document.getElementById("root")).render(
  <>
    <h2>Steps</h2>
    <Steps />
    <h2>Fruit</h2>
    <Fruit />
    <h2>Tickets</h2>
    <Tickets />
  </>,
);

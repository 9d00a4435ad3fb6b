import { type FromViewer, fromViewer, type Size, type ToViewer } from "./messages.ts";

/** Two keep the line busy. More would only add delay. */
const FRAMES_IN_FLIGHT = 2;

export interface LinkOwner {
  receive(message: FromViewer): void;
  disconnected(link: Link): void;
}

/** The connection to one viewer. A viewer that is slow gets the newest frame, and never a backlog. */
export class Link {
  owner?: LinkOwner;
  size?: Size;
  /** Called each time that the viewer has drawn a frame. */
  onDrawn?: () => void;
  private framesInFlight = 0;
  private newestFrame?: string;

  constructor(private readonly socket: Pick<Bun.ServerWebSocket, "send" | "close">) {}

  send(message: ToViewer): void {
    this.socket.send(JSON.stringify(message));
  }

  offerFrame(base64: string | undefined): void {
    this.newestFrame = base64;
    if (base64 === undefined || this.framesInFlight >= FRAMES_IN_FLIGHT) return;
    this.framesInFlight++;
    this.newestFrame = undefined;
    this.socket.send(Buffer.from(base64, "base64"));
  }

  close(): void {
    this.owner = undefined;
    this.socket.close();
  }

  receive(text: string): void {
    const message = parse(text);
    if (message?.type === "size") this.size = message;
    if (message?.type === "drawn") {
      this.framesInFlight = Math.max(0, this.framesInFlight - 1);
      this.offerFrame(this.newestFrame);
      this.onDrawn?.();
    } else if (message) {
      this.owner?.receive(message);
    }
  }
}

/** A message may hold a password, so one that is malformed is dropped and not logged. */
function parse(text: string): FromViewer | undefined {
  try {
    return fromViewer.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

import type { Protocol } from "puppeteer-core";
import { stateFor } from "../browser/feature.ts";
import { Secrets } from "../browser/secrets.ts";
import type { Session } from "../browser/session.ts";

/** Those of a session's secrets that a person typed, and that the agent therefore does not know. */
export const personsSecrets = stateFor((_: Session) => new Secrets());

/**
 * What a person is typing into a secret field. Keeping every prefix would mask ordinary words, so a value becomes
 * a secret only once it is finished, is sent somewhere, or could turn up in a reply.
 */
export class TypedSecret {
  private value = "";

  constructor(private readonly session: Session) {}

  update(value: string, isFinished: boolean): void {
    this.value = value;
    if (isFinished) this.keep();
  }

  keep(): void {
    for (const secrets of [this.session.secrets, personsSecrets(this.session)]) secrets.addTyped(this.value);
    this.value = "";
  }

  /** Some pages send a password at every key, to rate it. */
  readonly keepIfSent = ({ request }: Protocol.Network.RequestWillBeSentEvent): void => {
    if (!this.value) return;
    const candidate = new Secrets();
    candidate.add(this.value, 1);
    const sent = `${request.url} ${request.postData ?? ""}`;
    if ((request.hasPostData && request.postData === undefined) || candidate.mask(sent) !== sent) this.keep();
  };
}

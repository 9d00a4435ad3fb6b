import type { Protocol } from "puppeteer-core";
import { Secrets } from "../browser/secrets.ts";

/**
 * What a person is typing into a secret field. Keeping every prefix would mask ordinary words, so a value becomes
 * a secret only once it is finished, is sent somewhere, or could turn up in a reply.
 */
export class TypedSecret {
  private value = "";

  constructor(private readonly secrets: Secrets) {}

  update(value: string, isFinished: boolean): void {
    this.value = value;
    if (isFinished) this.keep();
  }

  keep(): void {
    this.secrets.addTyped(this.value);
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

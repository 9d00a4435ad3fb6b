import type { Command } from "../dispatch/command.ts";
import type { Params } from "../protocol/messages.ts";

/** A value that the workflow gets as a secret parameter. */
export class Secret {
  constructor(
    /** What its field is called. */
    readonly name: string,
    readonly value: string,
  ) {}
}

/** The name that a workflow knows a tab by. */
export interface PageName {
  name: string;
  /** A page opened it, so a replay must wait for it. */
  isPopup: boolean;
}

/** One line of a workflow. */
export interface Entry {
  page: PageName;
  command: Command;
  /** The command's input and flags. */
  params: Params;
  /** What to call the step that ends with it. */
  title?: string;
  /** A remark for whoever reads the workflow. */
  remark?: string;
  /** The frames to enter first, where the target alone would match in another. */
  frames?: string[];
  isByPerson?: boolean;
  /** Its tab's address just before. */
  urlBefore?: string;
  /** Where its tab had got to by the next action there, if that is somewhere else. */
  arrivedAt?: string;
  /** It cannot be replayed, and only its remark is written. */
  isOmitted?: boolean;
}

const ADDRESS =
  /^(?:(?:https?|file):\/\/\S|about:\w+$|\.{0,2}\/\S|(?:localhost|\[[\da-f:]+\]|[\p{L}\d-]+(?:\.[\p{L}\d-]+)+)(?::\d+)?(?:[/?#]\S*)?$|[\w-]+:\d+(?:[/?#]\S*)?$)/iu;

/** Whether a person meant this as an address. A single bare word is not one. */
export function looksLikeAddress(text: string): boolean {
  return ADDRESS.test(text);
}

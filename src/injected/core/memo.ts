/** Remembers a function's results until the script yields, as the page cannot change before then. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.has(key)) return known.get(key) as Value;
    if (known.size === 0) queueMicrotask(() => known.clear());
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}

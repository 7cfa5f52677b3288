// Keeping results, so that a change of view redoes only the work that depends on it.

/**
 * Wraps a function so that it runs only when an argument differs from that of the last call.
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} compute
 * @returns {(...inputs: Inputs) => Result}
 */
export function whenChanged(compute) {
  /** @type {{inputs: Inputs, result: Result} | undefined} */
  let last;
  return (...inputs) => {
    if (!last || last.inputs.some((input, at) => input !== inputs[at])) {
      last = { inputs, result: compute(...inputs) };
    }
    return last.result;
  };
}

/**
 * The value that a map has for a key, which is made if it is missing.
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} make
 */
export function entryOf(map, key, make) {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

// Calls 2,000 functions along random paths, 30 deep, until the file of its argument has 100 MB.

const { statSync } = require("node:fs");

const FUNCTIONS = 2000;

/** @param {number} id */
const source = (id) => `(function handler${id}(handlers, depth, seed) {
  for (let step = 0; step < 20; step++) seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  const next = handlers[(${id} * 2 + (seed >>> 31) + 1) % ${FUNCTIONS}];
  return depth === 0 ? seed : next(handlers, depth - 1, seed) ^ 1;
})`;
const handlers = Array.from({ length: FUNCTIONS }, (_, id) => eval(source(id)));
let seed = 1;
while (statSync(process.argv[2]).size < 1e8) {
  for (let call = 0; call < 1e5; call++) seed = handlers[0](handlers, 30, seed + call);
}

// The inputs. `flat` marks a table without stacks, whose inclusive costs only callgrind can hold.
// `graph` marks a call graph, whose stacks are estimated, and `thread` names one of several threads.

export const CASES = [
  { name: "hotshot", input: "examples/shop.prof" },
  {
    name: "trace-with-worker",
    input: "golden/devtools/page-and-worker.json",
    thread: "^CrRendererMain$",
  },
  { name: "perf-page-faults", input: "golden/perf/two-events.txt", metric: "page-faults" },
  {
    name: "perf-cpu-clock",
    input: "golden/perf/two-events.txt",
    metric: "cpu-clock",
    thread: "^till$",
  },
  { name: "dtrace-table", input: "golden/dtrace-report/shell-calltime.txt", flat: true },
  { name: "pstats", input: "golden/pstats/python3-cprofile.pstats", graph: true },
  { name: "awkward-names", input: "tests/viewers/awkward-names.json" },
];

techniques:
  - id: jepsen-and-elle
    name: History checking
    catches: anomalies that only a whole concurrent history shows
    cost: days to write, minutes a run
    needs:
      go: {name: Porcupine, version: "1.0", install: go get github.com/anishathalye/porcupine}
      rust: {name: Stateright's linearizability tester, version: "0.30", install: cargo add --dev stateright}
      any: {name: Elle or Knossos on a JVM, version: Java 21, install: add jepsen from Clojars}
  - id: deterministic-simulation
    name: Scripted schedules
    catches: one narrow interleaving, on every run
    cost: hours with a harness, seconds a run
    needs:
      go: {name: testing/synctest and the race detector, version: Go 1.25, install: part of Go}
      rust: {name: fail-rs failpoints, version: "0.5", install: cargo add fail}
      java: {name: Byteman, version: "4.0", install: add org.jboss.byteman:byteman-bmunit5}
      python: {name: unittest.mock and threading.Event, version: Python 3.8, install: part of Python}
      typescript: {name: "@sinonjs/fake-timers", version: "11", install: npm install -D @sinonjs/fake-timers}
      javascript: {name: "@sinonjs/fake-timers", version: "11", install: npm install -D @sinonjs/fake-timers}
      any: {name: ThreadSanitizer and AddressSanitizer, version: GCC 10 or Clang 12, install: part of the compiler}
  - id: chaos-and-fault-injection
    name: Fault injection
    catches: what each error path leaves behind
    cost: hours to write, minutes a run
    needs:
      any: {name: "Toxiproxy, or a transport that can drop and delay", version: "2.5", install: a release of Shopify/toxiproxy}
  - id: fuzzing
    name: Fuzzing
    catches: inputs that nobody thought to write
    cost: an hour to write, CPU-hours to run
    needs:
      go: {name: go test -fuzz, version: Go 1.18, install: part of Go}
      rust: {name: cargo-fuzz, version: nightly Rust, install: cargo install cargo-fuzz}
      java: {name: Jazzer, version: "0.22", install: add com.code-intelligence:jazzer-junit}
      python: {name: Atheris, version: "2.3", install: pip install atheris}
      typescript: {name: Jazzer.js, version: "2.0", install: npm install -D @jazzer.js/core}
      javascript: {name: Jazzer.js, version: "2.0", install: npm install -D @jazzer.js/core}
      any: {name: libFuzzer, version: Clang 12, install: part of Clang}
  - id: formal-methods-tla
    name: Model checking
    catches: flaws in the protocol itself, over every small schedule
    cost: days to write, minutes to hours a run
    needs:
      any: {name: TLC, version: Java 11, install: tla2tools.jar from tlaplus/tlaplus}
  - id: property-and-metamorphic
    name: Property testing
    catches: edge values and operation orders that examples leave out
    cost: hours to write, seconds a run
    needs:
      go: {name: rapid, version: "1.1", install: go get pgregory.net/rapid}
      rust: {name: proptest, version: "1.0", install: cargo add --dev proptest}
      java: {name: jqwik, version: "1.8", install: add net.jqwik:jqwik}
      python: {name: Hypothesis, version: "6.0", install: pip install hypothesis}
      typescript: {name: fast-check, version: "3.0", install: npm install -D fast-check}
      javascript: {name: fast-check, version: "3.0", install: npm install -D fast-check}
      c: {name: theft, version: "0.4", install: build silentbicycle/theft}
      any: {name: RapidCheck, version: C++11, install: build emil-e/rapidcheck}
  - id: performance-and-benchmarking
    name: Load testing
    catches: tail latency and slow growth under sustained load
    cost: hours to write, an hour a run on a quiet machine
    needs:
      any: {name: a fixed-rate load generator with latency histograms, version: any, install: "wrk2, k6 or the project's own"}
  - id: crash-recovery-and-upgrade
    name: Crash and upgrade testing
    catches: states that only a restart or another version reads
    cost: a day to write, minutes a run
    needs:
      any: {name: the base build and a data folder that outlives the process, version: the merge base, install: git worktree add}

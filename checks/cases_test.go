package checks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
)

// example is an edit to a valid plan and all that it should be told, as in "error adequacy".
type example struct {
	want  string
	edits []string
}

func clean(edits ...string) example { return example{"", edits} }

func fails(rule string, edits ...string) example { return example{"error " + rule, edits} }

func warns(rule string, edits ...string) example { return example{"warning " + rule, edits} }

func expect(t *testing.T, base string, examples ...example) {
	t.Helper()
	for _, e := range examples {
		findings := run(t, plantest.Edit(t, base, e.edits...))
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprint(f.Severity, " ", f.Rule))
		}
		slices.Sort(got)
		if strings.Join(got, ", ") != e.want {
			t.Errorf("%q\nwant %q, got %v", e.edits, e.want, findings)
		}
	}
}

// value is the edit that gives the first field with that label another value.
func value(label, text string) []string {
	return []string{"**" + label + ":** …\n", "**" + label + ":** " + text + "\n"}
}

func and(edits []string, more ...string) []string { return append(edits, more...) }

func TestSections(t *testing.T) {
	expect(t, plantest.Change,
		clean("## 1c. Missing claims discovered…## 2.", "## 1c. Missing claims\n\nNone found.\n\n## 2."),
		clean("## 2. SUT model", "## 2. How courier works"),
		clean("## 6. Technique", "## 3. Existing test inventory\n\n## 5. Coverage matrix\n\nNot applicable.\n\n## 6. Technique"),
		clean("## 7b. Coverage", "### 7b. Coverage", "## 7c.", "### 7c.", "## 7d.", "### 7d."),
		clean("## 0. Arch", "## 🧭 0. Arch", "## 8. What this plan does NOT cover\n\nC", "## Non-goals\n\nC"),
		clean("### Pitfall walk", "## 4b. Pitfall walk"),
		clean("### Pitfall walk", "## Pitfall walk", "Categories:", "## Category coverage\n\n"),
		clean("## 7. Scenarios\n", "## 7. Scenarios\n\n### Shared setup\n\nThree brokers.\n\n### Environment\n\nOne host.\n"),
		fails("missing-section", "Client libraries and TLS.", "TODO"),
		fails("missing-section", "Client libraries and TLS.", "<!-- fill this in -->"),
		fails("missing-section", "## 7c. Residual uncertainty\n", ""),
		example{"error missing-section, error missing-section, warning technique-count", value("Plan mode", "project-wide")},
		clean("- Segments", strings.Repeat("- A part.\n", 27)+"- Segments"),
		warns("architecture-length", "- Segments", strings.Repeat("- A part.\n", 28)+"- Segments"),
		warns("architecture-length", "- Segments on disk are the only durable state.", "\n```\n"+strings.Repeat("a -> b\n", 29)+"```"),
		warns("architecture-length", "- Segments", "\n"+strings.Repeat("The gateway forwards each request to the leader of its topic and waits\n", 45)+"\n- Segments"),
		fails("unreadable-plan", "## 7b.", "```\n\n## 7b."),
	)
}

func TestIDs(t *testing.T) {
	expect(t, plantest.Change,
		clean(value("Falsifies if it FAILs", "C1 (durability) and C3 (ordering); also M1")...),
		clean(value("Falsifies if it FAILs", "[C1](#claims)/[C3](#claims)")...),
		clean(value("Workload", "write to an S3 bucket in C99, and log \"H9 started\" or `C42 = 1`")...),
		clean("- C6 is not", "- The C10K case is left out. C6 is not"),
		clean("### Scenario S1:", "### Scenario 1:"),
		clean("| ID | Behaviour…## 2.", "M1. Batches are bounded. M2. Tenants never mix.\n\n## 2.", "falsify:** C4", "falsify:** C4, M2"),
		clean("### Scenario S1: acked_messages_survive_power_loss", "### 7.1 S1 (`acked_messages_survive_power_loss`)"),
		warns("unknown-reference", value("Workload", "the publishers of S9")...),
		warns("unknown-reference", "S3/grpc, S3/http | high", "S3/grpc, S3/htp | high"),
		fails("unknown-reference", value("Falsifies if it FAILs", "C1, C3, M2")...),
		fails("unknown-reference", "| Lost acks | y | H1", "| Lost acks | y | H8"),
		fails("unknown-reference", "| C2 | A publish…\n", ""),
		fails("unknown-reference", "H2. **", "H1. **"),
		fails("unknown-reference", "### Scenario S2", "### Scenario S1"),
		fails("unknown-reference", value("Closes", "H1–H9")...),
		clean("**Falsifies if it FAILs:** C2\n", "**Falsifies if it FAILs:** C2 (C1 is left to S1)\n"),
		fails("unknown-reference", "| C6 |", "| C5 |"),
		// One typo cannot explain two open hypotheses.
		example{"error hypothesis-without-scenario, error hypothesis-without-scenario, error unknown-reference",
			and(value("Closes", "H9"), "**Closes:** H2", "**Closes:** H3")},
	)
}

func TestClaims(t *testing.T) {
	expect(t, plantest.Change,
		clean("| Durability |", "| **durability** + safety |"),
		clean("| Operational |", "| Performance/SLO |"),
		clean("| Boundary |", "| Boundary (tenant isolation) |"),
		clean("| Liveness |", "| Liveness (not safety) |"),
		clean("| C2 |", "| C2 (inferred) |"),
		clean("## 1c.", "| Claim | gRPC | HTTP |\n|---|---|---|\n| C4 | yes | yes |\n\n## 1c."),
		clean("## 1c.", "C6 is the weakest claim.\n\n- C4: see the threat model.\n\n## 1c."),
		fails("claim-category", "| Operational |", "|  |"),
		fails("claim-category", "| Boundary |", "| Tenancy |"),
		fails("claim-category", "| Category |", "| Owner |"),
		clean("| C1, C3 | An early", "| C1 to C3 | An early", "| C2 | A lost…\n", ""),
		fails("adequacy", "- C6 is not", "- Reloading is not"),
		fails("adequacy", "| C1, C3 | An early", "| C1 | An early"),
	)
}

func TestHypotheses(t *testing.T) {
	const first = "H1. **A batch…acknowledgement\n"
	expect(t, plantest.Change,
		clean(first, "### H1: Early acknowledgement\n\nThe timer does not wait. This could falsify C1 and C3.\n"),
		clean(first, "- **H1 — Early acknowledgement** (C1, C3). The timer does not wait.\n"),
		clean(first, "**H1. Early acknowledgement.**\nThe timer does not wait, which would break C1.\n"),
		clean(first, "H1. **Early acknowledgement**\n\n- The timer does not wait.\n- Claims at risk: C1, C3\n"),
		clean(first, "1. **H1** Early acknowledgement\n   - *Could falsify*: M1\n"),
		fails("hypothesis-without-claim", "- **Could falsify:** C1, C3\n", ""),
		fails("hypothesis-without-claim", "- **Could falsify:** C1, C3\n", "", "wait for the sync", "wait, unlike C2's"),
		fails("hypothesis-without-claim", value("Could falsify", "durability in general")...),
		fails("hypothesis-without-scenario", value("Closes", "H2")...),
		fails("hypothesis-without-scenario", value("Closes", "—")...),
		fails("scenario-fields", "- **Closes:** H1\n", ""),
		warns("scenario-fields", and(value("Closes", "none; it guards an old fix"), "**Closes:** H2", "**Closes:** H1, H2")...),
		clean("- **Closes:** H1\n", "- **Closes:** H1 and H2\n", "**Closes:** H2\n", "**Closes:** H2 (in part)\n"),
	)
	linkedFromHypotheses := strings.NewReplacer(
		"- **Closes:** H1\n", "", "- **Closes:** H2\n", "", "- **Closes:** H3\n", "", "- **Closes:** H4\n", "",
		"- **Subsystem:** acknowledgement\n", "- **Scenarios:** S1, S2\n", "- **Subsystem:** gateway", "- **Scenario:** S3",
	).Replace(plantest.Change)
	expect(t, linkedFromHypotheses, warns("scenario-fields", "- **Subsystem:** quotas", "- **Scenario:** S4"))
	expect(t, plantest.Project,
		clean("H4, H5\n", "H4\n", "| — | S3 |", "| — | — |"),
		clean("H4, H5\n", "H5\n", "variant | S3 |", "variant | left to §9 |"),
		warns("hypothesis-without-scenario", "H4, H5\n", "H5\n", "variant | S3 |", "variant | — |"),
		fails("hypothesis-without-scenario", "H4, H5\n", "H4\n"),
	)
}

func TestPitfallWalk(t *testing.T) {
	const walk, row = "### Pitfall walk…Categories:", "| Clock skew | n | Timers are local |"
	expect(t, plantest.Change,
		clean(row, "| 12. clock-skew | **No** | Timers are local |"),
		clean(row, "| Clock-skew-dependent safety | N/A | |"),
		clean(row, "| Clock skew | ❌ | Timers are local |"),
		clean(row, "| Clock skew | maybe | No hypothesis; the timers are local |"),
		clean(row, "| Clock skew | y (H2) | The flush timer |"),
		clean(row, "| Clock skew | unlikely | Timers are local |"),
		clean(row+"\n", "", "| Lease expiry |", "| Clock skew; lease expiry |"),
		clean(walk, "Pitfalls: lost acks y (H1); head-of-line blocking y (H4). All others n, as one topic is involved.\n\nCategories:"),
		clean(walk, "### Pitfall walk\n\n- **y:** lost acks (H1), crash recovery (H1), auth/quota divergence (H3), head-of-line blocking (H4)\n"+
			"- **maybe:** replica divergence, change-feed loss\n- **n:** lost updates, stale reads, linearizability, membership races, schema migration, "+
			"id collision, cross-shard atomicity, clock skew, lease expiry, idempotency with a cold cache\n\nCategories:"),
		warns("pitfall-walk", row, "| Time going backwards | n | Timers are local |"),
		warns("pitfall-walk", row+"\n", "", "| Lease expiry…\n", "", "| Stale reads…\n", "",
			"Categories:", "We also looked at clock skew, lease expiry and stale reads, and found nothing to test.\n\nCategories:"),
		fails("pitfall-walk", row, "| Clock skew | | Timers are local |"),
		fails("pitfall-walk", row, "| Clock skew | TBD | |"),
		fails("pitfall-walk", row, "| Clock skew | y | — |"),
		fails("pitfall-walk", row, row+"\n| deadlock | y | Two locks |"),
		fails("pitfall-walk", walk, "Categories:"),
	)
}

func TestCategories(t *testing.T) {
	const line, rest = "Categories: …\n", "liveness H2; partial failure H2; replay H1; upgrade H1; configuration H4; performance H4.\n"
	expect(t, plantest.Change,
		clean(line, "**Categories covered:** correctness (H3), durability (H1), "+rest),
		clean(line, "Correctness: H3 · Durability: H1 · "+rest),
		clean(line, "By category: correctness H3 and durability H1; "+rest),
		clean(line, "Categories. H3 covers correctness and H1 durability; "+rest),
		clean(line, "Categories: H3 (correctness), H1 (durability); "+rest),
		clean(line, "| Category | Hypotheses |\n|---|---|\n| Correctness | H3 |\n| Durability | N/A — nothing is stored |\n\n"+rest),
		clean(line, "Category coverage:\n\n- Correctness: H3\n- Durability: not applicable, as nothing is stored\n\n"+rest),
		clean(line, "N/A categories: correctness and durability, because the change only adds a timer. "+rest),
		clean(line, rest, "H1. **", "### Durability\n\nH1. **", "H3. **", "**Correctness**\n\nH3. **"),
		clean(line, rest, "is synced**", "is synced** (durability)", "- **Subsystem:** gateway", "- **Category:** correctness"),
		clean(line, "### Durability\n\nN/A because nothing is stored.\n\n### The others\n\nCorrectness H3; "+rest),
		// The method asks only that what does not apply be named.
		warns("category-coverage", line, "Upgrade / rollback is N/A because no format changes.\n"),
		warns("category-coverage", "performance and fairness H4.", "fairness is N/A because there is one queue."),
		clean("performance and fairness H4.", "throughput and fairness are N/A because nothing is promised."),
		fails("category-coverage", "performance and fairness H4.", "Performance and boundary are N/A."),
		fails("category-coverage", line, ""),
		fails("category-coverage", "durability H1; ", ""),
		fails("category-coverage", "durability H1; ", "durability TBD; "),
		fails("category-coverage", "N/A because no format changes", "N/A"),
	)
}

func TestCoverageMatrix(t *testing.T) {
	expect(t, plantest.Project,
		clean("**partial** | oracle too weak", "Partially covered (one node) | oracle too weak; shallow test"),
		clean("**partial** | oracle too weak", "⚠️ partial | no scale variant"),
		clean("| C2 | H2 |", "| C2, C3 | H2–H3 |", "| C3 | H3 |…\n", ""),
		clean("**covered** | —", "covered | none"),
		fails("coverage-matrix", "**partial** | oracle too weak", "partial | "),
		fails("coverage-matrix", "**covered**", ""),
		fails("coverage-matrix", "| Verdict |", "| Owner |"),
		fails("coverage-matrix", "| Claim | Hypothesis | Existing…## §6 ", "Most claims have tests.\n\n## §6 "),
		fails("unknown-reference", "| C2 | H2 |", "| C22 | H2 |"),
	)
}

func TestTechniques(t *testing.T) {
	const reference, end = "`references/property-and-metamorphic.md`", "## 6b."
	expect(t, plantest.Change,
		clean(reference, "property-and-metamorphic.md"),
		clean(reference, "[the page](../references/sql-semantic-testing.md#tools)"),
		clean(reference, "`references/property-and-metamorphic`"),
		clean("hours |\n\n"+end, "hours |\n| Formal methods | — | Not selected: no protocol changes | — | — |\n\n"+end),
		clean(end, "Considered and rejected:\n\n| Technique | Why not |\n|---|---|\n| Fuzzing | No parser changes |\n\n"+end),
		clean(end, "| Scenario | Technique | Checker |\n|---|---|---|\n| S1 | Crash testing | no-lost-ack |\n\n"+end),
		warns("technique-reference", reference, "`references/guesswork.md`"),
		fails("technique-reference", reference, "—"),
		fails("technique-reference", reference, "see the catalog"),
		fails("technique-reference", "| Reference |", "| Owner |", "`references/crash…`", "", "`references/prop…`", "", "`references/perf…`", ""),
	)
}

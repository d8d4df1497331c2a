package checks

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
)

func TestPitfallMarks(t *testing.T) {
	walk := func(lines ...string) []string {
		return []string{"| Pitfall | Applies…Categories:", strings.Join(lines, "\n") + "\n\nCategories:"}
	}
	const rest = "\n- ❌ Lost update, stale read, replica divergence, linearizability; membership race; schema migration: untouched\n" +
		"- ❌ Id collision, change-feed gap, cross-shard atomicity, clock skew, auth/quota divergence (none exists)\n" +
		"- ✗ Idempotency with a cold cache — no cache\n- ❓ Crash recovery: H2\n- ⚠️ Lease expiry"
	expect(t, plantest.Change,
		clean(walk("Legend: ✅ applies, ❌ does not, ❓ maybe", rest, "- ✅ Lost ack: H1", "- ✅ Head-of-line blocking → H4")...),
		clean(walk(rest, "- ✅ Lost ack (H1) ❌ head-of-line blocking")...),
		clean(walk(rest, "- Lost ack ✅ H1", "- Head-of-line blocking ❓")...),
		clean(walk(rest, "- ✅ Lost ack: y (H1)", "- ✅ Head-of-line blocking: n, there is no queue")...),
		fails("pitfall-walk", walk(rest, "- ✅ Lost ack: H1", "- ✅ Head-of-line blocking: one writer")...),
		fails("pitfall-walk", walk(rest, "- ✅ Lost ack: H1")...),
		clean("| maybe | H1 |", "| ❓ | H1 |"),
	)
}

func TestPitfallPointsToAnother(t *testing.T) {
	expect(t, plantest.Change,
		clean("| y | H1, H2 |", "| y | See lost acks |"),
		clean("| n | Membership is fixed |", "| y | As above |"),
		fails("pitfall-walk", "| y | H1, H2 |", "| y | See stale reads |"),
		fails("pitfall-walk", "| y | H1, H2 |", "| y | As above |"),
	)
}

func TestCategoryLayouts(t *testing.T) {
	const replay = "replay is N/A because retries are untouched; "
	across := func(last string) []string {
		return []string{"Categories: …## 6.", "| Correctness | Durability | Liveness | Partial failure | Idempotency / replay | Upgrade / rollback | Configuration | Performance / fairness |\n" +
			strings.Repeat("|---", 8) + "|\n| H3 | H1 | H2 | H2 | H1 | N/A: no format changes | H4 | " + last + " |\n\n## 6."}
	}
	expect(t, plantest.Change,
		clean(across("H4")...),
		clean(across("N/A: no target is promised")...),
		fails("category-coverage", across("")...),
		fails("category-coverage", across("N/A")...),
		clean(replay, "", "## 6.", "### Idempotency / replay\n\nCovered by H1.\n\n## 6."),
		fails("category-coverage", replay, "", "## 6.", "### Idempotency / replay\n\nTBD\n\n## 6."),
		clean(replay, "", "**Subsystem:** gateway", "**Subsystem:** gateway *(idempotency / replay)*"),
	)
}

func TestClaimsUnderCategoryHeadings(t *testing.T) {
	under := func(heading, claim string) []string {
		return []string{"| C6 |…\n", "\n" + heading + "\n\n" + claim + "\n"}
	}
	const table = "| ID | Claim | Source |\n|---|---|---|\n| C6 | Settings reload | the design notes |"
	expect(t, plantest.Change,
		clean(under("### Operational", table)...),
		clean(under("**Operational claims**", "- C6: Settings reload")...),
		fails("claim-category", under("### Others", table)...),
	)
}

func TestBudgetsUnderOneLabel(t *testing.T) {
	tiers := func(text string) []string {
		return []string{"**Smoke budget:**…- **Target", "**Smoke / Hardening / Release budgets:**" + text + "\n- **Target"}
	}
	expect(t, plantest.Change,
		clean(tiers("\n  - Smoke: 1 min\n  - Hardening: 20 min\n  - Release: 8 h")...),
		clean(tiers(" smoke 1 min; hardening 20 min; release 8 h")...),
		fails("release-budget", tiers("\n  - Smoke: 1 min\n  - Hardening: 20 min\n  - Release: TBD")...),
		fails("scenario-fields", tiers("\n  - Hardening: 20 min\n  - Release: 8 h")...),
	)
}

func TestModelBlockInProse(t *testing.T) {
	prose := func(text string) []string {
		return []string{"**§7.M**\n…**§7.M.S", "#### §7.M\n\n" + text + "\n\n**§7.M.S"}
	}
	const labelled = "The **model under test** is a log. The **operation history** has the default fields. The **checker** is no-lost-ack. " +
		"The nemesis is power loss, and the landing evidence is a truncated segment. **Ambiguous outcomes** are unknown"
	expect(t, plantest.Change,
		clean(prose(labelled+", and the reduction plan is to bisect the faults.")...),
		fails("model-block", prose(labelled+".")...),
		warns("model-block", prose("We record every call against a log model and check it for lost acks under power loss, "+
			"with a truncated segment as evidence and timeouts left unknown, then shrink and classify any failure.")...),
		fails("model-block", prose("We will pick a model and a checker later.")...),
	)
}

func TestOtherLabels(t *testing.T) {
	const links = "- **Falsifies if it FAILs:** C1, C3\n- **Closes:** H1\n"
	expect(t, plantest.Change,
		clean("**Faults:**", "**Scheduled faults:**", "**Oracle:**", "**Pass criteria:**", "**Smoke budget:**", "**Budget, smoke:**"),
		clean("**Ambiguous outcomes:**", "**Handling of ambiguous outcomes:**", "**Reduction plan:**", "**Failure reduction:**"),
		fails("scenario-fields", "**Oracle:**", "**Why this oracle:**"),
		clean(links, "> **Falsifies** → C1, C3\n> **Closes** → H1\n\n"),
		clean(links+"- **Technique:** crash testing\n", "This scenario tries to falsify C1 and C3, and closes H1, using crash testing.\n\n"),
		clean("**§7.M**\n", "**Model, history and checker**\n"),
		fails("scenario-fields", links, "This scenario cannot falsify C1, but closes H1.\n\n"),
	)
}

func TestIDsInWords(t *testing.T) {
	expect(t, plantest.Change,
		clean("**Closes:** H1", "**Closes:** Hypothesis 1", ".md, scenario S1", ".md, Scenario 1"),
		fails("skeleton-header", ".md, scenario S1", ".md, Scenario 2"),
		clean("**§7.M for S3/http**…#### Arm", "**§7.M for S3/http:** same as Scenario 1\n\n#### Arm"),
		clean(value("Release budget", "until coverage has stood still for a full day")...),
	)
}

func TestEmptyCellEndsWithItsTable(t *testing.T) {
	matrix := func(negative string) []string {
		return []string{
			"- **Surfaces:** gRPC…- **Adv", "\n| Surface | Operations | Negative control |\n|---|---|---|\n| gRPC | publish | " + negative +
				" |\n| HTTP | poll | " + negative + " |\n| export | run | " + negative + " |\n\n- **Adv",
			"- **Negative controls:** a read…\n", "",
		}
	}
	expect(t, plantest.Change,
		clean(matrix("a foreign read is denied")...),
		fails("negative-controls", matrix("")...),
	)
}

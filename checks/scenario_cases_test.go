package checks

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
)

func TestScenarioFields(t *testing.T) {
	const budgets, skeleton = "- **Smoke budget:**…50 seeds\n", "- **Skeleton:**…}\n```\n"
	expect(t, plantest.Change,
		clean(value("Faults", "none")...),
		clean(budgets, "- **Budgets:** smoke 1 min, 1 seed; hardening 20 min; release 8 h\n"),
		clean(value("Faults", "\n\n  | At | Fault |\n  |---|---|\n  | 10 s | power loss |\n")...),
		clean(value("Oracle", "\n\n  ```\n  acked ⊆ read\n  ```\n")...),
		clean(value("Oracle", "all of:\n  1. Model: the ids read equal those acknowledged.\n  2. Release: no lock is held.")...),
		clean("**Workload:**", "**Workload (per publisher):**", "**Observability required:**", "**Observability:**"),
		clean(budgets, "- **Budgets:** **Smoke:** 1 min. **Hardening:** 20 min. **Release:** 8 h.\n"),
		clean(budgets, "\n| Tier | Budget |\n|---|---|\n| Smoke | 1 min |\n| Hardening | 20 min |\n| Release | 8 h |\n\n"),
		clean(budgets, "\n| Smoke | Hardening | Release |\n|---|---|---|\n| 1 min | 20 min | 8 h |\n\n"),
		clean(budgets, "\n| Budget | Nodes | Duration |\n|---|---|---|\n| Smoke | 3 | 1 min |\n| Hardening | 5 | 20 min |\n| Release | 5 | 8 h |\n\n"),
		clean("- **Technique:** crash testing\n", "", "## 7. Scenarios\n", "## 7. Scenarios\n\n**Technique:** crash testing, unless stated.\n"),
		clean("- **Target test file:**…}\n```\n", "- **Covered by:** `TestPowerLoss`\n"),
		clean(budgets, "- **Smoke / Hardening / Release budgets:** 1 min / 20 min / 8 h\n"),
		fails("release-budget", budgets, "- **Smoke / Hardening / Release budgets:** 1 min / 20 min / TBD\n"),
		clean(budgets, "  **Smoke / Hardening / Release:** 1 min / 20 min / 8 h\n"),
		clean("- **Workload:**…**Faults:**", "- **Workload and faults:**"),
		clean("- **Target test file:**…Go\n", "- **Target test file / language:** `a_test.go`, Go\n"),
		clean("- **Skeleton language:** Go\n- **Skeleton:**", "- **Skeleton (Go):**"),
		clean(skeleton, "- **Skeleton:**\n\n      // AUTO-GENERATED from docs/testing-plans/x.md, S1\n      package broker\n"),
		warns("scenario-fields", "- **Skeleton language:** Go\n", ""),
		warns("scenario-fields", "- **Falsifies if it FAILs:** C4\n", "", "- **Oracle:** the foreign", "- **Falsifies:** C4\n- **Oracle:** the foreign",
			"- **Oracle:** each poll", "- **Falsifies:** C4\n- **Oracle:** each poll"),
		fails("scenario-fields", "gateway/auto_s3_http_test.go`…gateway\n```\n", "gateway/auto_s3_http_test.go`\n- **Skeleton:**\n"),
		warns("scenario-fields", budgets, "- **Exit criteria:** no loss in 20 min\n"),
		fails("scenario-fields", value("Workload", "<describe the workload>")...),
		fails("scenario-fields", value("Oracle", "none")...),
		fails("scenario-fields", value("Target test file", "TBD")...),
		fails("scenario-fields", value("Falsifies if it FAILs", "durability")...),
		fails("scenario-fields", skeleton, "- **Skeleton:**\n"),
		fails("scenario-fields", "- **Workload:**…\n", "", "- **Faults:**…\n", ""),
		fails("scenario-fields", "gateway/auto_s3_http_test.go`…gateway\n```\n", "gateway/auto_s3_http_test.go`\n"),
		warns("scenario-fields", "gateway/auto_s3_http_test.go`…gateway\n```\n", "gateway/auto_s3_http_test.go`\n- **Skeleton:** as for S3/grpc\n"),
	)
}

func TestOracles(t *testing.T) {
	oracles := func(want string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			expect(t, plantest.Change, example{want, value("Oracle", text)})
		}
	}
	oracles("",
		"no leaks: the set of ids that tenant B reads ∩ the ids of tenant A = ∅", "linearizability (Porcupine)", "no-lost-ack",
		"goleak reports no leaked goroutine", "no race report and no panic", "every acknowledged id is read back after the restart",
		"the open descriptors return to their count before the run", "I1-I4 hold", "p99 < 20 ms",
		"no data loss: every acknowledged id is read back after the restart",
		"both ticks return Ok, and no job starts",
	)
	oracles("warning vague-oracle", "the broker recovers properly", "the cluster stays healthy", "correct results")
	oracles("error vague-oracle",
		"logs look fine", "The logs look OK after the run.", "no leaks", "No unauthorized access.", "no data leaks between tenants",
		"everything works as expected", "check the logs for errors", "no errors in the logs", "manual inspection of the dashboards",
		"the system behaves correctly", "no leaks and no unauthorised access", "**no leaks**", "`logs look fine`",
		"The logs look fine once the cluster is back",
	)
}

func TestBudgets(t *testing.T) {
	release := func(want string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			expect(t, plantest.Change, example{want, value("Release budget", text)})
		}
	}
	release("",
		"24h soak", "nightly for a week", "seeds 1 to 500", "reference hardware, 8 h", "none of 10,000 runs may lose a message",
		"Not provided - there is no rig. Revisit when there is one.", "not provided: no rig; revisit when: one exists",
		"8 h for the leader. For followers: not provided — no rig. Revisit when: one exists.",
	)
	release("warning release-budget", "every crash point, with no loss", "as hardening, on the release candidate", "N/A, as there is no rig. Revisit when: one exists.")
	release("error release-budget",
		"—", "tbd", "N/A", "none", "See §6b.", "see section 6b", "a long run", "later, perhaps in 2027", "not provided — . Revisit when: there is a rig.",
		"not provided — <reason>. Revisit when: <condition>.", "not provided — no rig. Revisit when: TBD",
	)
	expect(t, plantest.Change,
		clean(value("Hardening budget", "5 nodes, 1 h, a fault every 2 s")...),
		clean(value("Hardening budget", "ten times the smoke budget")...),
		clean(value("Hardening budget", "3 nodes, 90 s, 1k faults")...),
		warns("budget-order", value("Hardening budget", "5 nodes, 30 s, 100 faults, 10 seeds")...),
		warns("budget-order", value("Hardening budget", "same as smoke")...),
	)
}

func TestSkeletonHeaders(t *testing.T) {
	const header = "// AUTO-GENERATED from…\n"
	expect(t, plantest.Change,
		clean(header, "/*\n * Scenario S1 of plans/other-name.md\n * Auto-generated; edit the plan.\n */\n"),
		clean(header, "// Copyright 2026\n\n// AUTO-GENERATED from test plan: x.md\n// Scenario: S1_acked_messages\n"),
		clean(header, "// AUTO-GENERATED\n\n// Plan: docs/testing-plans/x.md\n// Scenario: S1\n"),
		fails("skeleton-header", header, ""),
		fails("skeleton-header", header, "// AUTO-GENERATED\n"),
		fails("skeleton-header", header, "// AUTO-GENERATED from docs/testing-plans/x.md, scenario S2\n"),
		fails("skeleton-header", header, "// AUTO-GENERATED from docs/testing-plans/x.md, scenario S11\n"),
		fails("skeleton-header", header, "// AUTO-GENERATED from docs/testing-plans/s1.md\n"),
	)
}

func TestModelBlocks(t *testing.T) {
	const block, armBlock = "**§7.M**\n…environment\n", "**§7.M for S3/http**…the failure\n"
	expect(t, plantest.Change,
		clean("**§7.M**\n", "#### 7.M Model, history and checker\n\n"),
		clean("**§7.M**\n", "**Model (§7.M)**\n"),
		clean("**§7.M**\n", "**§7.M** (serious: C1 is durability)\n\n"),
		clean("**§7.M**\n", ""),
		clean(value("Checker", "none, because the final state is compared with the acknowledgements")...),
		clean(value("Ambiguous outcomes", "none")...),
		clean("- **Nemesis + landing evidence:** power loss; the", "- **Nemesis:** power loss\n- **Landing evidence:** the"),
		clean("- **Operation history:** every default field, recorded in process\n", "- **History recorded:** all fields\n"),
		clean(armBlock, "**§7.M:** as S3/grpc\n- **Model under test:** map\n"),
		clean("#### Arm S3/http", "#### Arm: http"),
		clean(armBlock, "**§7.M:** same as S3/grpc.\n"),
		clean("- **Reduction plan:**…\n", "", "## 7. Scenarios\n", "## 7. Scenarios\n\n**Common to all.** Three brokers. Reduction plan: bisect the faults.\n"),
		clean(armBlock, "**§7.M:** as above, but for\n- **Checker:** a property assertion\n"),
		clean(armBlock, "", "**§7.M for S3/grpc**", "**§7.M for S3/grpc and S3/http**"),
		clean(block, "- **§7.M:** model log; history all fields; checker no-lost-ack; nemesis power loss, seen as a short segment; ambiguous outcomes are unknown; reduction by bisecting.\n"),
		warns("model-block", "**§7.M for S3/grpc**…the failure\n", "", "**§7.M for S3/http**", "**§7.M (both arms)**"),
		example{"warning model-block, warning model-block", []string{
			"## 7. Scenarios\n", "## 7. Scenarios\n\nUnless stated, a timeout is unknown.\n", "- **Ambiguous outcomes:**…\n", "", "- **Ambiguous outcomes:**…\n", "",
		}},
		fails("model-block", "## 7. Scenarios\n", "## 7. Scenarios\n\nUnless stated, a timeout is unknown.\n", "- **Ambiguous outcomes:**…\n", ""),
		warns("model-block", value("Nemesis + landing evidence", "power loss")...),
		fails("model-block", value("Checker", "none")...),
		fails("model-block", block, ""),
		fails("model-block", armBlock, ""),
		fails("model-block", armBlock, "**§7.M:** as S2\n"),
		fails("model-block", "| Liveness |", "| Liveness, safety |", "C5, C2\n- **Closes", "C5\n- **Closes"),
		fails("model-block", "S3/http, S3/export\n", "S3/http, S3/export, S3/admin\n"),
	)
	expect(t, plantest.Terse,
		fails("model-block", "| monotonic-read |", "| |"),
		clean("| `S1/rest` |", "| rest |", "| `S1/sdk` |", "| `sdk` |", "| `S1/inventory` |", "| /inventory |"),
		clean("**§7.M, per arm**…### Scenario S2", "| Arm | Model | History | Checker | Nemesis + landing evidence | Ambiguous outcomes | Reduction |\n|-|-|-|-|-|-|-|\n"+
			strings.ReplaceAll("| S1/rest @| S1/sdk @| S1/inventory @", "@", "| map | all | Elle | a restart; the counters are zero | unknown | bisect |\n")+"\n### Scenario S2"),
		warns("model-block", "**§7.M, per arm**…### Scenario S2", "**§7.M (every arm).** Model: map. History: all. Checker: Elle. "+
			"Nemesis: a restart; the counters are zero. Ambiguous outcomes: unknown. Reduction: bisect.\n\n### Scenario S2"),
	)
}

func TestSurfaceBlocks(t *testing.T) {
	const only, controls = "the publish call, because nothing else reaches the writer", "a read of the other tenant's topic is denied and moves no counter"
	expect(t, plantest.Change,
		clean(only, "publish, batch publish and replay"),
		clean(only, "(1) publish (2) batch publish (3) replay"),
		clean(only, "publish (gRPC, HTTP, CLI), replay, export"),
		clean(only, "publish only; the library exposes nothing more"),
		clean(only, "publish and replay (fewer than three: no third path reaches the writer)"),
		clean(only, "publish and replay\n- **Justification for fewer than three:** no third path reaches the writer"),
		clean(only, "publish, replay, the export of open and sealed segments"),
		clean("**§7.M.S**\n", "#### Surface decomposition (§7.M.S)\n\n", "**Observability paths:** metric", "**Observability:** metric"),
		fails("surface-block", only, "publish"),
		fails("surface-block", only, "publish, replay"),
		fails("surface-block", only, "publish (gRPC), replay (HTTP)."),
		fails("surface-block", "**§7.M.S**\n- **Surfaces:** the publish…one surface\n", "**§7.M.S:** not applicable\n"),
		warns("surface-block", "- **Scenario arms:** S3/grpc…\n", ""),
		clean("- **Positive controls:**…**Negative controls:**", "- **Controls:** positive: each reads its own; negative:"),
		clean(controls, "none of the other tenant's messages is read"),
		clean(controls, "nothing of tenant A is visible to tenant B"),
		warns("negative-controls", controls, "not needed, as the gateway checks the token"),
		fails("negative-controls", controls, "N/A"),
		fails("negative-controls", controls, "(none)"),
		fails("split-arms", only, "publish, replay, export, admin"),
		fails("split-arms", only, "publish, replay, export and admin"),
		fails("split-arms", "| Fairness |", "| Fairness, performance, operational |"),
		warns("split-arms", "overall p99 ≤ 2", "overall p99 ≤ 2. A second oracle compares throughput with the base"),
	)
}

func TestFairnessFormulas(t *testing.T) {
	const formula = "worst tenant's p99 / overall p99 ≤ 2"
	expect(t, plantest.Change,
		clean(formula, "each quiet tenant's p99 stays within 1.5 times its baseline"),
		clean(formula, "`max_g p99(g) / p99(all) <= 3`"),
		clean(formula, "min(throughput_i) ≥ 0.8 × mean(throughput_i)"),
		clean(formula, "Jain's index over the tenants is at least 0.9"),
		clean(formula, "per-tenant error rate is under 1%"),
		warns("fairness-formula", formula, "tenants get 100 messages a second through"),
		fails("fairness-formula", formula, "p99 < 50 ms"),
		fails("fairness-formula", formula, "no tenant is starved by another"),
		fails("fairness-formula", formula, "total throughput of all tenants is above 10,000 a second"),
	)
}

func TestScenarioNames(t *testing.T) {
	const name = "cancelled_sync_still_answers_publishers"
	for _, keyword := range []string{
		"routing", "tenant_isolation", "blast radius", "multi-tenant", "cell", "regions", "PerShard", "namespace",
		"availability_zone", "replica_set", "placement_pool", "failure_domain",
	} {
		expect(t, plantest.Change, fails("name-promises-surfaces", name, "holds_for_"+keyword))
	}
	expect(t, plantest.Change,
		clean(name, "excellent_regional_rerouting_of_shardless_cellars"),
		clean(name, "api_answers_after_rest_period"),
		warns("name-promises-surfaces", name, "cross_tenant_errors_are_answered"),
		fails("name-promises-surfaces", "quiet_tenant_keeps", "quiet_namespace_keeps"),
		fails("split-arms", name, "errors_surface_on_api_and_sdk"),
		clean("holds_with_pooled_buffers", "holds_across_all_surfaces"),
	)
}

func TestConfidence(t *testing.T) {
	const admission = " The export surface is untested."
	expect(t, plantest.Change,
		clean(admission, " S3/export is NOT-RUN."),
		clean(admission, "\n\nUntested surfaces:\n\n- archive exports"),
		clean(admission, "", "| Latency under", "| Export | S3/export | none: not run |\n| Latency under"),
		warns("undisclosed-surface", admission, "", "S3/http | high", "S3/http, S3/export | high"),
		fails("undisclosed-surface", admission, ""),
		fails("undisclosed-surface", admission, "", "#### Arm S3/export\n\n- **Status:** NOT-RUN", "#### Arm S3/export (NOT-RUN)"),
		fails("undisclosed-surface", "#### Arm S3/http\n\n", "#### Arm S3/http\n\n- **Status:** `PARTIAL-surface`\n", "S3/grpc, S3/http | high", "S3/grpc | high"),
		fails("aspect-table", "| Aspect |…moderate |\n", "| Scenario | Checker | Nemesis |\n|---|---|---|\n| S1 | no-lost-ack | power loss |\n"),
	)
}

func TestIgnoreComments(t *testing.T) {
	const comment = "<!-- testplan-ignore vague-oracle: the checker is in the harness -->"
	loose := "the broker recovers properly"
	expect(t, plantest.Change,
		clean(value("Oracle", loose+" "+comment)...),
		clean("- **Oracle:** …\n", comment+"\n- **Oracle:** "+loose+"\n"),
		clean("| Property testing…\n\n", "\n", "## 6. Technique selection\n", "## 6. Technique selection\n<!-- testplan-ignore technique-count: one path -->\n"),
		clean("| Property testing…\n\n", "\n", "## 6. Technique selection\n", "<!-- testplan-ignore technique-count: one path -->\n## 6. Technique selection\n"),
		clean("| Property testing…\n\n", "\n", "## 6. Technique selection\n", "## 6. Technique selection <!-- testplan-ignore technique-count: one path -->\n"),
		clean("`references/property-and-metamorphic.md`", "ours.md <!-- testplan-ignore technique-reference: our own page -->"),
		warns("vague-oracle", and(value("Oracle", loose), value("Workload", "eight publishers "+comment)...)...),
		warns("vague-oracle", value("Oracle", loose+" <!-- testplan-ignore budget-order: not this rule -->")...),
		example{"warning ignore-comment, warning vague-oracle", value("Oracle", loose+" <!-- testplan-ignore vague-oracle -->")},
		example{"warning ignore-comment, warning vague-oracle", value("Oracle", loose+" <!-- testplan-ignore vague-oracles: a typo -->")},
		example{"error vague-oracle, warning ignore-comment", value("Oracle", "logs look fine "+comment)},
	)
}

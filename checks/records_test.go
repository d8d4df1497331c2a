package checks

import (
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func TestADeclinedScenarioCausesNoErrors(t *testing.T) {
	decline := func(reason string) []string {
		return []string{"- **Falsifies if", "- **Declined:** " + reason + "\n- **Falsifies if"}
	}
	expect(t, plantest.Change,
		clean(decline("we have no machine to cut power to")...),
		fails("scenario-fields", value("Workload", "TBD")...),
		clean(and(decline("too slow"), value("Workload", "TBD")...)...),
		warns("decline-reason", decline("")...),
	)
}

func TestAResultGoesStale(t *testing.T) {
	const test = "package broker\n\nfunc TestLoss() {}\n"
	repo, c := openChange(t, gittest.Files{"broker/ack.go": ackAfter, "broker/loss_test.go": test})
	recorded := func(fingerprint string) []byte {
		p, err := plan.Parse([]byte(plantest.Change))
		if err == nil {
			p, err = p.Record(plan.Record{Results: map[string][]plan.Result{"S1": {{
				Test: plan.Test{Path: "broker/loss_test.go"}, Outcome: "reproduced",
				Fingerprint: fingerprint, TestHash: plan.HashTest([]byte(test)),
			}}}})
		}
		if err != nil {
			t.Fatal(err)
		}
		return p.Source()
	}
	fresh := recorded(c.Scope.Fingerprint)
	says(t, runRequest(t, Request{Markdown: fresh, Change: c}), "")
	says(t, runRequest(t, Request{Markdown: recorded("other"), Change: c}), "The code has changed since")
	repo.Write(gittest.Files{"broker/loss_test.go": test + "\nfunc TestMore() {}\n"})
	says(t, runRequest(t, Request{Markdown: fresh, Change: c, WorkTree: repo.Dir}), "broker/loss_test.go has changed")
}

func TestARecordThatIsNotReadIsReported(t *testing.T) {
	warning := func(end string) []string {
		return []string{"## 0. Arch", "## Start here\n\n> [!WARNING]\n> **W1** A crash loses messages." + end + "\n\n## 0. Arch"}
	}
	field := func(text string) []string { return []string{"- **Falsifies if", "- " + text + "\n- **Falsifies if"} }
	expect(t, plantest.Change,
		clean(warning(" **State:** dismissed. There is one writer.")...),
		warns("unread-record", warning(" **State:** dismised.")...),
		warns("unread-record", warning(" **Status:** dismissed.")...),
		warns("unread-record", warning("\n>\n> **State:** dismissed.")...),
		warns("unread-record", field("**Decline:** too slow")...),
		clean(field("**Decision:** run it nightly")...),
		clean(field("**Recorded result:** Reproduced.")...),
		warns("unread-record", field("**Recorded result:** Reproducd.")...),
	)
}

package ledger

import (
	"context"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
)

// RequiredTests says how far a change has got with the tests that the gate asks of its plan. Beside the
// change's own, those that merged plans about the same code rely on can cover a scenario.
func RequiredTests(ctx context.Context, c *change.Change, p *plan.Plan) ([]gate.Test, error) {
	changed, err := gate.ChangedTestFiles(ctx, c)
	if err != nil {
		return nil, err
	}
	near, err := Near(ctx, c)
	if err != nil {
		return nil, err
	}
	var guards []plan.Test
	for _, s := range near.Scenarios {
		if s.State == Written {
			guards = append(guards, s.Test)
		}
	}
	guarding, err := gate.GuardFiles(ctx, c.Head, guards)
	return gate.RequiredTests(p, withoutIgnored(c.Head, append(changed, guarding...))), err
}

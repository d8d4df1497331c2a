package planner

import (
	"context"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/planner/internal/evidence"
	"github.com/testplan/testplan/planner/internal/rules"
)

// LighterByRules is for this module's own commands. It returns the rules' answer that a change needs
// no plan, or "" where they would draft one, without the cost of drafting.
func LighterByRules(ctx context.Context, c *change.Change, title string) (string, error) {
	in := rules.Input{Scope: c.Scope, Evidence: &evidence.Evidence{}, Catalog: c.Catalog}
	answer := rules.Lighter(in)
	// Of all the evidence, only the claims file can call for a plan.
	if answer == "" || !c.Head.Has(c.ClaimsFile) && !c.Base.Has(c.ClaimsFile) {
		return answer, nil
	}
	var err error
	in.Evidence, err = evidence.Gather(ctx, evidence.Request{Change: c, Title: title})
	if err != nil {
		return "", err
	}
	return rules.Lighter(in), nil
}

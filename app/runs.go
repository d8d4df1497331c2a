package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/testplan/testplan/internal/service/actions"
)

// followRuns dispatches each awaited run, or looks at it. That needs no analysis, so waiting is cheap.
// The pass is done unless one has ended.
func (p *pass) followRuns(ctx context.Context) (done bool, err error) {
	p.cancelUnwantedRuns(ctx)
	done = true
	for i := range p.rec.Proofs {
		proof := &p.rec.Proofs[i]
		if proof.Attempt == nil || proof.Attempt.Run == nil || p.proofErr != nil {
			continue
		}
		results, err := p.Actions.Advance(ctx, proof.Attempt.Run, p.saveAndHold)
		lack, isFinal := errors.AsType[*actions.NoResult](err)
		switch {
		case isFinal:
			done = false
			proof.NoteNoResult(lack.Reason + " " + askAgain)
		case err != nil:
			p.proofErr = fmt.Errorf("running the test of %s: %w", proof.ID(), err)
		case results != nil:
			done = false
			proof.NoteResults(results)
		}
	}
	return done, p.save(ctx)
}

// cancelUnwantedRuns keeps those that it fails to cancel for the next pass.
func (p *pass) cancelUnwantedRuns(ctx context.Context) {
	for len(p.rec.UnwantedRuns) > 0 && p.Actions != nil && p.proofErr == nil {
		err := p.write(ctx, func() error { return p.Actions.Cancel(ctx, &p.rec.UnwantedRuns[0]) })
		if err != nil {
			p.proofErr = fmt.Errorf("cancelling a run: %w", err)
			return
		}
		p.rec.UnwantedRuns = p.rec.UnwantedRuns[1:]
	}
}

// stopProving is for a pull request that is closed, or has the skip label.
func (p *pass) stopProving(ctx context.Context) {
	p.rec.StopAttempts()
	p.rec.ProofRequests = nil
	p.cancelUnwantedRuns(ctx)
}

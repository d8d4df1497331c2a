package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/service/actions"
)

// followRuns dispatches each awaited run, or looks at it. That needs no analysis, so waiting is cheap.
// The pass is done unless one has ended.
func (p *pass) followRuns(ctx context.Context) (done bool, err error) {
	p.cancelUnwantedRuns(ctx)
	done = true
	for i := range p.rec.Proofs {
		proof := &p.rec.Proofs[i]
		if proof.Phase() != record.Running {
			continue
		}
		results, err := p.Actions.Advance(ctx, proof.Attempt.Run, p.saveAndHold)
		lack, isFinal := errors.AsType[*actions.NoResult](err)
		switch {
		case isFinal:
			done = false
			proof.NoteNoResult(setbackFor(lack))
		case err != nil:
			p.runErr = fmt.Errorf("running the test of %s: %w", proof.ID(), err)
		case results != nil:
			done = false
			proof.NoteResults(results)
		}
	}
	return done, p.save(ctx)
}

// cancelUnwantedRuns keeps for the next pass those that it fails to cancel, and those that GitHub has yet to list.
func (p *pass) cancelUnwantedRuns(ctx context.Context) {
	var left []actions.Run
	for _, run := range p.rec.UnwantedRuns {
		var gone bool
		err := p.write(ctx, func() (err error) {
			gone, err = p.Actions.Cancel(ctx, &run)
			return err
		})
		if err != nil {
			p.runErr = fmt.Errorf("cancelling a run: %w", err)
		}
		if err != nil || !gone {
			left = append(left, run)
		}
	}
	p.rec.UnwantedRuns = left
}

// stopProving is for a pull request that is closed, or has the skip label.
func (p *pass) stopProving(ctx context.Context) {
	p.rec.StopAttempts()
	p.rec.ProofRequests = nil
	p.cancelUnwantedRuns(ctx)
}

package prove

import (
	"context"
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/planning/prompt"
)

const (
	verdictIntended = "intended"
	verdictSound    = "sound"
)

var verdicts = []string{"rigged", "impatient", verdictIntended, "detail", "other_fault", verdictSound}

type reviewReply struct {
	Trace           string `json:"trace"`
	Verdict         string `json:"verdict" enum:"verdict"`
	Reason          string `json:"reason"`
	FixKeepsPurpose bool   `json:"fix_keeps_purpose"`
}

// review asks whether a catch shows the harm. The writer's reasoning is not in the state, so it cannot sway this.
func (p *Prover) review(ctx context.Context, asker *prompt.Asker, s *State) error {
	ranked, tokens := p.gather(s).forReviewer(ctx, s)
	reply, packed, err := prompt.Ask(ctx, asker, prompt.Step[reviewReply]{
		Name: "prove_review", Evidence: ranked, EvidenceTokens: tokens, ReplyTokens: 6_000,
	})
	if err != nil {
		return err
	}
	if !slices.Contains(packed.Shown, newTestLabel) {
		return llm.ErrContextTooSmall
	}
	reply.Reason = modelText(reply.Reason)
	s.afterReview(reply)
	return nil
}

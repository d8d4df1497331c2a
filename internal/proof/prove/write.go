package prove

import (
	"context"
	"errors"
	"fmt"
	"go/format"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/planning/prompt"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/pick"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/take"
)

// What the writer may expect of its test.
const (
	expectFail       = "fail"
	expectFailOnBoth = "fail_on_both"
	expectPass       = "pass"
)

const (
	// maxDetours bounds the replies that ask to see more and hold no test. Each costs as much as a round.
	maxDetours = 2
	// maxTestBytes is far more than a test needs, and fits in the inputs of a workflow.
	maxTestBytes = 24 << 10
)

type writeReply struct {
	Analysis string           `json:"analysis"`
	Expect   string           `json:"expect" enum:"expect"`
	Path     string           `json:"path"`
	Test     string           `json:"test"`
	Control  string           `json:"control"`
	Code     string           `json:"code"`
	Race     bool             `json:"race"`
	Fix      []proposedEdit   `json:"fix"`
	Lookups  []dossier.Lookup `json:"lookups"`
	GiveUp   string           `json:"give_up"`
}

func (r *writeReply) hasTest() bool { return strings.TrimSpace(r.Code) != "" }

// write asks for a test, and takes whichever comes: the test, a wish to see more, or a refusal.
func (p *Prover) write(ctx context.Context, asker *prompt.Asker, s *State) error {
	e := p.gather(s)
	ranked, tokens := e.forWriter(ctx, p, s)
	limits := prompt.Limits{Language: string(e.language)}
	if s.Detours < maxDetours {
		limits.Lookups = dossier.MaxLookups
	}
	reply, _, err := prompt.Ask(ctx, asker, prompt.Step[writeReply]{
		Name: "prove_write", Limits: limits, Evidence: ranked, EvidenceTokens: tokens, ReplyTokens: 16_000,
		Check: func(r *writeReply) error { return p.checkReply(r, e.atFault, limits.Lookups > 0) },
	})
	if err != nil {
		return err
	}
	// The latest look-ups come first, and so are the last to be left out.
	s.Lookups = take.First(slices.Concat(take.First(reply.Lookups, limits.Lookups), s.Lookups), 2*dossier.MaxLookups)
	switch {
	case reply.hasTest():
		s.Step, s.Rounds, s.Attempt = StepRun, s.Rounds+1, p.newAttempt(ctx, reply)
	case strings.TrimSpace(reply.GiveUp) != "":
		s.giveUp(modelText(reply.GiveUp), e.atFault)
	default:
		s.Detours++
	}
	return nil
}

// checkReply refuses what no run could mend. The model is shown its error.
func (p *Prover) checkReply(r *writeReply, atFault string, mayLookUp bool) error {
	if !r.hasTest() {
		if strings.TrimSpace(r.GiveUp) == "" && (!mayLookUp || len(r.Lookups) == 0) {
			return errors.New("code is empty, so give_up must say why")
		}
		return nil
	}
	r.Path = strings.TrimPrefix(r.Path, "./")
	if err := p.checkPlace(r.Path, atFault); err != nil {
		return fmt.Errorf("the path %q %w", r.Path, err)
	}
	switch clash := Clash(proof.File{Path: r.Path, Content: r.Code}, p.Others); {
	case clash != "":
		return errors.New("the code " + clash + ", which will lie beside it; use other names")
	case len(r.Code) > maxTestBytes:
		return fmt.Errorf("the code has %d bytes, and may have %d", len(r.Code), maxTestBytes)
	case r.Test == r.Control:
		return errors.New("the test and the control must be two tests")
	case !strings.Contains(r.Code, oracleMark):
		return errors.New("no failure message starts with " + oracleMark + " as the oracle's must")
	case strings.ContainsFunc(r.Code, isInvisible):
		return errors.New("the code holds invisible characters; write them as escapes")
	}
	for _, name := range []string{r.Test, r.Control} {
		if name == "" || !strings.Contains(r.Code, name) {
			return fmt.Errorf("the code declares no test named %q; give the bare name", name)
		}
	}
	return nil
}

// newAttempt formats the test before it is run, so that what is handed over is what ran.
func (p *Prover) newAttempt(ctx context.Context, r *writeReply) *attempt {
	file := proof.File{Path: r.Path, Content: p.formatted(ctx, r.Path, strings.TrimSpace(r.Code)+"\n")}
	a := &attempt{File: file, Race: r.Race, Expected: r.Expect}
	a.Test.Test = pick.Named(ctx, p.Change.Head, file, r.Test)
	a.Control.Test = pick.Named(ctx, p.Change.Head, file, r.Control)
	fix, err := locateFix(p.Change.Head, r.Fix)
	if err != nil {
		// The test is worth running all the same.
		a.FixNote = "The fix was not tried: " + err.Error() + "."
	}
	a.Fix = fix
	return a
}

func (p *Prover) formatted(ctx context.Context, path, code string) string {
	if language.Of(path) == language.Go {
		// The compiler says more than the formatter about code that does not parse.
		if formatted, err := format.Source([]byte(code)); err == nil {
			return string(formatted)
		}
	} else if p.Format != nil {
		return p.Format(ctx, path, code)
	}
	return code
}

// modelText makes one bounded line of a model's sentences.
func modelText(text string) string {
	const most = 600
	text = secret.Mask(strings.Join(strings.Fields(text), " "))
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// isInvisible reports whether a character could hide code from whoever reads the test before committing it.
func isInvisible(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) || unicode.Is(unicode.Cf, r)
}

package report

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/plan"
)

// Proof is the record's proof, and what can be done with its test.
type Proof struct {
	record.Proof
	// Committed is set where the head has the test, and CanCommit where the bot would add it.
	Committed, CanCommit bool
	// TestIsCurrent and SetbackIsCurrent are set for those that are about the code as it is.
	TestIsCurrent, SetbackIsCurrent bool
	// TestIsBroken is set where the test reproduced its warning, and does not run on the code as it is.
	TestIsBroken bool
}

func (f Facts) proofOf(id string) Proof {
	if i := slices.IndexFunc(f.Proofs, func(p Proof) bool { return p.ID() == id }); i >= 0 {
		return f.Proofs[i]
	}
	return Proof{}
}

// evidence follows the sentence on what a test did with a link to its run, and the failure's message.
func (f Facts) evidence(p Proof) string {
	if !p.Test.Exists() {
		return ""
	}
	text := runLink(p.Test.RunURL)
	if p.Test.Runs.Head.Count(proof.Failed) > 0 && p.Test.Message != "" {
		text += "<br>" + markdown.Code(clip(secret.Mask(p.Test.Message), 300))
	}
	return text
}

func runLink(url string) string {
	if url == "" {
		return ""
	}
	return " [See the run](" + url + ")."
}

// progress says that an attempt is under way, or why the last one on this code showed nothing.
func (f Facts) progress(p Proof) string {
	workflow := "[Actions](" + f.RepoURL + "/actions/workflows/" + path.Base(names.ProveWorkflow) + ")"
	switch {
	case p.Attempt != nil && p.Attempt.Rerun:
		return "The test is running again in " + workflow + "."
	case p.Attempt != nil:
		return "A test is being written, and then runs in " + workflow + "."
	case p.TestIsBroken:
		return describeSetback(p.Setback)
	case p.SetbackIsCurrent:
		return "**No result from a test.** " + describeSetback(p.Setback)
	default:
		return ""
	}
}

func describeSetback(s record.Setback) string {
	reason := clip(secret.Mask(s.Reason), 500)
	if !strings.HasSuffix(reason, "…") {
		reason = strings.TrimSuffix(reason, ".") + "." // It may end with what a tool printed.
	}
	return strings.TrimSpace(markdown.Text(reason)+" "+s.Next) + runLink(s.RunURL)
}

// scenarioTests reports on the latest tests of scenarios that no warning names.
func (f Facts) scenarioTests() string {
	room := 4 << 10
	var lines []string
	for _, p := range slices.Backward(f.Proofs) {
		var parts []string
		if p.TestIsCurrent {
			parts = append(parts, "Its test "+p.Test.Summary()+"."+f.evidence(p))
		}
		if progress := f.progress(p); progress != "" {
			parts = append(parts, progress)
		}
		line := "**" + markdown.Text(clip(p.Scenario, 60)) + "** " + strings.Join(parts, "<br>")
		if p.Warning == "" && len(parts) > 0 && len(line) < room {
			lines, room = append(lines, line), room-len(line)
		}
	}
	return strings.Join(lines, "<br><br>")
}

// tests folds away each test with its command and its fix, in at most room bytes. Those of open warnings come
// first. It also returns the digests of those that it shows.
func (f Facts) tests(room int) (text string, shown []string) {
	open, _ := f.splitWarnings()
	var ordered []Proof
	for _, w := range open {
		ordered = append(ordered, f.proofOf(w.ID))
	}
	for _, p := range f.Proofs {
		if !slices.ContainsFunc(ordered, func(listed Proof) bool { return listed.ID() == p.ID() }) {
			ordered = append(ordered, p)
		}
	}
	const forTheLastSentence = 1000
	room -= forTheLastSentence
	var folds, tooLong []string
	for _, p := range ordered {
		if !p.Test.Exists() {
			continue
		}
		if fold := f.foldedTest(p); len(fold) < room {
			folds, room = append(folds, fold), room-len(fold+"\n\n")
			shown = append(shown, p.Test.Digest())
		} else {
			tooLong = append(tooLong, p.ID())
		}
	}
	if len(tooLong) > 0 {
		ids := markdown.Text(clip(strings.Join(tooLong, ", "), 100))
		folds = append(folds, folded("The test of "+ids, "This comment has no room for it."))
	}
	return paragraphs(folds...), shown
}

func (f Facts) foldedTest(p Proof) string {
	test, title := p.Test, "The test of "+markdown.Text(p.ID())+" and its command"
	var command, fix string
	if test.Runs.Command != "" {
		command = markdown.Fence("sh", test.Runs.Command)
	}
	if len(test.Fix) > 0 && p.TestIsCurrent {
		title = "The test of " + markdown.Text(p.ID()) + ", its command and a suggested fix"
		fix = paragraphs("The test and its control pass under this fix. No other test was run with it.",
			markdown.Fence("diff", test.Fix.Diff()))
	}
	intro := "A model wrote " + markdown.Code(clip(test.File.Path, 200)) + ". " + p.howToKeep()
	code := markdown.Fence(string(language.Of(test.File.Path)), test.File.Content)
	return folded(title, paragraphs(intro, code, command, fix))
}

func (p Proof) howToKeep() string {
	switch {
	case p.Committed:
		return "It is in this pull request."
	case p.TestIsBroken:
		return "It does not run on the code as it is now."
	case p.CanCommit:
		command := markdown.Code("/testplan commit " + clip(p.ID(), 60))
		return "Someone with write access can commit it with " + command + "."
	default:
		return "testplan does not commit to this branch. To keep the test, save it under that name."
	}
}

// howToClose goes by the first open warning.
func (f Facts) howToClose() string {
	open, _ := f.splitWarnings()
	w, p := open[0], f.proofOf(open[0].ID)
	dismiss := "someone with write access comments `/testplan dismiss " + markdown.Plain(w.ID) + " <reason>`."
	var step string
	switch isReproduced := w.State() == plan.Reproduced; {
	case p.Attempt != nil && p.Attempt.Rerun:
		step = "Wait for the test. The warning closes if it passes on changed code."
	case p.Attempt != nil:
		step = "Wait for the test, or push a fix."
	case p.TestIsBroken:
		return next("If the code is fixed, " + dismiss + " If that is in doubt, `/testplan prove " +
			markdown.Plain(w.ID) + "` has a new test written, which can show that the fault is still there.")
	case isReproduced && f.Fork:
		step = "Once a fix is pushed, someone with write access reads it and then comments `/testplan prove`, and " +
			"the warning closes if its test passes."
	case isReproduced && p.SetbackIsCurrent && !w.TestIsCurrent():
		step = "Once the test can be run, someone with write access comments `/testplan prove`, and the warning " +
			"closes if it passes."
	case isReproduced:
		step = "Push a fix. The test then runs again, and the warning closes if it passes."
	default:
		step = "Push a fix, and testplan reads it. Someone with write access can comment `/testplan prove` to have " +
			"the warning tested."
	}
	return next(step + " If the warning is wrong or the risk is accepted, " + dismiss)
}

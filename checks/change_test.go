package checks

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

const (
	readme    = "# Courier\n\nA message survives the loss of one broker.\n"
	ackBefore = "package broker\n\nfunc flush(f File) {\n\tf.Sync()\n\treply()\n}\n"
	ackAfter  = "package broker\n\nfunc flush(f File) {\n\treply()\n}\n"
)

// openChange commits the files on top of a small project, and opens that commit as a change.
func openChange(t *testing.T, files gittest.Files) (*gittest.Repo, *change.Change) {
	t.Helper()
	repo := gittest.New(t)
	base := repo.Commit("Start", gittest.Files{"README.md": readme, "broker/ack.go": ackBefore})
	commits := git.Range{Base: base, Head: repo.Commit("Change", files)}
	c, err := change.Open(t.Context(), repo.Open(), commits, change.Options{VerdictOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return repo, c
}

func TestAnOpenedChangeIsCheckedWithoutStartingGit(t *testing.T) {
	repo, c := openChange(t, gittest.Files{"broker/ack.go": ackAfter})
	p, err := plan.Parse([]byte(plantest.Change))
	if err != nil {
		t.Fatal(err)
	}
	s := p.Scenario("S1")
	repo.Write(gittest.Files{s.TargetFiles[0]: p.Stamp(s, s.Skeletons[0].Code)})
	t.Setenv("PATH", "")

	says(t, runRequest(t, Request{Parsed: p, Change: c}), "")
	removed := []byte(plantest.Edit(t, plantest.Change, "the design notes", "`ack.go:4` “f.Sync()”"))
	says(t, runRequest(t, Request{Markdown: removed, Change: c}), "Write ack.go:4@base")
	edited := []byte(plantest.Edit(t, plantest.Change, "eight publishers", "nine publishers"))
	says(t, runRequest(t, Request{Markdown: edited, Change: c}), "")
	says(t, runRequest(t, Request{Markdown: edited, Change: c, WorkTree: repo.Dir}), "warning stale-test S1")
}

func TestAChangesPlanMayNotBeProjectWide(t *testing.T) {
	_, risky := openChange(t, gittest.Files{"broker/ack.go": ackAfter})
	_, harmless := openChange(t, gittest.Files{"README.md": readme + "\nMore.\n"})
	risky.RuleLevels = map[string]string{"citation": "off"}
	harmless.RuleLevels = risky.RuleLevels
	project := []byte(plantest.Project)
	switched := []byte(plantest.Project + "\n<!-- testplan format=1 drafter=rules fingerprint=f1 -->\n")
	const refusal = "error stale-plan A project-wide plan says nothing about this change"

	says(t, runRequest(t, Request{Markdown: project, Change: risky}), "")
	says(t, runRequest(t, Request{Markdown: project, Change: risky, ForChange: true}), refusal)
	says(t, runRequest(t, Request{Markdown: switched, Change: risky}), refusal)
	says(t, runRequest(t, Request{Markdown: switched, Change: harmless, ForChange: true}), "")
}

func TestAFileThatIsTooLargeHasAFindingWithTheLimit(t *testing.T) {
	says(t, []Finding{TooLarge("a.md")}, "error unreadable-plan This file is too large to read. Keep a plan within 8 MiB")
}

// Each line has something that Markdown, or the syntax of a citation, could take for its own.
const awkward = `if x := a[i] | b[j]; x <= 0 { return fmt.Errorf("no %q...", y) }
// It “never” loses a_write, **even** if @ops runs ` + "`kill -9`" + ` … or ` + "``" + `.
see https://example.com/a?b=1&amp;c=2 or [the guide](docs/guide.md:3) <br> <!-- old -->
Ünïcode İstanbul 世界 straße \n \\ $x$ ~~gone~~ __init__ &lt;T&gt; #12
`

func TestWhateverADrafterVerifiesPassesTheCitationRule(t *testing.T) {
	_, c := openChange(t, gittest.Files{"broker/ack.go": ackAfter, "docs/odd_name (1).txt": awkward})
	lines := strings.Split(strings.TrimSpace(awkward), "\n")
	p := plantest.Random(1, 1)
	p.StartHere, p.Claims[0].Sources = plan.StartHere{}, nil
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		line := []rune(lines[random.IntN(len(lines))])
		from := random.IntN(len(line))
		written := string(line[from : from+1+random.IntN(len(line)-from)])
		if random.IntN(3) == 0 {
			written = strings.ToUpper(written) + " astray"
		}
		if found, ok := quote.VerifyEither(c.Head, c.Base, quote.Parse("`odd_name (1).txt:9@base`", written)); ok {
			p.Claims[0].Sources = append(p.Claims[0].Sources, found)
		}
	}
	parsed, err := plan.Parse(plan.Render(p))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := len(parsed.Claims[0].Sources), len(p.Claims[0].Sources); got != want || got < 200 {
		t.Fatalf("%d citations were verified, and %d read back", want, got)
	}
	for _, f := range runRequest(t, Request{Parsed: parsed, Change: c}) {
		if f.Rule == citation.ID {
			t.Error(f.Message)
		}
	}
}

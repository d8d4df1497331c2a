package evidence

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// mostQuoted bounds the claims that are taken from a project by their wording alone.
const mostQuoted = 25

var declaredName = regexp.MustCompile(`(\w+)\s*(?:<[^(]*>|\[[^(]*\])?\(`)

// GatherProject reads what a whole repository promises, in its documents, its specifications and the
// comments of the given code. inBody tells a comment within a function, which promises its callers nothing.
func GatherProject(
	ctx context.Context, tree *source.Tree, code []string, claimsFile string, inBody func(plan.Citation) bool,
) *Evidence {
	documents := documentsOf(tree, claimsFile)
	prose := readProse(tree, documents)
	claims, problems := maintainersClaims(tree, tree, claimsFile)

	found := leadsAmong(append(specificationsOf(tree), prose...), OriginDocs)
	for _, file := range code {
		text, err := tree.Read(file)
		if err != nil {
			continue
		}
		lines := strings.Split(text, "\n")
		for _, l := range leadsAmong(commentsOf(file, text), OriginComment) {
			l.Symbol = functionBelow(lines, l.blockEnd)
			if !inBody(l.Source) {
				found = append(found, l)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y lead) int { return y.weight - x.weight })
	var leads []Claim
	seen, quoted := map[string]bool{}, 0
	for _, l := range found {
		if seen[l.Text] {
			continue
		}
		seen[l.Text], leads = true, append(leads, l.Claim)
		if l.standsAlone && quoted < mostQuoted && l.speaksToUsers(ctx, tree) {
			claims, quoted = append(claims, l.Claim), quoted+1
		}
	}
	system := describeSystem(documents, prose)
	if system.Summary.Quote == "" {
		system.Summary = openingOf(documents, prose)
	}
	return &Evidence{System: system, Claims: claims, Leads: leads, Problems: problems}
}

var (
	guaranteeWords = words.Phrases(`
		guarantee, guarantees, guaranteed, ensures, exactly once, at most once, at least once, atomically,
		is atomic, are atomic, is linearizable, are linearizable, is durable, are durable, is idempotent,
		are idempotent, will never, is never, are never, safe for concurrent, thread safe, survives, at most one,
		only after, invariant`)
	// A sentence with one of these leans on the one before it, or takes its promise back.
	leaningWords = words.Phrases(`however, otherwise, also, currently, normally, by convention, instead, no ordering,
		non thread, not thread, not safe, then, vulnerabilit*, report, we, our, above, below`)
)

// lead is a sentence that may state a promise.
type lead struct {
	Claim
	blockEnd int
	// weight is how much it sounds like one.
	weight int
	// standsAlone is set where it commits the system to something, and can be read without its neighbours.
	standsAlone bool
}

func leadsAmong(sentences []sentence, origin Origin) []lead {
	var found []lead
	for _, s := range sentences {
		raw := s.raw()
		if !isStatement(raw) {
			continue
		}
		wording := words.TextOf(raw)
		guarantees, firm := wording.Has(guaranteeWords), wording.Has(firmWords)
		if !guarantees && !firm && !wording.Has(softWords) || wording.Has(notPromiseWords) {
			continue
		}
		leans := wording.Has(leaningWords) || startsWithAny(raw, "Note", "NOTE") ||
			startsWithAny(raw, "This ", "It ", "That ", "These ", "They ", "So ", "But ", "And ", "If ", "(")
		l := lead{blockEnd: s.blockEnd, Claim: Claim{
			Text: s.text(), Categories: categoriesOf(wording), Source: s.citation(), Origin: origin,
		}}
		l.standsAlone = !leans && len(l.Categories) > 0 && isPromise(l.Text)
		signs := []bool{guarantees, guarantees || firm, len(l.Categories) > 0, !leans, origin == OriginDocs}
		for _, sign := range signs {
			if sign {
				l.weight++
			}
		}
		found = append(found, l)
	}
	return found
}

// specificationComments holds how comments are written in the files that specify a protocol.
var specificationComments = map[string]language.Comments{
	".proto":  {Line: "//", Open: "/*", Close: "*/"},
	".thrift": {Line: "//", Open: "/*", Close: "*/"},
	".tla":    {Line: `\*`, Open: "(*", Close: "*)"},
}

func specificationsOf(tree *source.Tree) []sentence {
	files := slices.DeleteFunc(slices.Clone(tree.Paths()), func(file string) bool {
		return specificationComments[path.Ext(file)].Line == "" || source.RoleOf(file) == source.RoleVendored
	})
	var all []sentence
	eachFile(tree, files, func(file, text string) {
		all = append(all, commentsIn(file, text, specificationComments[path.Ext(file)])...)
	})
	return all
}

var isA = words.Phrases(`is a, is an`)

// openingOf takes a README's first definition where it runs on into a list, as far as its last comma.
func openingOf(documents []string, prose []sentence) plan.Citation {
	const opening = 12
	for _, s := range take.First(prose, opening) {
		text := s.text()
		comma := strings.LastIndex(text, ",")
		leadsIntoList := comma > 0 && strings.HasSuffix(text, ":")
		if s.path == documents[0] && leadsIntoList && words.TextOf(text[:comma]).Has(isA) {
			return plan.Citation{Path: s.path, Line: s.pieces[0].number, Quote: text[:comma]}
		}
	}
	return plan.Citation{}
}

// functionBelow names the function that is declared right after a comment's last line, if one is.
func functionBelow(lines []string, blockEnd int) string {
	for _, l := range lines[min(blockEnd, len(lines)):] {
		l = strings.TrimSpace(l)
		if strings.HasPrefix(l, "#[") || strings.HasPrefix(l, "@") {
			continue
		}
		for _, match := range declaredName.FindAllStringSubmatch(l, -1) {
			if !slices.Contains([]string{"func", "pub"}, match[1]) {
				return match[1]
			}
		}
		break
	}
	return ""
}

// withReviewed puts a reviewed plan's claims first, and drops the sentences that they cite, since
// the maintainers may have reworded them.
func withReviewed(found []candidate, reviewed []Claim) []candidate {
	var all []candidate
	for _, claim := range reviewed {
		all = append(all, candidate{Claim: claim, firm: true})
		found = slices.DeleteFunc(found, func(c candidate) bool {
			return c.Source.Path == claim.Source.Path && c.Source.Line == claim.Source.Line
		})
	}
	return append(all, found...)
}

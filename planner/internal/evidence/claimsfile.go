package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
)

// maintainersClaims reads the claims file at both commits. A change can add a claim; one that
// it removes or rewords still counts, and is cited at the base.
func maintainersClaims(head, base *source.Tree, file string) (claims []Claim, problems []string) {
	read := func(tree *source.Tree) []Claim {
		text, err := tree.Read(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Sprintf("The claims file could not be read: %v.", err))
		}
		return parseClaims(file, text)
	}
	added := read(head)
	for _, claim := range read(base) {
		i := slices.IndexFunc(added, func(c Claim) bool { return words.TextOf(c.Text) == words.TextOf(claim.Text) })
		if i >= 0 {
			// The categories stay the base's, since they decide how strictly the claim is tested.
			claim.Source = added[i].Source
			added = slices.Delete(added, i, i+1)
		} else {
			claim.Source.AtBase = true
			const note = "This change removes the claim at `%s`. It counts until the change is merged."
			problems = append(problems, fmt.Sprintf(note, claim.Source.Location()))
		}
		claims = append(claims, claim)
	}
	return append(claims, added...), problems
}

var categoryLabel = regexp.MustCompile(`^(?:\*\*)?[\[(]?([A-Za-z, /]+?)(?:[\])]:?|:)(?:\*\*)?\s+`)

// parseClaims takes each list item as a claim, or each paragraph where the file has no list.
// Its categories come from a label such as "[durability]", its heading, or else its words.
func parseClaims(file, text string) []Claim {
	var listed, unlisted []Claim
	var section []string
	lines := visibleLines(text)
	for i := 0; i < len(lines); i++ {
		first := strings.TrimSpace(lines[i])
		if strings.HasPrefix(first, "#") {
			section, _ = namedCategories(first)
		}
		if endsItem(first) && !listMarker.MatchString(first) {
			continue
		}
		body := listMarker.ReplaceAllString(first, "")
		categories := section
		if label := categoryLabel.FindStringSubmatch(body); label != nil {
			if named, only := namedCategories(label[1]); only {
				categories, body = named, body[len(label[0]):]
			}
		}
		item := sentence{path: file, pieces: []line{{i + 1, body}}}
		for ; i+1 < len(lines) && !endsItem(strings.TrimSpace(lines[i+1])); i++ {
			item.pieces = append(item.pieces, line{i + 2, strings.TrimSpace(lines[i+1])})
		}
		if listMarker.MatchString(first) {
			listed = append(listed, keptClaim(item, categories))
		} else {
			unlisted = append(unlisted, keptClaim(item, categories))
		}
	}
	if len(listed) == 0 {
		return unlisted
	}
	return listed
}

func endsItem(text string) bool {
	return !strings.ContainsFunc(text, isLetterOrDigit) || text[0] == '#' || listMarker.MatchString(text)
}

func keptClaim(item sentence, categories []string) Claim {
	if len(categories) == 0 {
		categories = categoriesOf(words.TextOf(item.raw()))
	}
	if len(categories) == 0 {
		categories = []string{catalog.Safety}
	}
	return Claim{Text: item.text(), Categories: categories, Source: item.citation(), Origin: OriginMaintainers}
}

// namedCategories returns the categories that text names, and whether it says nothing else.
func namedCategories(text string) (named []string, only bool) {
	parts := words.Split(text)
	for _, word := range parts {
		if slices.Contains(catalog.ClaimCategories(), word) {
			named = append(named, word)
		}
	}
	return named, len(named) > 0 && len(named) == len(parts)
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
)

// maintainersClaims reads the claims file at both commits. A change can add a claim; one that
// it removes or rewords still counts, and is cited at the base.
func maintainersClaims(head, base *source.Tree, file string) (claims []Claim, problems []string) {
	read := func(tree *source.Tree) []Claim {
		text, err := tree.Read(file)
		var found []Claim
		if err == nil {
			found, err = parseClaims(file, text)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			problems = append(problems, fmt.Sprintf("The claims file could not be read: %v.", err))
		case len(found) == 0 && strings.TrimSpace(text) != "" && tree == head:
			problems = append(problems, "The claims file holds no claim. Write each as a list item or a table row.")
		}
		return found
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
	return append(claims, added...), slices.Compact(problems)
}

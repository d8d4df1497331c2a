package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/source"
)

var declaredName = regexp.MustCompile(`(\w+)\s*(?:<[^(]*>|\[[^(]*\])?\(`)

// GatherProject reads what a whole repository promises, in its documents and in the comments of
// the given code. The maintainers' claims come first, then firm promises, those of documents first.
func GatherProject(tree *source.Tree, code []string, claimsFile string) *Evidence {
	documents := documentsOf(tree, claimsFile)
	prose := readProse(tree, documents)
	claims, problems := maintainersClaims(tree, tree, claimsFile)

	found := promises(prose, OriginDocs)
	for _, file := range code {
		text, err := tree.Read(file)
		if err != nil {
			continue
		}
		lines := strings.Split(text, "\n")
		for _, c := range promises(commentsOf(file, text), OriginComment) {
			c.Symbol = functionBelow(lines, c.blockEnd)
			found = append(found, c)
		}
	}
	seen := map[string]bool{}
	for _, c := range found {
		if c.firm && !seen[c.Text] {
			seen[c.Text] = true
			claims = append(claims, c.Claim)
		}
	}
	return &Evidence{System: describeSystem(documents, prose), Claims: claims, Problems: problems}
}

// functionBelow names the function that is declared right after a comment's last line, if one is.
func functionBelow(lines []string, blockEnd int) string {
	for _, l := range lines[min(blockEnd, len(lines)):] {
		if l = strings.TrimSpace(l); strings.HasPrefix(l, "#[") || strings.HasPrefix(l, "@") {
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

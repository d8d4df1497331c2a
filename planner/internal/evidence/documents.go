package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// What is read of the documents, most useful first.
const (
	maxDocuments     = 150
	maxDocumentBytes = 1 << 20
)

var (
	designWords = words.Phrases(`
		design*, architecture, guarantee*, consisten*, protocol*, internals, overview, concept*, runbook*,
		replicat*, durab*, recovery, semantics, invariant*, operations`)
	// These tell of the past, of the project or of other software, and promise nothing.
	offTopicWords = words.Phrases(`changelog*, change log, changes, history, release*, news, licen*, notice*, contrib*,
		conduct, governance, maintainers, adopters, authors, owners, roadmap, template*, blog*,
		security, copying, todo, requirements, cmake*, vendor, deps, third party, node modules,
		testdata, example*, benchmark*, test, tests, versioned*, postmortem*, github, hack,
		tools, scripts`)
)

// documentsOf lists the documents that describe the system, most useful first.
func documentsOf(tree *source.Tree, claimsFile string) []string {
	ranks := map[string]int{}
	var documents []string
	for _, file := range tree.Paths() {
		if rank := documentRank(file); rank > 0 && file != claimsFile {
			ranks[file] = rank
			documents = append(documents, file)
		}
	}
	slices.SortStableFunc(documents, func(a, b string) int {
		return cmp.Or(ranks[b]-ranks[a], strings.Count(a, "/")-strings.Count(b, "/"))
	})
	return take.First(documents, maxDocuments)
}

// The ranks of documents, least useful first. A file of rank 0 is not read.
const (
	rankOther = iota + 1
	rankFolderReadme
	rankDesign
	rankReadme
)

func documentRank(file string) int {
	name := strings.ToUpper(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	isProse := slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
	if !isProse && name != "README" && (path.Ext(file) != ".txt" || source.RoleOf(file) != source.RoleDocs) {
		return 0
	}
	switch wording := words.TextOf(file); {
	case strings.HasPrefix(file, plan.Dir+"/") || wording.Has(offTopicWords):
		return 0
	case name == "README" && path.Dir(file) == ".":
		return rankReadme
	case name == "AGENTS" || name == "CLAUDE" || wording.Has(designWords):
		return rankDesign
	case name == "README":
		return rankFolderReadme
	}
	return rankOther
}

func readProse(tree *source.Tree, documents []string) []sentence {
	var all []sentence
	room := maxDocumentBytes
	for _, file := range documents {
		text, err := tree.Read(file)
		if err != nil || len(text) > room || quote.IsPlan(file, text) {
			continue
		}
		room -= len(text)
		all = append(all, proseOf(file, text)...)
	}
	return all
}

// proseOf leaves out headings, tables, code, comments and directives.
func proseOf(file, text string) []sentence {
	prose := paragraphs{path: file}
	for i, l := range visibleLines(text) {
		l = strings.TrimLeft(l, "> \t")
		switch {
		case l != "" && strings.Trim(l, "=-~^ \r") == "":
			prose.open = nil // the lines above were a heading
		case l != "" && strings.ContainsRune("#|<$:!", rune(l[0])),
			strings.HasPrefix(l, ".. "), strings.HasPrefix(l, "[!"):
			prose.end()
		default:
			prose.add(i+1, l)
		}
	}
	prose.end()
	return prose.sentences
}

// visibleLines splits a document, with the lines of code fences and HTML comments left blank.
func visibleLines(text string) []string {
	lines := strings.Split(text, "\n")
	closer := ""
	for i, l := range lines {
		trimmed := strings.TrimSpace(l)
		switch {
		case closer != "":
			if strings.Contains(trimmed, closer) {
				closer = ""
			}
		case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~") && strings.Count(trimmed, "~") == 3:
			closer = trimmed[:3]
		case strings.HasPrefix(trimmed, "<!--"):
			if !strings.Contains(trimmed, "-->") {
				closer = "-->"
			}
		default:
			continue
		}
		lines[i] = ""
	}
	return lines
}

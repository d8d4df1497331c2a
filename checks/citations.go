package checks

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"unicode"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/ruleid"
	"github.com/testplan/testplan/plan"
)

var citation = Rule{
	ID: ruleid.Citation, Severity: Error,
	Summary: "A cited file does not exist, or nowhere holds the quoted words.",
	Doc: "The rule needs the repository. It reads each claim's sources and every `path:line` outside code " +
		"blocks. A quotation that has moved within its file is no finding, and neither is one that differs in " +
		"spacing, case, punctuation or comment marks. An ellipsis stands for words left out. Code that the " +
		"change deletes is cited as `path:line@base`. A merged plan is judged as of its own change.",
	Fix:   "Correct the path, quote the file as it now reads, or add `@base`.",
	check: checkCitations,
}

func checkCitations(p *pass) {
	if p.change.Pair == nil {
		return
	}
	c := citationCheck{pass: p, head: quote.NewChecker(p.change.Head), judged: map[plan.Citation]bool{}}
	if p.change.Base != nil {
		c.base = sync.OnceValue(func() *quote.Checker { return quote.NewChecker(p.change.Base) })
	}
	for _, cited := range p.citations() {
		c.judge(cited)
	}
}

// citations lists the claims' sources, and every path:line outside code blocks.
func (p *pass) citations() []plan.Cited {
	var all []plan.Cited
	for _, c := range p.Claims {
		for _, source := range c.Sources {
			all = append(all, plan.Cited{Citation: source, PlanLine: c.LineOf(plan.LabelSource)})
		}
	}
	for _, section := range p.sections {
		for _, passage := range section.Passages {
			if !passage.Code {
				all = append(all, passage.Citations()...)
			}
		}
	}
	return all
}

// citationCheck is the citation rule at work on one plan.
type citationCheck struct {
	*pass
	head *quote.Checker
	// base is nil where the change has none. Most plans never need it.
	base func() *quote.Checker
	// judged makes one finding of a missing file or a lost quotation, however often it is cited.
	judged map[plan.Citation]bool
}

func (c citationCheck) judge(cited plan.Cited) {
	file := strings.TrimPrefix(path.Clean(cited.Path), "/")
	if !c.couldBeFile(file, cited.Line > 0) {
		return
	}
	if c.change.HeldThen != nil {
		c.judgeMerged(cited, file)
		return
	}
	if cited.AtBase && c.base == nil {
		return
	}
	tree, commit := c.head, c.change.Range.Head
	if cited.AtBase {
		tree, commit = c.base(), c.change.Range.Base
	}
	key := plan.Citation{Path: file, AtBase: cited.AtBase}
	exists := tree.HasFile(file) || tree.HasFolder(file)
	if exists {
		key.Quote = cited.Quote
	}
	if c.judged[key] {
		return
	}
	c.judged[key] = true
	switch {
	case c.holds(tree, file, cited.Quote):
	case !cited.AtBase && c.base != nil && c.holds(c.base(), file, cited.Quote):
		c.report(cited.PlanLine, "",
			"%[1]s cites what this change removes. Write %[1]s@base, or cite the code as it now is.", cited.Location())
	case exists:
		c.report(cited.PlanLine, "",
			"%s nowhere holds %s. Quote the file as it now reads, or cite the file that has those words.",
			file, quoted(cited.Quote))
	default:
		// Without a line, the name may be that of a document elsewhere.
		sure := cited.Line > 0 || cited.Quote != "" || tree.HasExtension(path.Ext(file))
		c.reportIf(sure, cited.PlanLine, "",
			"%s does not exist at commit %.10s. Correct the path, or remove the citation.", file, commit)
	}
}

// judgeMerged accepts what the head still holds, and for the rest asks how the file was when the plan was written.
func (c citationCheck) judgeMerged(cited plan.Cited, file string) {
	key := plan.Citation{Path: file, Quote: cited.Quote}
	if c.judged[key] || c.holds(c.head, file, cited.Quote) {
		return
	}
	c.judged[key] = true
	if !fs.ValidPath(file) {
		c.report(cited.PlanLine, "", "%s lies outside the repository. Correct the path, or remove the citation.", file)
		return
	}
	held, err := c.change.HeldThen(file, cited.Quote)
	switch {
	case held:
	case errors.Is(err, change.ErrShallow):
		c.warn(cited.PlanLine, "", "%s is not true of this commit, and the clone is too shallow to show whether it "+
			"was when the plan was written. Run `git fetch --unshallow`.", cited.Location())
	case err != nil:
		c.err = cmp.Or(c.err, err)
	case cited.Quote != "":
		c.report(cited.PlanLine, "", "%s nowhere holds %s, and did not when the plan was written. "+
			"Correct the quotation or the path.", file, quoted(cited.Quote))
	default:
		c.reportIf(cited.Line > 0 || c.head.HasExtension(path.Ext(file)), cited.PlanLine, "",
			"%s does not exist, and did not when the plan was written. Correct the path, or remove the citation.", file)
	}
}

func (c citationCheck) holds(tree *quote.Checker, file, quotation string) bool {
	held, err := tree.Holds(file, quotation)
	c.err = cmp.Or(c.err, err)
	return held
}

// otherExtensions are those of common files that are in none of the known languages.
var otherExtensions = words.Of(".kt .scala .proto .sql .md .rst .txt .yml .yaml .toml .json .sh")

// couldBeFile tells a path from a host with its port, a qualified name or a page of the catalog.
func (c citationCheck) couldBeFile(file string, hasLine bool) bool {
	extension, dir := path.Ext(file), path.Dir(file)
	_, isPage := catalog.Reference(file)
	switch {
	case isPage || strings.ContainsAny(file, "*{<…"):
		return false
	case extension == ".js" && !hasLine && dir == "." && unicode.IsUpper(rune(file[0])):
		return false // a product, such as Node.js
	case extension == "":
		return hasLine && (dir != "." && c.head.HasFolder(dir) || c.head.HasFile(file))
	}
	return language.Of(file) != "" || otherExtensions.Holds(extension) || c.head.HasExtension(extension)
}

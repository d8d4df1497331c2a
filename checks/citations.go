package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/git"
	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/plan"
)

var citation = Rule{
	ID: "citation", Severity: Error,
	Summary: "A cited file does not exist, or nowhere holds the quoted words.",
	Doc: "The rule needs the repository. It reads each claim's sources and every `path:line` outside code blocks. A quotation " +
		"that has moved within its file is no finding, and neither is one that differs in spacing, case, punctuation or comment " +
		"marks. An ellipsis stands for words left out. Code that the change deletes is cited as `path:line@base`.",
	Fix:   "Correct the path, quote the file as it now reads, or add `@base`.",
	check: checkCitations,
}

func checkCitations(p *pass) {
	if p.repo == nil {
		return
	}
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
	// One missing file or lost quotation is one finding, however often it is cited.
	judged := map[plan.Citation]bool{}
	for _, cited := range all {
		file := strings.TrimPrefix(path.Clean(cited.Path), "/")
		commit := p.repo.head
		if cited.AtBase {
			commit = p.repo.base
		}
		if commit == "" || !p.repo.couldBeFile(file, cited.Line > 0) {
			continue
		}
		key := plan.Citation{Path: file, AtBase: cited.AtBase}
		exists := len(p.repo.tree(commit).find(file)) > 0 || p.repo.tree(commit).folders[file]
		if exists {
			key.Quote = cited.Quote
		}
		if judged[key] || exists && p.repo.holds(commit, file, cited.Quote) {
			continue
		}
		judged[key] = true
		switch {
		case !cited.AtBase && p.repo.base != "" && p.repo.holds(p.repo.base, file, cited.Quote):
			p.report(cited.PlanLine, "", "%s cites what this change removes. Write %s@base, or cite the code as it now is.", cited.Location(), cited.Location())
		case exists:
			p.report(cited.PlanLine, "", "%s nowhere holds %s. Quote the file as it now reads, or cite the file that has those words.", file, quote(cited.Quote))
		default:
			// Without a line, the name may be that of a document elsewhere.
			p.reportIf(cited.Line > 0 || cited.Quote != "" || p.repo.tree(commit).extensions[path.Ext(file)], cited.PlanLine, "",
				"%s does not exist at commit %.10s. Correct the path, or remove the citation.", file, commit)
		}
	}
}

var commonExtensions = strings.Fields(".go .rs .py .java .kt .scala .ts .js .c .h .cc .cpp .hpp .proto .sql .md .rst .txt .yml .yaml .toml .json .sh")

// couldBeFile tells a path from a host with its port, a qualified name or a page of the catalog.
func (r *repository) couldBeFile(file string, hasLine bool) bool {
	extension := path.Ext(file)
	if _, isPage := catalog.Reference(file); isPage || strings.ContainsAny(file, "*{<…") {
		return false
	}
	if extension == ".js" && !hasLine && unicode.IsUpper(rune(file[0])) && !strings.Contains(file, "/") {
		return false // a product, such as Node.js
	}
	if extension == "" {
		return hasLine && (r.tree(r.head).folders[path.Dir(file)] && path.Dir(file) != "." || len(r.tree(r.head).find(file)) > 0)
	}
	return slices.Contains(commonExtensions, extension) || r.tree(r.head).extensions[extension]
}

// elision is what a writer puts in a quotation that the file does not have.
var elision = regexp.MustCompile(`…|\.\.\.|\[[^\[\]]*\]`)

// holds reports whether the commit has the file, and the file the quotation.
func (r *repository) holds(commit, file, quotation string) bool {
	return slices.ContainsFunc(r.tree(commit).find(file), func(entry git.Entry) bool {
		if quotation == "" || !entry.Mode.Regular() {
			return true
		}
		text, known := r.letters[entry.ID]
		if !known {
			content := r.read(entry.ID)
			if content == nil {
				return true // too large to search
			}
			text = letters(string(content))
			r.letters[entry.ID] = text
		}
		for _, piece := range elision.Split(quotation, -1) {
			found := false
			if _, text, found = strings.Cut(text, letters(piece)); !found {
				return false
			}
		}
		return true
	})
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

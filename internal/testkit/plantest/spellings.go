package plantest

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
)

// Spelling writes a plan in another way that means the same.
type Spelling struct {
	Name  string
	Apply func(plan string) string
}

const (
	boldField = `(?m)^- \*\*([^*\n]+):\*\*`
	section   = `(?m)^(#{2,3}) §?(\d[b-d]?)\.? `
)

// Spellings returns the ways in which people, editors and formatters write the same plan.
// Under -short it returns a sample of them.
func Spellings() []Spelling {
	all := allSpellings()
	if !testing.Short() {
		return all
	}
	var sample []Spelling
	for i := len(all) - 1; i >= 0; i -= 9 {
		sample = append(sample, all[i])
	}
	return sample
}

func allSpellings() []Spelling {
	return []Spelling{
		{"colon after the bold", rewrite(`\*\*([^*\n]+):\*\*`, "**$1**:")},
		{"plain labels", rewrite(boldField, "- $1:")},
		{"italic labels", rewrite(boldField, "- *$1:*")},
		{"underscored labels", rewrite(`\*\*([^*\n]+)\*\*`, "__${1}__")},
		{"dash after the label", rewrite(boldField+` `, "- **$1** — ")},
		{"lower-case labels", mapMatches(boldField, strings.ToLower)},
		{"upper-case labels", mapMatches(boldField, strings.ToUpper)},
		{"star bullets", rewrite(`(?m)^( *)- `, "$1* ")},
		{"plus bullets", rewrite(`(?m)^( *)- `, "$1+ ")},
		{"round bullets", rewrite(`(?m)^( *)- `, "$1• ")},
		{"wide bullets", rewrite(`(?m)^- `, "-   ")},
		{"numbered fields", rewrite(boldField, "1. **$1:**")},
		{"fields as lines", rewrite(boldField, "**$1:**")},
		{"fields as paragraphs", rewrite(boldField, "\n**$1:**")},
		{"fields as tables", mapMatches(`(?m)(?:^- \*\*[^*\n]+:\*\*.*\n(?:  .*\n)*)+`, fieldTable)},
		{"fields as subheadings", rewrite(`(?m)^- \*\*(Workload|Faults|Oracle|Technique):\*\* ?(.*)`,
			"\n##### $1\n\n$2\n")},
		{"values on the next line", rewrite(boldField+` (.)`, "- **$1:**\n  $2")},
		{"nested values", rewrite(boldField+` (.)`, "- **$1:**\n  - $2")},
		{"wrapped at 50", mapMatches(`(?m)^(?:- |H\d|[A-Za-z]|\*\*).{50,}$`, wrapAt(50))},
		{"wrapped at 80", mapMatches(`(?m)^(?:- |H\d|[A-Za-z]|\*\*).{80,}$`, wrapAt(80))},
		{"deeper headings", rewrite(`(?m)^#`, "##")},
		{"shallower headings", rewrite(`(?m)^##`, "#")},
		{"one heading level", rewrite(`(?m)^###+`, "##")},
		{"closed headings", rewrite(`(?m)^(#+) (.*)$`, "$1 $2 $1")},
		{"underlined headings", rewrite(`(?m)^## §?(?:\d[b-d]?\.? )?(.*)$`, "$1\n-----")},
		{"bold lines for sections", rewrite(`(?m)^#{2,3} (§?\d[b-d]?\.? .*|(?:Scenario )?S\d.*)$`, "**$1**")},
		{"bold headings", rewrite(`(?m)^(#+) (.*)$`, "$1 **$2**")},
		{"upper-case headings", mapMatches(`(?m)^#+ .*$`, strings.ToUpper)},
		{"lower-case headings", mapMatches(`(?m)^#+ .*$`, strings.ToLower)},
		{"no section numbers", rewrite(section, "$1 ")},
		{"section signs", rewrite(section, "$1 §$2 — ")},
		{"sections counted from 1", renumber},
		{"short scenario headings", rewrite(`(?m)^(#+) (?:Scenario|Arm) (S[\w/]+):?`, "$1 $2 —")},
		{"ids joined by and", rewrite(`\b([CHS]\d+), ([CHS]\d+)([^,\w/-]|$)`, "$1 and $2$3")},
		{"ids as ranges", mapMatches(`\b[CH]\d+(?:, [CH]\d+)+\b`, asRange)},
		{"hyphens in ids", rewrite(`\b([CHMS])(\d+)\b`, "$1-$2")},
		{"ranges with a dash", rewrite(`\b([CHS]\d+)(?:-| to )([CHS]\d+)`, "$1–$2")},
		{"ids as code", mapMatches(`(?m)^- \*\*(?:Falsifies|Closes|Could).*`, rewrite(`\b[CH]\d+\b`, "`$0`"))},
		{"bold ids in tables", rewrite(`(?m)^\| ([CMH]\d+) \|`, "| **$1** |")},
		{"tables without outer pipes", rewrite(`(?m)^\| ?(.*\S) ?\|$`, "$1")},
		{"tilde fences", func(s string) string { return strings.ReplaceAll(s, "```", "~~~") }},
		{"headings inside a fence", rewrite(`(?m)^## .*(?:SUT|System) model\n`,
			"$0\n````md\n## 7. Scenarios\n\n### Scenario S77: x\n```\n````\n")},
		{"rules between sections", rewrite(`(?m)^##`, "\n---\n\n##")},
		{"a table of contents", withContents},
		{"a section of the team's own",
			rewrite(`(?m)^## §?6b`, "## Rollout notes\n\n- **Oracle:** the on-call engineer\n\n$0")},
		{"front matter", func(s string) string {
			if strings.HasPrefix(s, "---") {
				return s
			}
			return "---\n# 7. Scenarios\ntitle: A plan\nstatus: final\n---\n" + s
		}},
		{"trailing spaces", rewrite(`\n`, "  \n")},
		{"tabs", rewrite(`(?m)^  +|(^-) `, "$1\t")},
		{"no-break spaces", rewrite(`(:\*\*|§|Scenario) `, "$1\u00A0")},
		{"no last newline", func(s string) string { return strings.TrimRight(s, "\n") }},
		{"CRLF", func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }},
		{"CR", func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }},
		{"BOM", func(s string) string { return "\uFEFF" + s }},
		{"UTF-16", asUTF16},
	}
}

var fenced = regexp.MustCompile("(?ms)^ *```.*?^ *```$")

// outsideFences leaves code blocks as they are.
func outsideFences(change func(string) string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		done := 0
		for _, at := range fenced.FindAllStringIndex(text, -1) {
			out.WriteString(change(text[done:at[0]]) + text[at[0]:at[1]])
			done = at[1]
		}
		return out.String() + change(text[done:])
	}
}

func rewrite(pattern, replacement string) func(string) string {
	re := regexp.MustCompile(pattern)
	return outsideFences(func(text string) string { return re.ReplaceAllString(text, replacement) })
}

func mapMatches(pattern string, change func(string) string) func(string) string {
	re := regexp.MustCompile(pattern)
	return outsideFences(func(text string) string { return re.ReplaceAllStringFunc(text, change) })
}

func fieldTable(fields string) string {
	fields = strings.ReplaceAll(strings.ReplaceAll(fields, "\n  ", "<br>"), "|", `\|`)
	return "\n| Field | Value |\n|---|---|\n" + rewrite(boldField+`(.*)`, "| **$1** |$2 |")(fields) + "\n"
}

// opensBlock is a word that no formatter puts at the start of a wrapped line.
var opensBlock = regexp.MustCompile(`^(?:[-+*#>|]+|\d+[.)])$`)

func wrapAt(width int) func(string) string {
	return func(line string) string {
		var out strings.Builder
		column := 0
		for i, word := range strings.Fields(line) {
			switch {
			case i == 0:
			case column+len(word) < width || opensBlock.MatchString(word):
				out.WriteString(" ")
			default:
				out.WriteString("\n")
				column = 0
				if line[0] == '-' {
					out.WriteString("  ")
				}
			}
			out.WriteString(word)
			column += len(word) + 1
		}
		return out.String()
	}
}

func renumber(text string) string {
	n := 0
	return mapMatches(section, func(heading string) string {
		n++
		return strings.Fields(heading)[0] + " " + strconv.Itoa(n) + ". "
	})(text)
}

func asRange(list string) string {
	ids := strings.Split(list, ", ")
	first, _ := strconv.Atoi(ids[0][1:])
	for i, id := range ids {
		if id != ids[0][:1]+strconv.Itoa(first+i) {
			return list
		}
	}
	return ids[0] + "–" + ids[len(ids)-1]
}

func withContents(text string) string {
	contents := "\n## Contents\n\n"
	for _, heading := range regexp.MustCompile(`(?m)^## .*`).FindAllString(text, -1) {
		contents += "- [" + heading[3:] + "](#x)\n"
	}
	return strings.Replace(text, "\n## ", contents+"\n## ", 1)
}

func asUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		out = binary.LittleEndian.AppendUint16(out, unit)
	}
	return string(out)
}

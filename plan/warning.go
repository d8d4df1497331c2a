package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// Warning is a serious failure that a plan predicts. A plan spells it so:
//
//	> [!WARNING]
//	> **W1** A crash loses acknowledged writes. Follow `wal.go:12` → `db.go:40`. Shown by S1.
type Warning struct {
	Place
	// ID is like "W1". A later draft keeps it. A warning with none gets the lowest that is free.
	ID   string
	Text string
	// Scenarios would show the failure.
	Scenarios []string
	// At cites the code that leads to the failure, the line at fault first. Quotations are not written.
	At []Citation
	// State is what has become of it. Note says more, such as the reason for a dismissal or what fixed it.
	State WarningState
	Note  string
}

const (
	warningMark  = "[!WARNING]"
	fixedMark    = "[!NOTE]"
	beforeTheFix = "Before the fix: "
	follow       = " Follow "
	shownBy      = " Shown by "
	// firstWarning is the id of a plan's only warning, whether or not it is written.
	firstWarning = "W1"
)

func warningID(number int) string { return "W" + strconv.Itoa(number) }

// warningNumber is 0 for what is no warning's id.
func warningNumber(id string) int {
	digits, found := strings.CutPrefix(id, "W")
	number, err := strconv.Atoi(digits)
	if !found || err != nil {
		return 0
	}
	return number
}

// numberWarnings gives the lowest free id to each warning that has none, or that repeats another's.
func numberWarnings(warnings []Warning) {
	taken := map[int]bool{}
	var unnumbered []*Warning
	for i := range warnings {
		number := warningNumber(warnings[i].ID)
		if number <= 0 || taken[number] {
			unnumbered = append(unnumbered, &warnings[i])
		}
		taken[number] = true
	}
	free := 1
	for _, w := range unnumbered {
		for taken[free] {
			free++
		}
		w.ID, taken[free] = warningID(free), true
	}
}

// withChain is the warning's text, followed by its citations unless the text has just those.
func (w Warning) withChain() string {
	if len(w.At) == 0 || chain(w.At) == chain(citationsIn(w.Text, false)) {
		return w.Text
	}
	return w.Text + chain(w.At)
}

func chain(citations []Citation) string {
	places := mapped(citations, func(c Citation) string { return markdown.Code(c.Location()) })
	return follow + strings.Join(places, " → ") + "."
}

func (w *writer) warnings(all []Warning) {
	for _, warning := range all {
		warning.Text = withoutState(markdown.Inline(warning.Text))
		text := warning.withChain()
		if len(warning.Scenarios) > 0 {
			text += shownBy + markdown.Inline(commas(warning.Scenarios)) + "."
		}
		mark, opening := warning.opening()
		w.add("> "+mark, "> "+opening+text+warning.stateText())
	}
}

// opening returns the mark of a warning's box, and what stands before its text. A fixed warning keeps its words,
// so they are set in the past. Only its id tells it from any other note.
func (w Warning) opening() (mark, opening string) {
	switch {
	case w.ID == "":
		return warningMark, ""
	case w.State == Fixed:
		return fixedMark, "**" + w.ID + "** " + beforeTheFix
	}
	return warningMark, "**" + w.ID + "** "
}

// reopened gives a warning's lines the opening that suits its state. One that stands in no box is left alone.
func (w Warning) reopened(lines string) string {
	box := boxOpening.FindStringSubmatch(lines)
	if box == nil || w.State != Fixed && !strings.EqualFold(box[2], fixedMark) {
		return lines
	}
	text := lines[len(box[0]):]
	text = strings.TrimPrefix(text, warningName.FindString(text))
	mark, opening := w.opening()
	return box[1] + mark + box[3] + opening + strings.TrimPrefix(text, beforeTheFix)
}

var (
	warningLead = regexp.MustCompile(`^(?i)(?:\\?\[!(?:warning|caution)\]|[^\pL]*warning\b[*_]*[:.][*_]*)\s*`)
	fixedLead   = regexp.MustCompile(`^(?i)\\?\[!note\]\s*`)
	// boxOpening captures what stands before a box's mark, the mark, and what parts it from the text.
	boxOpening = regexp.MustCompile(`^(?i)([\s>]*)\\?(\[!(?:warning|caution|note)\])([\s>]*)`)
	// warningName wants bold marks or a colon, since a sentence may start with a writer called W1.
	warningName = regexp.MustCompile(
		`^(?:\*\*(?i:warning )?W([1-9]\d{0,5})[:.]?\*\*[:.]?|(?i:warning )?W([1-9]\d{0,5}):)\s+`)
	warningTail = regexp.MustCompile(shownBy + `(S\d[^.]*)\.$`)
)

// cutWarningLead splits a warning into the id that is written, if any, and what it says.
// The latter is empty for other text.
func cutWarningLead(text string) (id, rest string) {
	lead, note := warningLead.FindString(head(text)), fixedLead.FindString(head(text))
	rest = text[len(lead)+len(note):]
	if name := warningName.FindStringSubmatch(head(rest)); name != nil {
		rest = rest[len(name[0]):]
		if note != "" {
			rest = strings.TrimPrefix(rest, beforeTheFix)
		}
		return "W" + cmp.Or(name[1], name[2]), rest
	}
	if lead == "" {
		return "", ""
	}
	return "", rest
}

// readWarning also returns the text without the scenarios that end it.
func readWarning(text string) (w Warning, withChain string) {
	text, w.State, w.Note = cutState(text)
	w.Scenarios = planid.List(text, "S")
	if tail := warningTail.FindStringSubmatch(text); tail != nil {
		text, w.Scenarios = strings.TrimSuffix(text, tail[0]), planid.List(tail[1], "S")
	}
	w.Text, w.At = text, citationsIn(text, false)
	if at := strings.LastIndex(text, follow); at > 0 {
		cited := citationsIn(text[at:], true)
		if chain(cited) == text[at:] {
			w.Text, w.At = text[:at], cited
		}
	}
	return w, text
}

// splitAtWarnings ends an entry where a warning starts. A quoted one counts as nested in the text above it.
func (f *file) splitAtWarnings(entries []part) []part {
	var split []part
	for _, entry := range entries {
		for i := entry.first + 1; i < entry.end; i++ {
			if text := head(f.nodes[i].Text); warningLead.MatchString(text) || fixedLead.MatchString(text) {
				split, entry.first = append(split, part{first: entry.first, end: i}), i
			}
		}
		split = append(split, entry)
	}
	return split
}

// readWarnings takes in the entries of Start here that are warnings, and returns the others.
func (p *Plan) readWarnings(entries []part) (others []part) {
	start := &p.StartHere
	var read []part
	for _, entry := range p.file.splitAtWarnings(entries) {
		id, text := cutWarningLead(p.file.flatText(entry))
		if text == "" {
			others = append(others, entry)
			continue
		}
		w, withChain := readWarning(text)
		w.ID, w.Line = id, p.file.nodes[entry.first].Line()
		if len(start.Warnings) == 0 {
			start.Warning, start.Warned = withChain, slices.Clone(w.Scenarios)
			p.file.asParsed.warning = parsedWarning{
				text: withChain, scenarios: slices.Clone(w.Scenarios), line: w.Line, withoutID: id == "",
			}
		}
		start.Warnings, read = append(start.Warnings, w), append(read, entry)
	}
	numberWarnings(start.Warnings)
	p.file.asParsed.warning.count = len(start.Warnings)
	added := start.Warnings[len(start.Warnings)-len(read):]
	for i, entry := range read {
		p.file.blocks[entry.first] = block{id: added[i].ID, end: entry.end}
	}
	return others
}

package plan

import (
	"regexp"
	"strings"
)

// The symbols that a pitfall walk may have for its verdicts.
const (
	yesMarks     = "✓✔✅"
	noMarks      = "✗✘❌✖➖⛔🚫"
	maybeMarks   = "❓❔⚠🤔🟡"
	verdictMarks = yesMarks + noMarks + maybeMarks
)

var (
	verdictMark = regexp.MustCompile(`[` + verdictMarks + `]\x{FE0F}?`)
	markLegend  = regexp.MustCompile(`^(?:(?:` + verdictWords + `|n a|does not|legend|key|means|and) ?)*$`)
	markedNames = regexp.MustCompile(`[:(→]|\s[-–—]\s|\.\s|$`)
)

// spellMarks rewrites "✅ stale read: H1" and "stale read ✅ H1" as "stale read: y — H1". A legend says nothing.
func spellMarks(text string) string {
	pieces, marks := verdictMark.Split(text, -1), verdictMark.FindAllString(text, -1)
	switch {
	case markLegend.MatchString(normal(text)):
		return ""
	case normal(pieces[0]) != "" && strings.Trim(pieces[0], "0123456789. ") != "":
		return verdictMark.ReplaceAllStringFunc(text, func(mark string) string { return ": " + string(readVerdict(mark)) + " — " })
	}
	var out strings.Builder
	for i, piece := range pieces[1:] {
		// A verdict in words outranks the mark, which may only tick the pitfall off.
		if !proseVerdict.MatchString(piece) {
			end := markedNames.FindStringIndex(piece)[0]
			piece = strings.ReplaceAll(piece[:end], ";", ",") + ": " + string(readVerdict(marks[i])) + " — " + piece[end:]
		}
		out.WriteString(piece + "; ")
	}
	return out.String()
}

package plan

import (
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/planning/planid"
)

// foundLabel is a label that takes up the first size bytes of a text.
type foundLabel struct {
	label   Label
	size    int
	bold    bool
	arm     string
	several []Label
}

var (
	emphasised = regexp.MustCompile(`^(\*{1,3}|_{1,3})([^*_]{1,80})(?:\*{1,3}|_{1,3})(\s*\([^()]{0,60}\))?` +
		`(\s*:|\s+[-–—→]\s|\.)?`)
	plainLabel   = regexp.MustCompile(`^([^:*]{1,80}?)(?::(?:\s|$)|\s[-–—]\s|$)`)
	namedArm     = regexp.MustCompile("^(?i)arm:?\\s+[*`]*([\\w-]+)[*`]*(?:$|:| [-–—(])")
	blockInTitle = regexp.MustCompile(`^(?i)[*_]{0,3}[\pL /,-]{1,40}\((?:§\s*)?7\.M(\.S)?\)[*_:]{0,4}`)
	joinedLabels = regexp.MustCompile(`^\*{0,3}([\pL /,&+]{1,60})(?::\*{0,3}|\*{1,3}:)`)
	blockName    = regexp.MustCompile(`^(?i)[*_]{0,3}(?:§\s*)?7\.M(\.S)?\b(?:[^:*\n]{0,80})[*_:]{0,4}`)
)

// labelAt reads the label that text starts with. Within a node, only one with a colon counts.
func (v vocabulary) labelAt(text string, startsNode bool) foundLabel {
	start := head(text)
	if label, ok := blockLabel(start); ok && v.holdsBlocks() {
		name := blockName.FindString(start)
		if !startsNode && !strings.HasPrefix(name, "**") {
			return foundLabel{}
		}
		found := foundLabel{label: label, size: len(name), bold: name[0] == '*'}
		if arms := planid.List(name, "S"); len(arms) > 0 && planid.IsArm(arms[0]) {
			found.arm = arms[0]
		}
		if at := notApplicable.FindStringIndex(name); at != nil {
			found.size = at[0]
		}
		return found
	}
	if startsNode && v.holdsBlocks() && strings.Contains(start, "7.") {
		if match := blockInTitle.FindStringSubmatch(start); match != nil {
			return foundLabel{label: blockOf(match[1]), size: len(match[0]), bold: true}
		}
	}
	name, _, _ := strings.Cut(start, ":")
	mayBeSeveral := strings.ContainsAny(name, "/,&+") || strings.Contains(name, " and ")
	if mayBeSeveral && (startsNode || strings.HasPrefix(start, "*")) {
		if match := joinedLabels.FindStringSubmatch(start); match != nil && v.several(match[1]) != nil {
			labels := v.several(match[1])
			return foundLabel{label: labels[0], size: len(match[0]), bold: start[0] == '*', several: labels}
		}
	}
	if match := emphasisedLabel(start); match != nil {
		label, exact := v.find(match[2], startsNode && strings.Contains(match[0], ":"))
		if label != labelNone && (startsNode || strings.ContainsAny(match[0], ":→")) {
			return foundLabel{label: label, size: len(match[0]), bold: exact}
		}
		// The whole of "Oracle: x" may be bold.
		if inner := v.labelAt(match[2], false); startsNode && inner.size > 0 {
			return foundLabel{label: inner.label, size: len(match[1]) + inner.size, bold: true}
		}
		return foundLabel{}
	}
	if !startsNode && !strings.Contains(start[:min(len(start), 32)], ":") {
		return foundLabel{}
	}
	match := plainLabel.FindStringSubmatch(start)
	if match != nil && (startsNode || strings.Contains(match[0], ":")) {
		label, _ := v.find(match[1], startsNode && strings.Contains(match[0], ":"))
		if label != labelNone && !strings.HasSuffix(match[0], ".") {
			return foundLabel{label: label, size: len(match[0])}
		}
	}
	return foundLabel{}
}

// emphasisedLabel takes a remark in brackets as part of the label, unless the label has ended in a colon.
// Then it opens the value, as the letter of a case does.
func emphasisedLabel(text string) []string {
	match := emphasised.FindStringSubmatch(text)
	if match == nil || match[3] == "" || !strings.HasSuffix(match[2], ":") {
		return match
	}
	return emphasised.FindStringSubmatch(text[:len(match[0])-len(match[3])-len(match[4])])
}

// blockLabel says whether text starts with §7.M or §7.M.S.
func blockLabel(text string) (Label, bool) {
	if !strings.Contains(text[:min(len(text), 12)], "7.") {
		return labelNone, false
	}
	match := blockName.FindStringSubmatch(text)
	if match == nil {
		return labelNone, false
	}
	return blockOf(match[1]), true
}

func blockOf(suffix string) Label {
	if suffix == "" {
		return LabelModelBlock
	}
	return LabelSurfaceBlock
}

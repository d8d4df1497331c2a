// Package planid finds the ids of claims (C1), missing claims (M1), hypotheses (H1), scenarios (S1)
// and arms (S1/api) in a plan's text. C-1 and C01 are spellings of C1.
package planid

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxRange bounds how many ids one range stands for. A wider one yields its two ends.
const maxRange = 500

var (
	token         = regexp.MustCompile(`^(?:([CHMS])-?|([chms]))(\d{1,6})([a-zA-Z]?)\b`)
	armName       = regexp.MustCompile(`^/([\pL\d](?:[\pL\d_+-]*[\pL\d])?)`)
	productBefore = regexp.MustCompile(`(?i)(?:amazon|aws|apple|iso|minio ?/|std=|ec2) ?$`)
	productAfter  = regexp.MustCompile(`^(?i)[ -](?:compatible|buckets?|api|object|storage|backend|client|sdk` +
		`|database|compiler|toolchain|atomics|standard|instances?)\b`)
	rangeEnd = regexp.MustCompile(`^(?:\s*(?:-|–|—|‑|−|\.{2,3}|…|to\s|through\s)\s*(?i:([CHMS]))-?|[-–])` +
		`(\d+)\b`)
)

// Mention is an id, or a range of ids, as it is written at text[Start:End].
type Mention struct {
	Start, End int
	IDs        []string
}

// Find returns the mentions in prose, which has "s3", "Amazon S3" and "C99" for other things.
func Find(text string) []Mention {
	return slices.DeleteFunc(find(text, false), func(m Mention) bool {
		before, after := text[max(0, m.Start-10):m.Start], text[m.End:min(len(text), m.End+20)]
		switch text[m.Start:m.End] {
		case "C89", "C90", "C99":
			return true
		case "S3", "H2", "C11", "C17", "C23", "M1", "M2", "M3", "M4", "C5":
			return productBefore.MatchString(before) || productAfter.MatchString(after)
		}
		last := text[m.End-1]
		return 'A' <= last && last <= 'Z' && !IsArm(m.IDs[0]) // C10K, H2O
	})
}

func find(text string, anyCase bool) []Mention {
	var mentions []Mention
	for s := range spans(text, anyCase) {
		ids := []string{s.first}
		for n := range s.more {
			ids = append(ids, spell(s.first[:1], s.last-s.more+1+n))
		}
		mentions = append(mentions, Mention{Start: s.start, End: s.end, IDs: ids})
	}
	return mentions
}

// InRanges counts the ids that the ranges in text stand for, without listing them.
func InRanges(text string) int {
	count := 0
	for s := range spans(text, true) {
		count += s.more
	}
	return count
}

// span is a mention before its range is spelled out: the first id, and more that count up to last.
type span struct {
	start, end int
	first      string
	more, last int
}

func spans(text string, anyCase bool) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i+1 < len(text); i++ {
			numberFollows := '0' <= text[i+1] && text[i+1] <= '9' || text[i+1] == '-'
			if !numberFollows || i > 0 && isWordByte(text[i-1]) || !anyCase && text[i] > 'Z' {
				continue
			}
			if s := read(text[i:min(len(text), i+100)]); s.first != "" {
				s.start, s.end = i, i+s.end
				if !yield(s) {
					return
				}
				i = s.end - 1
			}
		}
	}
}

// List returns, once each, the ids in a list whose letter is one of letters.
func List(text, letters string) []string {
	var ids []string
	seen := map[string]bool{}
	for _, mention := range find(text, true) {
		for _, id := range mention.IDs {
			if strings.Contains(letters, id[:1]) && !seen[id] {
				seen[id] = true
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Cut returns the id that text starts with, and the rest. The id is empty where there is none.
func Cut(text string) (id, rest string) {
	if text == "" || !strings.Contains("CHMSchms", text[:1]) {
		return "", text
	}
	head := text[:min(len(text), 100)]
	match := token.FindStringSubmatch(head)
	if match == nil {
		return "", text
	}
	id, size := spell(match[1]+match[2], number(match[3]))+strings.ToLower(match[4]), len(match[0])
	if arm := armName.FindStringSubmatch(head[size:]); arm != nil && id[0] == 'S' && !token.MatchString(arm[1]) {
		id, size = id+"/"+strings.ToLower(arm[1]), size+len(arm[0])
	}
	return id, text[size:]
}

var numbered = regexp.MustCompile(`(?i)\b(?:(s)cenario|(h)ypothesis|(c)laim)[ :=#]+(\d{1,6})\b`)

// FromWords rewrites "Scenario 2" as S2, and likewise a hypothesis or a claim.
func FromWords(text string) string {
	return numbered.ReplaceAllString(text, "${1}${2}${3}${4}")
}

// Scenario returns the scenario of an arm's id, and any other id as it is.
func Scenario(id string) string {
	scenario, _, _ := strings.Cut(id, "/")
	return scenario
}

// IsArm reports whether the id is that of an arm.
func IsArm(id string) bool { return strings.Contains(id, "/") }

// Number returns the number in an id.
func Number(id string) int {
	if match := token.FindStringSubmatch(id); match != nil {
		return number(match[3])
	}
	return 0
}

func read(text string) span {
	id, rest := Cut(text)
	s := span{first: id, end: len(text) - len(rest)}
	if id == "" || IsArm(id) {
		return s
	}
	end := rangeEnd.FindStringSubmatch(rest)
	if end == nil || end[1] != "" && !strings.EqualFold(end[1], id[:1]) || number(end[2]) <= Number(id) {
		return s
	}
	s.last, s.end = number(end[2]), s.end+len(end[0])
	s.more = s.last - Number(id)
	if s.more > maxRange {
		s.more = 1
	}
	return s
}

func spell(letter string, n int) string { return strings.ToUpper(letter) + strconv.Itoa(n) }

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns allow only digits, and too many give the largest number
	return n
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

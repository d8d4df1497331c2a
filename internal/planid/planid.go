// Package planid finds the ids of claims (C1), missing claims (M1), hypotheses (H1), scenarios (S1)
// and arms (S1/api) in a plan's text.
package planid

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxRange bounds how many ids one range stands for. A wider one yields its two ends.
const maxRange = 500

var (
	token         = regexp.MustCompile(`^(?i)([CHMS])(\d{1,6})([a-z]?)\b`)
	armName       = regexp.MustCompile(`^/([\pL\d](?:[\pL\d_+-]*[\pL\d])?)`)
	productBefore = regexp.MustCompile(`(?i)(?:amazon|aws|apple|iso|minio ?/|std=|ec2) ?$`)
	productAfter  = regexp.MustCompile(`^(?i)[ -](?:compatible|buckets?|api|object|storage|backend|client|sdk|database|compiler|toolchain|atomics|standard|instances?)\b`)
	rangeEnd      = regexp.MustCompile(`^(?:\s*(?:-|–|—|‑|−|\.{2,3}|…|to\s|through\s)\s*(?i:([CHMS]))|[-–])(\d{1,6})\b`)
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
		return false
	})
}

func find(text string, anyCase bool) []Mention {
	var mentions []Mention
	for i := 0; i+1 < len(text); i++ {
		if text[i+1] < '0' || text[i+1] > '9' || i > 0 && isWordByte(text[i-1]) || !anyCase && text[i] > 'Z' {
			continue
		}
		if ids, size := read(text[i:min(len(text), i+100)]); size > 0 {
			mentions = append(mentions, Mention{Start: i, End: i + size, IDs: ids})
			i += size - 1
		}
	}
	return mentions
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
	head := text[:min(len(text), 100)]
	match := token.FindStringSubmatch(head)
	if match == nil {
		return "", text
	}
	id, size := spell(match[1], number(match[2]))+strings.ToLower(match[3]), len(match[0])
	if arm := armName.FindStringSubmatch(head[size:]); arm != nil && id[0] == 'S' && !token.MatchString(arm[1]) {
		id, size = id+"/"+strings.ToLower(arm[1]), size+len(arm[0])
	}
	return id, text[size:]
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
		return number(match[2])
	}
	return 0
}

func read(text string) (ids []string, size int) {
	id, rest := Cut(text)
	if id == "" {
		return nil, 0
	}
	size = len(text) - len(rest)
	end := rangeEnd.FindStringSubmatch(rest)
	if end == nil || IsArm(id) || end[1] != "" && !strings.EqualFold(end[1], id[:1]) {
		return []string{id}, size
	}
	first, last := Number(id), number(end[2])
	switch {
	case last <= first:
		return []string{id}, size
	case last-first > maxRange:
		return []string{id, spell(id[:1], last)}, size + len(end[0])
	}
	for n := first; n <= last; n++ {
		ids = append(ids, spell(id[:1], n))
	}
	return ids, size + len(end[0])
}

func spell(letter string, n int) string { return strings.ToUpper(letter) + strconv.Itoa(n) }

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns allow six digits at most
	return n
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

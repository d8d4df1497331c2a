package plan

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
)

// sectionMerge is a three-way merge of one section, whose base is known only by its hashes.
type sectionMerge struct {
	id        SectionID
	base      []record
	old, next []*unit

	// generated has the sums and ids of the base.
	generated map[string]bool
	// counterpart maps a unit of the draft to the old one that it follows on from; paired has the latter.
	counterpart map[*unit]*unit
	paired      map[*unit]bool
	// kept has the old units that stay whatever the draft says, and deleted the draft's that stay out.
	kept, deleted map[*unit]bool
	collided      map[*unit]bool
}

// sameProse is the likeness from which an edited passage and a redrafted one have the same origin.
const sameProse = 0.3

func (s *sectionMerge) match() {
	s.generated, s.counterpart = map[string]bool{}, map[*unit]*unit{}
	s.paired, s.kept = map[*unit]bool{}, map[*unit]bool{}
	s.deleted, s.collided = map[*unit]bool{}, map[*unit]bool{}
	copies := map[string]int{} // any more of the same text are a person's
	for _, r := range s.base {
		s.generated[r.sum], s.generated[r.id] = true, r.id != ""
		copies[r.sum]++
	}
	for _, u := range s.old {
		copies[u.sum]--
		if copies[u.sum] < 0 {
			s.kept[u] = true
		}
	}
	s.pairBy(func(u *unit) string { return u.sum })
	s.pairBy(func(u *unit) string { return u.key })
	s.pairRewrites()
	sectionDeleted := len(s.old) == 0 && len(s.base) > 0
	for _, u := range s.next {
		changed := !s.generated[u.sum]
		if old := s.counterpart[u]; old != nil {
			s.collided[old] = s.kept[old] && changed && old.sum != u.sum
		} else if !changed || s.generated[u.id] || sectionDeleted {
			s.deleted[u], s.collided[u] = true, changed
		}
	}
	for u := range s.kept {
		s.collided[u] = s.collided[u] || !s.paired[u] && s.generated[u.id]
	}
}

func (s *sectionMerge) pair(next, old *unit) { s.counterpart[next], s.paired[old] = old, true }

func (s *sectionMerge) pairBy(key func(*unit) string) {
	waiting := map[string][]*unit{}
	for _, u := range s.old {
		if !s.paired[u] && key(u) != "" {
			waiting[key(u)] = append(waiting[key(u)], u)
		}
	}
	for _, u := range s.next {
		if queue := waiting[key(u)]; s.counterpart[u] == nil && len(queue) > 0 {
			s.pair(u, queue[0])
			waiting[key(u)] = queue[1:]
		}
	}
}

// pairRewrites finds the passages that both sides rewrote. Each leaves a hash in the base that neither has.
func (s *sectionMerge) pairRewrites() {
	present := map[string]bool{}
	for _, u := range slices.Concat(s.old, s.next) {
		present[u.sum] = true
	}
	contested := len(s.old) // without a base, any passage may be
	if len(s.base) > 0 {
		isAccountedFor := func(r record) bool { return r.id != "" || present[r.sum] }
		contested = len(slices.DeleteFunc(slices.Clone(s.base), isAccountedFor))
	}
	for _, old := range s.old {
		if contested == 0 || !s.kept[old] || s.paired[old] || old.id != "" {
			continue
		}
		rivals := slices.DeleteFunc(slices.Clone(s.next), func(u *unit) bool {
			return s.counterpart[u] != nil || s.generated[u.sum] || u.id != "" || u.kind() != old.kind()
		})
		var best *unit
		words, bestScore := wordSet(old.text()), sameProse
		for _, u := range rivals {
			score := likeness(words, wordSet(u.text()))
			if score >= bestScore || len(rivals) == 1 && u.kind() == markdown.Paragraph {
				best, bestScore = u, score
			}
		}
		if best != nil {
			s.pair(best, old)
			contested--
		}
	}
}

// merged lays the section out in the draft's order, with each kept unit after the one that it followed.
func (s *sectionMerge) merged() []*unit {
	var units []*unit
	standsFor := map[*unit]*unit{} // an old unit's place in units
	for _, u := range s.next {
		old := s.counterpart[u]
		if old != nil && (s.kept[old] || old.sum == u.sum && sameNumber(old, u)) {
			u = old
		}
		standsFor[old] = u
		if !s.deleted[u] {
			units = append(units, u)
		}
	}
	s.keepOrder(units, standsFor)
	s.keepFrames()
	at := 0
	for _, old := range s.old {
		if s.paired[old] {
			at = slices.Index(units, standsFor[old]) + 1
		} else if s.kept[old] {
			for at < len(units) && s.goesBefore(units[at], old) {
				at++
			}
			units = slices.Insert(units, at, old)
			at++
		}
	}
	return units
}

// sameNumber is false for an item of a numbered list that has moved.
func sameNumber(a, b *unit) bool {
	marker := func(u *unit) string {
		marker, _, _ := strings.Cut(strings.TrimSpace(u.file.lines[u.file.nodes[u.first].Start]), " ")
		return strings.TrimRight(marker, ".)")
	}
	return a.kind() != markdown.Item || marker(a) == marker(b) || marker(b) == "-"
}

// goesBefore keeps a person's addition from splitting a table, or from getting ahead of new text.
func (s *sectionMerge) goesBefore(u, added *unit) bool {
	isNew := u.file != added.file && s.counterpart[u] == nil
	switch added.kind() {
	case markdown.Row, markdown.Item:
		return isNew && u.kind() == added.kind()
	case markdown.Comment:
		return u.kind() == markdown.Row
	}
	return isNew || u.kind() == markdown.Row
}

// keepFrames spares the heading and the table heads that kept units stand under.
func (s *sectionMerge) keepFrames() {
	var head *unit
	for _, u := range s.old {
		if u.kind() == markdown.TableHead {
			head = u
		} else if s.kept[u] && u.kind() == markdown.Row && head != nil {
			s.kept[head] = true
		}
	}
	if len(s.kept) > 0 {
		s.kept[s.old[0]] = true
	}
}

// keepOrder leaves claims, hypotheses and scenarios in the order that a person has put them in.
func (s *sectionMerge) keepOrder(units []*unit, standsFor map[*unit]*unit) {
	rank := map[string]int{}
	for i, r := range s.base {
		rank[r.id] = i
	}
	olds := slices.DeleteFunc(slices.Clone(s.old), func(u *unit) bool { return !s.generated[u.id] || !s.paired[u] })
	if slices.IsSortedFunc(olds, func(a, b *unit) int { return rank[a.id] - rank[b.id] }) {
		return
	}
	places := mapped(olds, func(u *unit) int { return slices.Index(units, standsFor[u]) })
	slices.Sort(places)
	for i, u := range olds {
		units[places[i]] = standsFor[u]
	}
}

package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// Collision is a place that both a person and a new draft changed. The person's version stands.
type Collision struct {
	// Block is the id of a warning, claim, hypothesis or scenario, or else the heading of a section.
	Block string
	// Line is in the merged file. For a block that the person deleted, it is that of its section.
	Line int
}

// Merge brings a new draft into a plan's previous text. What a person added, changed or deleted stays
// so, and the rest becomes the draft's. Warnings, claims, hypotheses and scenarios keep their ids, and
// scenarios their target files and test names: the draft may number its own from 1. Recorded results
// and warnings' states stay, and so does a scenario or warning that has one. A state in the draft
// replaces the old one. An edited scenario gains the claims and hypotheses that only the draft's
// version of it would test. With no previous text, Merge is Render.
func Merge(previous []byte, draft *Plan) ([]byte, []Collision, error) {
	if len(bytes.TrimSpace(previous)) == 0 {
		return Render(draft), nil, nil
	}
	old, err := Parse(previous)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the previous plan: %w", err)
	}
	next, err := continuing(old, draft)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the draft: %w", err)
	}
	old, next, err = withSharedRecords(old, next)
	if err != nil {
		return nil, nil, fmt.Errorf("keeping what was recorded: %w", err)
	}
	sections := pairSections(old.file, next.file)
	for _, s := range sections {
		s.match()
		for _, u := range s.old {
			if !s.paired[u] && old.hasRecord(u.id) {
				s.kept[u] = true
			}
		}
	}
	keepWhatEditsNeed(old, next, sections)
	out := joiner{newline: old.file.newline()}
	var collisions []Collision
	for _, s := range sections {
		collisions = append(collisions, s.write(&out)...)
	}
	if draft.Origin.Drafter != "" {
		history := state{origin: draft.Origin, deleted: deletions(sections), lastWarning: old.highestWarning()}
		out.WriteString(out.newline + stateComment(next, history) + out.newline)
	}
	merged, err := withDraftsLinks(old.file.encode(out.String()), next, collisions)
	if err != nil {
		return nil, nil, fmt.Errorf("linking the edited scenarios: %w", err)
	}
	return merged, slices.Compact(collisions), nil
}

// withSharedRecords gives both plans the same results and states, so that those are no difference between them.
func withSharedRecords(old, next *Plan) (*Plan, *Plan, error) {
	old, err := old.Record(next.statesFor(old))
	if err != nil {
		return nil, nil, err
	}
	next, err = next.Record(old.recordFor(next))
	return old, next, err
}

// deletions returns the blocks that a person deleted and this draft lacks, since a later one may have them again.
func deletions(sections []*sectionMerge) map[SectionID][]record {
	deleted := map[SectionID][]record{}
	for _, s := range sections {
		present := map[string]bool{"": true}
		for _, u := range slices.Concat(s.old, s.next) {
			present[u.id] = true
		}
		for _, r := range s.base {
			if !present[r.id] {
				deleted[s.id] = append(deleted[s.id], r)
			}
		}
	}
	return deleted
}

// pairSections returns the previous file's sections in its order, with those that the draft adds.
func pairSections(old, next *file) []*sectionMerge {
	var sections []*sectionMerge
	find := func(id SectionID) int {
		return slices.IndexFunc(sections, func(s *sectionMerge) bool { return s.id == id })
	}
	for _, in := range old.parts {
		s := &sectionMerge{id: in.id, old: old.units(in)}
		if in.id != "" && find(in.id) < 0 {
			s.base = old.state.base(in.id)
		}
		sections = append(sections, s)
	}
	at := 0
	for _, in := range next.parts {
		if found := find(in.id); found >= 0 {
			at = found
		} else {
			at++
			sections = slices.Insert(sections, at, &sectionMerge{id: in.id, base: old.state.base(in.id)})
		}
		sections[at].next = next.units(in)
	}
	return sections
}

// keepWhatEditsNeed spares generated text that the draft drops and an edit depends on: what the edit
// refers to, the scenarios that close a kept hypothesis, and the rows that argue for a kept claim.
func keepWhatEditsNeed(old, next *Plan, sections []*sectionMerge) {
	drafted, needed := map[string]bool{}, map[string]bool{}
	for _, thing := range next.identities() {
		drafted[thing.id] = true
	}
	need := func(u *unit) {
		for _, id := range planid.List(u.text(), "CMHS") {
			needed[planid.Scenario(id)] = !drafted[planid.Scenario(id)]
		}
	}
	isNeeded := func(u *unit) bool {
		ids := []string{u.id}
		if s := old.Scenario(u.id); s != nil {
			ids = append(ids, s.Closes...)
		} else if u.kind() == markdown.Row && (u.section == SectionAdequacy || u.section == SectionCoverage) {
			ids = planid.List(u.file.nodes[u.first].Cells[0], "C")
		}
		return slices.ContainsFunc(ids, func(id string) bool { return needed[id] })
	}
	for _, s := range sections {
		for u := range s.kept {
			need(u)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, s := range sections {
			for _, u := range s.old {
				if !s.kept[u] && !s.paired[u] && isNeeded(u) {
					s.kept[u], grew = true, true
					need(u)
				}
			}
		}
	}
}

// joiner writes units of two files with the right gap between them.
type joiner struct {
	strings.Builder
	newline string
	last    *unit
	lines   int
}

// add writes a unit and returns its line.
func (j *joiner) add(u *unit) int {
	f := u.file
	start, end := f.nodes[u.first].Start, f.nodes[u.end-1].End
	switch last := j.last; {
	case last == nil:
	case last.file == f && last.end == u.first:
		j.addLines(f.lines[f.nodes[last.end-1].End:start], f)
	case u.kind() == markdown.Row && (last.kind() == markdown.Row || last.kind() == markdown.TableHead):
	case u.kind() == markdown.Item && last.kind() == markdown.Item:
	default:
		j.addLines([]string{""}, f)
	}
	line := j.lines + 1
	j.addLines(f.lines[start:end], f)
	j.last = u
	return line
}

// addLines keeps the endings of the previous file, and gives the draft's lines the same.
func (j *joiner) addLines(lines []string, from *file) {
	for _, line := range lines {
		bare := strings.TrimRight(line, "\r\n")
		if bare == line || from.newline() != j.newline {
			line = bare + j.newline
		}
		j.WriteString(line)
	}
	j.lines += len(lines)
}

func (s *sectionMerge) write(out *joiner) []Collision {
	var collisions []Collision
	name := cmp.Or(s.id.Heading(), "Header")
	start := out.lines + 1
	for i, u := range s.merged() {
		line := out.add(u)
		if i == 0 {
			start = line
		}
		if s.collided[u] {
			collisions = append(collisions, Collision{Block: cmp.Or(u.id, name), Line: line})
		}
	}
	for _, u := range s.next {
		if s.collided[u] {
			collisions = append(collisions, Collision{Block: cmp.Or(u.id, name), Line: start})
		}
	}
	return collisions
}

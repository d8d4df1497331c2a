package plan

import (
	"slices"

	"github.com/testplan/testplan/internal/planning/planid"
)

// link is a field by which a scenario names what it tests.
type link struct {
	label Label
	ids   func(*Scenario) []string
}

var links = []link{
	{LabelFalsifies, func(s *Scenario) []string { return s.Falsifies }},
	{LabelCloses, func(s *Scenario) []string { return s.Closes }},
}

// withDraftsLinks mends what a collision breaks. Where a person's scenario stands in place of the draft's,
// it gains those of the draft's claims and hypotheses that no scenario would test otherwise.
func withDraftsLinks(merged []byte, next *Plan, collisions []Collision) ([]byte, error) {
	collided := slices.DeleteFunc(slices.Clone(collisions), func(c Collision) bool {
		return next.Scenario(c.Block) == nil
	})
	if len(collided) == 0 {
		return merged, nil
	}
	p, err := Parse(merged)
	if err != nil {
		return nil, err
	}
	e := editor{Plan: p}
	for _, c := range collided {
		for _, l := range links {
			for _, id := range l.ids(next.Scenario(c.Block)) {
				testsIt := func(s *Scenario) bool { return slices.Contains(l.ids(s), id) }
				if e.file.nodesOf(id) != nil && !slices.ContainsFunc(e.ScenariosAndArms(), testsIt) {
					e.addLink(c.Block, l, id)
				}
			}
		}
	}
	return e.Source(), e.err
}

// addLink puts an id after the last that the field names. It leaves a field that a person has emptied or removed.
func (e *editor) addLink(scenario string, l link, id string) {
	s := e.Scenario(scenario)
	if s == nil {
		return
	}
	node, found := e.file.textNodeAt(s.Fields[l.label])
	if !found {
		return
	}
	text := e.file.raw(node)
	for _, mention := range slices.Backward(planid.Find(text)) {
		if slices.Contains(l.ids(s), mention.IDs[0]) {
			e.replace(node, text[:mention.End]+", "+id+text[mention.End:])
			return
		}
	}
}

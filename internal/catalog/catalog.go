// Package catalog holds what a plan may be built from: pitfalls, techniques, checkers and
// nemeses. It is passed as a value, so that a team can add pitfalls of its own.
package catalog

import (
	"slices"
	"strings"
)

// Catalog is read-only once made. Extend returns a copy.
type Catalog struct {
	Pitfalls   []Pitfall   `yaml:"pitfalls"`
	Shapes     []Shape     `yaml:"shapes"`
	Techniques []Technique `yaml:"techniques"`
	Checkers   []Checker   `yaml:"checkers"`
	Picker     []Pick      `yaml:"picker"`
	Nemeses    []Nemesis   `yaml:"nemeses"`
	Systems    []System    `yaml:"systems"`
	// Confusables are the kinds of identifier that a boundary test should try.
	Confusables []string `yaml:"confusables"`
}

// Technique is a way of testing, with a reference page of the same id.
type Technique struct {
	ID   string `yaml:"id"`
	Name string `yaml:"name"`
	// Catches is what the other techniques miss.
	Catches string `yaml:"catches"`
	Cost    string `yaml:"cost"`
	// Needs is what the test machine must have, by language. The key "any" serves the rest.
	Needs map[string]Requirement `yaml:"needs"`
}

// Requirement is one row of a plan's environment requirements.
type Requirement struct {
	Name    string `yaml:"name"`
	Version string `yaml:"version"`
	Install string `yaml:"install"`
}

// Reference is the path by which a plan cites the technique.
func (t Technique) Reference() string { return "references/" + t.ID + ".md" }

// Requirement returns what the technique needs in a repository written in language.
func (t Technique) Requirement(language string) Requirement {
	if need, ok := t.Needs[strings.ToLower(language)]; ok {
		return need
	}
	return t.Needs["any"]
}

// Checker turns a recorded run into a verdict.
type Checker struct {
	ID     string `yaml:"id"`
	Checks string `yaml:"checks"`
	Tools  string `yaml:"tools"`
}

// Pick is a row of the checker picker.
type Pick struct {
	// Model is one of Models, or "any".
	Model         string   `yaml:"model"`
	ClaimCategory string   `yaml:"claim_category"`
	Checkers      []string `yaml:"checkers"`
}

// Nemesis is a fault that a test injects.
type Nemesis struct {
	ID    string `yaml:"id"`
	Group string `yaml:"group"`
	Does  string `yaml:"does"`
	// Landing is what the system under test must show for the fault to count as injected.
	Landing string `yaml:"landing"`
}

// System is a kind of system, with the surfaces on which its boundaries must hold.
type System struct {
	ID       string   `yaml:"id"`
	Surfaces []string `yaml:"surfaces"`
}

// Pitfall looks one up by id.
func (c *Catalog) Pitfall(id string) (Pitfall, bool) { return find(c.Pitfalls, id) }

// Technique looks one up by id.
func (c *Catalog) Technique(id string) (Technique, bool) { return find(c.Techniques, id) }

// Checker looks one up by id.
func (c *Catalog) Checker(id string) (Checker, bool) { return find(c.Checkers, id) }

// Nemesis looks one up by id.
func (c *Catalog) Nemesis(id string) (Nemesis, bool) { return find(c.Nemeses, id) }

// CheckersFor returns the picker's checkers for a model and a claim category. Where no row has
// both, the category decides, then the model; a property assertion serves the rest.
func (c *Catalog) CheckersFor(model, claimCategory string) []string {
	for _, fits := range []func(Pick) bool{
		func(p Pick) bool { return p.Model == model && p.ClaimCategory == claimCategory },
		func(p Pick) bool { return p.ClaimCategory == claimCategory && claimCategory != Safety },
		func(p Pick) bool { return p.Model == model },
	} {
		if i := slices.IndexFunc(c.Picker, fits); i >= 0 {
			return slices.Clone(c.Picker[i].Checkers)
		}
	}
	return []string{propertyAssertion}
}

const propertyAssertion = "property-assertion"

type entry interface{ key() string }

func (p Pitfall) key() string   { return p.ID }
func (t Technique) key() string { return t.ID }
func (c Checker) key() string   { return c.ID }
func (n Nemesis) key() string   { return n.ID }

// IDs lists the ids of pitfalls, techniques, checkers or nemeses, in order.
func IDs[E entry](entries []E) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.key()
	}
	return ids
}

func find[E entry](entries []E, id string) (E, bool) {
	for _, e := range entries {
		if e.key() == id {
			return e, true
		}
	}
	var none E
	return none, false
}

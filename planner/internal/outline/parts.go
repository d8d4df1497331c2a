package outline

import "slices"

// Kind is a kind of part that an outline has.
type Kind string

// The parts that can be at fault.
const (
	KindClaim      Kind = "claim"
	KindHypothesis Kind = "hypothesis"
	KindScenario   Kind = "scenario"
)

// Part identifies a claim, a hypothesis or a scenario.
type Part struct {
	Kind Kind
	Key  string
}

// Problem is a fault in one part of an outline, found by assembly or by the self-check.
type Problem struct {
	Part
	// Message says what is wrong and what would put it right.
	Message string
}

// Without returns an outline that lacks the faulty parts, and the parts that rest on them alone.
func (o *Outline) Without(faults []Problem) *Outline {
	gone := map[Part]bool{}
	for _, fault := range faults {
		gone[fault.Part] = true
	}
	allGone := func(kind Kind, keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !gone[Part{kind, key}] })
	}
	for _, h := range o.Hypotheses {
		if allGone(KindClaim, h.Claims...) {
			gone[Part{KindHypothesis, h.Key}] = true
		}
	}
	rest := *o
	rest.Claims = slices.DeleteFunc(slices.Clone(o.Claims), func(c Claim) bool { return allGone(KindClaim, c.Key) })
	rest.Hypotheses = slices.DeleteFunc(slices.Clone(o.Hypotheses), func(h Hypothesis) bool {
		return allGone(KindHypothesis, h.Key)
	})
	rest.Scenarios = slices.DeleteFunc(slices.Clone(o.Scenarios), func(s Scenario) bool {
		return allGone(KindScenario, s.Key) || allGone(KindHypothesis, s.Hypotheses...)
	})
	return &rest
}

// Borrow adds a scenario of another outline, with what it rests on, unless o has it already.
func (o *Outline) Borrow(from *Outline, s Scenario) {
	if slices.ContainsFunc(o.Scenarios, func(own Scenario) bool { return own.Key == s.Key || own.Name == s.Name }) {
		return
	}
	o.Scenarios = append(o.Scenarios, s)
	for _, h := range from.Hypotheses {
		has := slices.ContainsFunc(o.Hypotheses, func(own Hypothesis) bool { return own.Key == h.Key })
		if slices.Contains(s.Hypotheses, h.Key) && !has {
			o.Hypotheses = append(o.Hypotheses, h)
		}
	}
	for _, c := range from.Claims {
		if !slices.ContainsFunc(o.Claims, func(own Claim) bool { return own.Key == c.Key }) {
			o.Claims = append(o.Claims, c)
		}
	}
}

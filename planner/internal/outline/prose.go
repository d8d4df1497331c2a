package outline

import "slices"

// Prose points to every sentence that a drafter wrote, so that all can be corrected in place.
func (o *Outline) Prose() []*string {
	texts := []*string{&o.BlastRadius}
	for _, list := range [][]string{o.Architecture, o.Questions, o.Untested, o.Suspected} {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range o.Aspects {
		texts = append(texts, &o.Aspects[i].Text)
	}
	for i := range o.Claims {
		texts = append(texts, &o.Claims[i].Text)
	}
	for i := range o.Missing {
		texts = append(texts, &o.Missing[i].Behaviour, &o.Missing[i].Action)
	}
	for i := range o.Hypotheses {
		texts = append(texts, &o.Hypotheses[i].Title, &o.Hypotheses[i].Because)
	}
	for i := range o.Scenarios {
		s := &o.Scenarios[i]
		texts = append(append(texts, s.Prose()...), &s.Expected.Why, &s.Adequacy)
		d := &s.Discipline
		texts = append(texts, &d.History, &d.Fault, &d.Ambiguous, &d.Reduction)
	}
	for i := range o.Residual {
		texts = append(texts, &o.Residual[i].What, &o.Residual[i].Revisit)
	}
	for i := range o.RuledOut {
		texts = append(texts, &o.RuledOut[i].Because)
	}
	for i := range o.Warnings {
		texts = append(texts, &o.Warnings[i].Text)
	}
	return texts
}

// Prose points to the procedure's sentences.
func (p *Procedure) Prose() []*string {
	texts := []*string{&p.Trigger, &p.Workload, &p.Faults, &p.Oracle, &p.Landing}
	for i := range p.Boundary {
		b := &p.Boundary[i]
		texts = append(texts, &b.Inputs, &b.MustSucceed, &b.MustBeDenied, &b.DelayedPaths, &b.Traces)
		for j := range b.Arms {
			texts = append(texts, &b.Arms[j].Operations, &b.Arms[j].Oracle)
		}
	}
	return texts
}

// Clone returns a copy that shares no list with p.
func (p *Procedure) Clone() Procedure {
	clone := *p
	clone.Boundary = slices.Clone(p.Boundary)
	for i, b := range p.Boundary {
		clone.Boundary[i].Arms = slices.Clone(b.Arms)
	}
	return clone
}

package rules

import (
	"slices"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/planner/internal/outline"
)

// ruledOut answers for the two categories that can be settled by reading the diff. The rest take
// an understanding of the code, so the plan leaves them open.
func (in Input) ruledOut() []outline.RuledOut {
	touches := func(kinds ...string) bool {
		return len(in.Scope.Limits) > 0 || slices.ContainsFunc(in.Scope.Surfaces, func(s diffscope.Surface) bool {
			return slices.Contains(kinds, s.Kind)
		})
	}
	signalled := func(pitfall string) bool {
		return slices.ContainsFunc(in.suspicions(), func(s suspicion) bool { return s.shape.Pitfall == pitfall })
	}
	var out []outline.RuledOut
	if !touches("wire", "disk", "rpc") && !signalled("mixed-version") {
		out = append(out, outline.RuledOut{
			Categories: []string{"upgrade / rollback"}, Because: "no stored or wire format was found in the diff",
		})
	}
	if !touches("config") && !signalled("config-default") {
		out = append(out, outline.RuledOut{
			Categories: []string{"configuration"}, Because: "no setting or default was found in the diff",
		})
	}
	return out
}

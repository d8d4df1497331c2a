package outline

// Kind is a kind of part that an outline has.
type Kind string

// The parts that can be at fault.
const (
	KindClaim      Kind = "claim"
	KindHypothesis Kind = "hypothesis"
	KindScenario   Kind = "scenario"
)

// Problem is a fault in one part of an outline, found by assembly or by the self-check.
type Problem struct {
	Kind Kind
	Key  string
	// Message says what is wrong and what would put it right.
	Message string
}

package rules

// Lighter returns the rules' answer that they see no reason for a plan, as plain text with code spans.
// It is empty where they have one.
func Lighter(in Input) string {
	if len(in.suspicions()) > 0 {
		return ""
	}
	return "The rules see no known risk in this change. That is no all-clear: they match shapes in the diff, " +
		"and do not follow its logic. " + BlastRadius(in.Scope)
}

package catalog

import "slices"

// The categories of a claim.
const (
	Safety      = "safety"
	Liveness    = "liveness"
	Durability  = "durability"
	Performance = "performance"
	Operational = "operational"
	Idempotency = "idempotency"
	Isolation   = "isolation"
	Ordering    = "ordering"
	Membership  = "membership"
	Boundary    = "boundary"
	Fairness    = "fairness"
)

// ClaimCategories lists the eleven categories of a claim.
func ClaimCategories() []string {
	return []string{
		Safety, Liveness, Durability, Performance, Operational, Idempotency,
		Isolation, Ordering, Membership, Boundary, Fairness,
	}
}

// Serious reports whether a scenario that falsifies such a claim must fill §7.M.
func Serious(claimCategory string) bool {
	return slices.Contains([]string{Safety, Durability, Idempotency, Isolation, Ordering, Membership}, claimCategory)
}

// NeedsSurfaces reports whether a scenario that falsifies such a claim must fill §7.M.S.
func NeedsSurfaces(claimCategory string) bool {
	return claimCategory == Boundary || claimCategory == Fairness
}

// Categories lists the eight categories that a plan's hypotheses cover or rule out.
func Categories() []string {
	return []string{
		"correctness", "durability", "liveness", "partial failure",
		"idempotency / replay", "upgrade / rollback", "configuration", "performance / fairness",
	}
}

// Models lists the abstract objects that §7.M can name. A plan writes the last as other(name).
func Models() []string {
	return []string{
		"register", "map", "queue", "log", "lock", "lease", "session", "membership-table", "counter", "ledger", "other",
	}
}

// FaultKinds lists the faults that can be told from the text of a project's own tests.
func FaultKinds() []string {
	return []string{
		"crash", "restart", "partition", "bad-messages", "leader-change", "member-change", "io-error", "corruption",
		"clock-change", "failpoint", "mixed-versions", "compaction", "cancellation", "concurrency", "hostile-input",
	}
}

// Package gate decides whether a pull request passes. The bot and the command line share it. Judge
// is a pure function of a Case, and nothing here asks a model or GitHub.
package gate

import (
	"slices"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/planning/ruleid"
)

// Reason is why a pull request passes or does not.
type Reason string

// The reasons to pass.
const (
	Labelled  Reason = "labelled"
	Waived    Reason = "waived"
	NotNeeded Reason = "not-needed"
	Lighter   Reason = "lighter"
	Ready     Reason = "ready"
)

// The reasons to fail.
const (
	InternalError Reason = "internal-error"
	BrokenConfig  Reason = "broken-config"
	BreaksConfig  Reason = "breaks-config"
	Warned        Reason = "warned"
	Deleted       Reason = "deleted"
	Missing       Reason = "missing"
	Stale         Reason = "stale"
	Faulty        Reason = "faulty"
	Unapproved    Reason = "unapproved"
	Untested      Reason = "untested"
	// UnapprovedSettings is for a change that would pass, but for what it does to the gate's own settings.
	UnapprovedSettings Reason = "unapproved-settings"
)

// Passes reports whether the gate is met or waived.
func (r Reason) Passes() bool {
	return slices.Contains([]Reason{Labelled, Waived, NotNeeded, Lighter, Ready}, r)
}

// Conclusion is what the gate makes of a reason at a level. The values are GitHub's, and are stored.
type Conclusion string

// The conclusions. Neutral stands for a failure at the advisory level.
const (
	Success Conclusion = "success"
	Neutral Conclusion = "neutral"
	Failure Conclusion = "failure"
)

// Case is all that the gate looks at. Its zero value fails.
type Case struct {
	Level   config.Level
	Binding Binding
	Grants  Grants
	// Labelled is set where someone with write access put the skip label on.
	Labelled      bool
	InternalError bool
	// BrokenConfig is about the default branch's config, and BreaksConfig about the pull request's.
	BrokenConfig, BreaksConfig bool
	// Strictest is the highest level that any change to the same branch could get. A change to the
	// settings could loosen that one, so it is held to it.
	Strictest config.Level
	// Harmless is diffscope's verdict, and Lighter a drafter's answer, that no plan is needed.
	Harmless, Lighter bool
	HasPlan, Deleted  bool
	Findings          []checks.Finding
	Tests             []Test
	// OpenWarnings holds their ids.
	OpenWarnings []string
}

// Verdict is the gate's answer.
type Verdict struct {
	Reason     Reason
	Conclusion Conclusion
	// Holding and Lapsed are the case's grants.
	Holding, Lapsed Grants
	// MissingTests lists the required tests that are neither there nor waived.
	MissingTests []Test
}

// Judge applies the gate.
func Judge(c Case) Verdict {
	var v Verdict
	v.Holding, v.Lapsed = c.Grants.Split(c.Binding)
	if c.Level == config.Tests {
		v.MissingTests = missingTests(c.Tests, v.Holding)
	}
	v.Reason = c.reason(v)
	settingsBlock := c.settingsNeedApproval(v)
	if settingsBlock && v.Reason.Passes() {
		v.Reason = UnapprovedSettings
	}
	switch {
	case v.Reason.Passes():
		v.Conclusion = Success
	case c.Level == config.Advisory && !settingsBlock:
		v.Conclusion = Neutral
	default:
		v.Conclusion = Failure
	}
	return v
}

func (c Case) settingsNeedApproval(v Verdict) bool {
	_, approved := v.Holding.Find(Approval, "")
	guarded := c.Level.AtLeast(config.Reviewed) || c.Strictest.AtLeast(config.Reviewed)
	return c.Binding.Settings != "" && guarded && !approved && v.Reason != Labelled && v.Reason != Waived
}

func (c Case) reason(v Verdict) Reason {
	_, waived := v.Holding.Find(Waiver, "")
	_, approved := v.Holding.Find(Approval, "")
	switch {
	case c.Labelled:
		return Labelled
	case waived:
		return Waived
	case c.InternalError:
		return InternalError
	case c.BreaksConfig:
		return BreaksConfig
	case c.BrokenConfig:
		return BrokenConfig
	case c.Harmless:
		return NotNeeded
	case c.Level == config.Warnings && len(c.OpenWarnings) > 0:
		return Warned
	case !c.HasPlan && c.Deleted:
		return Deleted
	case !c.HasPlan && c.Lighter && c.Level.AcceptsLighter():
		return Lighter
	case !c.HasPlan:
		return Missing
	case !Current(c.Findings):
		return Stale
	case Errors(c.Findings) > 0:
		return Faulty
	case c.Level.AtLeast(config.Reviewed) && !approved:
		return Unapproved
	case len(v.MissingTests) > 0:
		return Untested
	default:
		return Ready
	}
}

// Current reports whether a plan with these findings still describes the change.
func Current(findings []checks.Finding) bool {
	return !slices.ContainsFunc(findings, func(f checks.Finding) bool {
		return f.Severity == checks.Error && (f.Rule == ruleid.StalePlan || f.Rule == ruleid.Citation)
	})
}

// ComparePlans orders the plans that could speak for a change, by their findings. One with no errors comes
// first, and one that is out of date last.
func ComparePlans(a, b []checks.Finding) int {
	rank := func(findings []checks.Finding) int {
		if !Current(findings) {
			return 2
		}
		return min(Errors(findings), 1)
	}
	return rank(a) - rank(b)
}

// Errors counts the findings that block.
func Errors(findings []checks.Finding) int {
	count := 0
	for _, f := range findings {
		if f.Severity == checks.Error {
			count++
		}
	}
	return count
}

// Stricter reports whether conclusion a is worse than b.
func Stricter(a, b Conclusion) bool {
	order := []Conclusion{Success, Neutral, Failure}
	return slices.Index(order, a) > slices.Index(order, b)
}

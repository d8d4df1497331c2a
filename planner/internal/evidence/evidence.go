// Package evidence gathers what a repository says about itself: how the system is built,
// what it promises and how it is tested.
package evidence

import (
	"context"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/plan"
)

// Request names the change to gather evidence for.
type Request struct {
	*change.Change
	Title string
	// Reviewed holds the claims of a reviewed project-wide plan. Those near the change are offered first.
	Reviewed []Claim
}

// Gather reads the repository. A file that cannot be read is passed over.
func Gather(ctx context.Context, request Request) (*Evidence, error) {
	documents := documentsOf(request.Head, request.ClaimsFile)
	prose := readProse(request.Head, documents)

	kept, problems := maintainersClaims(request.Head, request.Base, request.ClaimsFile)
	found := promises(prose, OriginDocs)
	found = append(found, promises(commentsAround(request.Head, request.Scope), OriginComment)...)
	found = append(found, errorClaims(request.Head, request.Scope)...)
	found = append(found, testClaims(request.Scope)...)
	found = withReviewed(found, request.Reviewed)

	files := testFilesNear(request.Head, request.Scope)
	parsed := request.Head.ParseAll(ctx, files)
	return &Evidence{
		System:      describeSystem(documents, prose),
		Claims:      rank(kept, found, request.Scope, request.Title),
		Helpers:     helpersNear(request, files, parsed),
		NearbyTests: testsNear(request, files, parsed),
		Problems:    problems,
	}, context.Cause(ctx)
}

// Evidence is what a repository says that bears on one change.
type Evidence struct {
	System System
	// Claims holds the maintainers' claims, then the others, nearest to the change first.
	Claims []Claim
	// Leads holds, for a whole project, the sentences that may state a promise, the likeliest first.
	Leads []Claim
	// Helpers are the repository's own test helpers that lie nearest to the change.
	Helpers []Helper
	// NearbyTests lie in the test files near the change, and are not known to reach it. The likeliest to fit are first.
	NearbyTests []diffscope.Test
	// Problems says what could not be used, such as an entry of the claims file.
	Problems []string
}

// Origin is the kind of text that a claim comes from.
type Origin string

// Error types and test names only imply a promise, so their claims are inferred.
const (
	OriginMaintainers Origin = "claims file"
	OriginProjectPlan Origin = "reviewed project plan"
	OriginDocs        Origin = "docs"
	OriginComment     Origin = "comment"
	OriginError       Origin = "error"
	OriginTest        Origin = "test name"
)

// Claim is a promise that the repository makes.
type Claim struct {
	Text string
	// Categories are among the method's eleven, in lower case, best fit first.
	Categories []string
	Source     plan.Citation
	Inferred   bool
	Origin     Origin
	// Symbol is the declaration that a comment's claim belongs to.
	Symbol string
	// Nearness is how closely the claim bears on the change. From Near up, it is about the changed code.
	Nearness float64
}

// System is what the repository's documents say about the system as a whole.
type System struct {
	// Summary is how the README introduces the system. Its Quote is empty where there is none.
	// Here and in Aspects, Quote is a whole sentence with its markup removed.
	Summary plan.Citation
	// Aspects has one entry for each of AspectNames, in that order.
	Aspects []Aspect
	// Documents lists the documents that describe the system, most useful first.
	Documents []string
}

// Aspect is one part of the model of the system under test.
type Aspect struct {
	Name string
	// Source is the sentence that settles the aspect. Its Quote is empty where none does.
	Source plan.Citation
	// Question is what to ask the maintainers where nothing settles it.
	Question string
}

// AspectNames lists the seven aspects of a system's model.
func AspectNames() []string {
	return []string{"tenancy", "persistence", "replication", "ordering", "network", "retry", "observability"}
}

// Helper is a function or type that the repository's tests share.
type Helper struct {
	Name string
	// Signature is the first line of its declaration.
	Signature string
	Path      string
	Line      int
}

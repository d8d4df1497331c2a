package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner"
)

// draftWithMemo keeps a model's memo in the user's cache, so that the next draft of the plan reads only
// what has changed. A memo only saves work, so a cache that fails is no error.
func draftWithMemo(ctx context.Context, request planner.Request) (*planner.Result, error) {
	cache := llm.UserCache(os.Getenv)
	if cache == nil {
		return planner.Draft(ctx, request)
	}
	previous, err := plan.Parse(request.Previous)
	if err == nil {
		request.Memo, _, _ = cache.Get(ctx, memoKey(previous))
	}
	result, err := planner.Draft(ctx, request)
	if err != nil || result.Plan == nil || result.Drafter != planner.DrafterModel {
		return result, err
	}
	memo := result.Memo
	if memo == nil {
		memo = request.Memo
	}
	if memo != nil {
		_ = cache.Put(ctx, memoKey(result.Plan), memo)
	}
	return result, nil
}

// memoKey is made of what people's edits leave alone.
func memoKey(p *plan.Plan) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "memo %q %q", p.Slug, p.Origin.Fingerprint)))
}

package prove

import (
	"context"
	"maps"
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/proof"
)

// request runs a result's test and its control. [Decide] reads the results.
func (p *Prover) request(ctx context.Context, r Result) proof.Request {
	return proof.Request{
		Tests: []proof.Test{r.Runs.Test, r.Control}, Files: []proof.File{r.File}, Race: r.Race,
		BaseFiles: p.newHelpers(ctx, r.File),
	}
}

func (p *Prover) pending(ctx context.Context, s *State) (*proof.Request, error) {
	request := p.request(ctx, s.Attempt.result("", ""))
	if s.Step == StepRun {
		return &request, nil
	}
	files, err := s.Attempt.Fix.files(p.Change.Head)
	if err != nil {
		return nil, err
	}
	request.Only, request.BaseFiles = proof.Head, nil
	for _, path := range slices.Sorted(maps.Keys(files)) {
		request.Fix = append(request.Fix, proof.File{Path: path, Content: files[path]})
	}
	return &request, nil
}

// newHelpers returns the change's test files with a helper that the test uses and the base lacks. Without them an
// old fault would pass for new code. The change's other tests stay away, since they may not build on the base.
func (p *Prover) newHelpers(ctx context.Context, test proof.File) []proof.File {
	parsed, err := p.Change.Head.Parser().Parse(ctx, test.Path, test.Content)
	if err != nil {
		return nil
	}
	var files []proof.File
	for _, changed := range p.Change.Scope.Files {
		if source.Role(changed.Kind) != source.RoleTest {
			continue
		}
		file, err := p.Change.Head.Parse(ctx, changed.Path)
		if err != nil {
			continue
		}
		known := parsed.Symbols
		if old, err := p.Change.Base.Parse(ctx, changed.Path); err == nil {
			known = slices.Concat(known, old.Symbols)
		}
		isNeeded := func(helper *syntax.Symbol) bool {
			return parsed.Tokens.Has(helper.Name) && !slices.ContainsFunc(known, func(other *syntax.Symbol) bool {
				return other.Name == helper.Name && len(other.Params) == len(helper.Params)
			})
		}
		if slices.ContainsFunc(source.Helpers(file, source.RoleTest), isNeeded) {
			files = append(files, proof.File{Path: changed.Path, Content: file.Source})
		}
	}
	return files
}

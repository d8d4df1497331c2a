package reach

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/rank"
	"github.com/testplan/testplan/internal/code/source"
)

// FaultTools lists the failpoints in the changed files, and then the repository's own tools that lie nearest.
func FaultTools(tree *source.Tree, symbols []*rank.Symbol) []source.FaultTool {
	const mostFiles, mostFailpoints, mostTools = 3, 4, 6
	var tools []source.FaultTool
	var near []string
	for _, s := range symbols {
		if len(near) == mostFiles || slices.Contains(near, s.File.Path) {
			continue
		}
		near = append(near, s.File.Path)
		points := source.Failpoints(s.File.Path, s.File.New)
		line := s.RiskiestLine()
		away := func(point source.FaultTool) int { return max(point.Line-line, line-point.Line) }
		slices.SortStableFunc(points, func(a, b source.FaultTool) int { return away(a) - away(b) })
		tools = append(tools, points[:min(len(points), mostFailpoints-len(tools))]...)
	}
	others := tree.FaultTools(near)
	return append(tools, others[:min(len(others), mostTools)]...)
}

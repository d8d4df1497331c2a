package codediff

import (
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	logLevels = words.Of(`debug debugf debugw info infof infow warn warnf warnw warning warningf notice noticef
		trace tracef printf println eprintln print logf`)
	loggers    = words.Of("log logger logging lg slog klog console tracing zap metrics metric prometheus")
	logVerbs   = words.Of("error errorf errorw exception log with check")
	logMacros  = words.Of("log error")
	logQueries = words.Of("isdebugenabled istraceenabled isinfoenabled isenabledfor")
	metering   = words.Of("inc dec observe incrcounter measuresince setgauge withlabelvalues")
)

// steps lists the nodes of a body in source order, without blocks and without what only logs or counts.
func steps(body []*syntax.Node) []*syntax.Node { return appendSteps(nil, body) }

func appendSteps(all, nodes []*syntax.Node) []*syntax.Node {
	for _, node := range nodes {
		if Observes(node) {
			continue
		}
		if node.Kind != syntax.Block {
			all = append(all, node)
		}
		all = appendSteps(appendSteps(appendSteps(all, node.Inner), node.Body), node.Else)
	}
	return all
}

// Observes reports whether a node only logs or counts.
func Observes(node *syntax.Node) bool {
	if node.Kind != syntax.Call {
		simpleIf := node.Kind == syntax.If && len(node.Else) == 0 && len(node.Inner) == 1
		return simpleIf && logQueries.Is(node.Inner[0].Name)
	}
	if node.Parent != nil && node.Parent.Kind == syntax.Assign {
		return false // its result is used
	}
	worded := false
	for _, arg := range node.Args {
		worded = worded || len(arg) > 0 && arg[0].Kind == syntax.String && strings.Contains(arg[0].Text, " ")
	}
	if len(node.Target) == 0 {
		return logLevels.Is(node.Name) || worded && logMacros.Ends(node.Name)
	}
	logger := loggers.Ends(node.Target.LastName())
	if logger {
		return logLevels.Is(node.Name) || logVerbs.Is(node.Name) || metering.Is(node.Name)
	}
	return worded && logLevels.Is(node.Name)
}

// Head is what a step says itself, without the statements and closures that it holds.
func Head(step *syntax.Node) syntax.Tokens {
	switch step.Kind {
	case syntax.If, syntax.Loop, syntax.Switch, syntax.Case, syntax.With, syntax.Catch:
		return beforeNested(step.Value, step)
	case syntax.Closure, syntax.Try, syntax.Defer, syntax.Spawn, syntax.Block:
		return nil
	}
	return beforeNested(step.Tokens, step)
}

// beforeNested cuts tokens where a closure or a branch within the step begins.
func beforeNested(tokens syntax.Tokens, step *syntax.Node) syntax.Tokens {
	for inner := range syntax.Walk(step.Inner) {
		if len(inner.Body) == 0 || len(inner.Tokens) == 0 {
			continue
		}
		for i, token := range tokens {
			if token.Offset == inner.Tokens[0].Offset {
				return tokens[:i]
			}
		}
	}
	return tokens
}

// key is the same for steps that say the same.
func key(step *syntax.Node) string {
	return string(step.Kind) + " " + step.Name + " " + Head(step).Key()
}

// CallName spells a call without its arguments: s.wal.Sync.
func CallName(call *syntax.Node) string {
	const longestTarget = 12
	switch {
	case len(call.Target) == 0:
		return call.Name
	case len(call.Target) > longestTarget:
		return strings.TrimPrefix(call.Target.LastName()+"."+call.Name, ".")
	}
	separator := "."
	if len(call.Tokens) > len(call.Target) && call.Tokens[0] == call.Target[0] {
		if next := call.Tokens[len(call.Target)].Text; next == "->" || next == "::" {
			separator = next
		}
	}
	return call.Target.String() + separator + call.Name
}

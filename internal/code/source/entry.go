package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
)

// Entry is a way in which control comes into a system. It is empty for an ordinary function.
type Entry string

// The kinds of entry point.
const (
	EntryRPC      Entry = "RPC handler"
	EntryRoute    Entry = "HTTP handler"
	EntryJob      Entry = "background loop"
	EntryRecovery Entry = "recovery"
	EntryMain     Entry = "start-up"
)

var (
	routeAttribute = regexp.MustCompile(
		`^(@(\w+\.(route|get|post|put|delete|patch)\(|\w+Mapping|Path\(|GET|POST|Get\(|Post\()` +
			`|#\[(get|post|put|delete)\()`)
	routeName   = regexp.MustCompile(`^(ServeHTTP|do_?(GET|POST|PUT|DELETE|PATCH|Get|Post))`)
	handlerName = regexp.MustCompile(`^_?([hH]andle|[pP]rocess|on|[sS]erve)[A-Z_]|^[sS]tep$|^channelRead`)
	messageType = regexp.MustCompile(`(?i)(request|req|rpc|msg|message|client)$`)
	loopName    = regexp.MustCompile(
		`^_?[rR]un|(?i)(loop|monitor|worker|cron|daemon|background|periodic|janitor|reaper)`)
	recoveryName = regexp.MustCompile(`^_?(?i:recover|replay|restore|bootstrap)`)
	waitingCall  = regexp.MustCompile(`(?i)sleep|tick|wait|recv|poll|take|select`)
)

// EntryOf tells from a function's name, signature and shape whether it is an entry point.
func EntryOf(symbol *syntax.Symbol) Entry {
	switch {
	case !symbol.Callable() || symbol.Abstract:
	case isRoute(symbol):
		return EntryRoute
	case isRPC(symbol):
		return EntryRPC
	case recoveryName.MatchString(symbol.Name):
		return EntryRecovery
	case symbol.Name == "main":
		return EntryMain
	case loopName.MatchString(symbol.Name) && waitsInLoop(symbol) || strings.HasSuffix(symbol.Name, "Cron"):
		return EntryJob
	}
	return ""
}

func isRoute(function *syntax.Symbol) bool {
	return routeName.MatchString(function.Name) ||
		slices.ContainsFunc(function.Attributes, routeAttribute.MatchString) ||
		takes(function, func(name string) bool { return name == "ResponseWriter" })
}

func isRPC(function *syntax.Symbol) bool {
	isResponse := func(t syntax.Token) bool { return strings.HasSuffix(t.Text, "Response") }
	answers := function.Public && slices.ContainsFunc(function.Type, isResponse) ||
		takes(function, func(name string) bool { return name == "RPC" })
	return answers && takes(function, func(name string) bool { return strings.HasSuffix(name, "Request") }) ||
		handlerName.MatchString(function.Name) && takes(function, messageType.MatchString)
}

// takes reports whether a parameter's type has a matching name. A parameter without a type is judged by its own name.
func takes(function *syntax.Symbol, matches func(name string) bool) bool {
	return slices.ContainsFunc(function.Params, func(p syntax.Param) bool {
		if len(p.Type) == 0 {
			return matches(p.Name)
		}
		return slices.ContainsFunc(p.Type, func(t syntax.Token) bool { return matches(t.Text) })
	})
}

func waitsInLoop(symbol *syntax.Symbol) bool {
	for node := range syntax.Walk(symbol.Body) {
		if (node.Kind == syntax.Receive || waitingCall.MatchString(node.Name)) && node.Enclosing(syntax.Loop) != nil {
			return true
		}
	}
	return false
}

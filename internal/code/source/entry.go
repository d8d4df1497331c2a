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
	routeAttribute = regexp.MustCompile(`^(@(\w+\.(route|get|post|put|delete|patch)\(|\w+Mapping|Path\(|GET|POST|Get\(|Post\()|#\[(get|post|put|delete)\()`)
	routeName      = regexp.MustCompile(`^(ServeHTTP|do_?(GET|POST|PUT|DELETE|PATCH|Get|Post))`)
	handlerName    = regexp.MustCompile(`^_?([hH]andle|[pP]rocess|on|[sS]erve)[A-Z_]|^[sS]tep$|^channelRead|[a-z]Command$`)
	messageType    = regexp.MustCompile(`(?i)(request|req|rpc|msg|message|client)$`)
	loopName       = regexp.MustCompile(`^_?[rR]un|(?i)(loop|monitor|worker|cron|daemon|background|periodic|janitor|reaper)`)
	recoveryName   = regexp.MustCompile(`^_?(?i:recover|replay|restore|bootstrap)`)
	waitingCall    = regexp.MustCompile(`(?i)sleep|tick|wait|recv|poll|take|select`)
)

// EntryOf tells from a function's name, signature and shape whether it is an entry point.
func EntryOf(symbol *syntax.Symbol) Entry {
	takes := func(matches func(string) bool) bool {
		return slices.ContainsFunc(symbol.Params, func(p syntax.Param) bool {
			return slices.ContainsFunc(p.Type, func(t syntax.Token) bool { return matches(t.Text) }) || len(p.Type) == 0 && matches(p.Name)
		})
	}
	isRequest := func(name string) bool { return strings.HasSuffix(name, "Request") }
	isResponse := func(t syntax.Token) bool { return strings.HasSuffix(t.Text, "Response") }
	switch {
	case !symbol.Callable() || symbol.Abstract:
	case routeName.MatchString(symbol.Name) || slices.ContainsFunc(symbol.Attributes, routeAttribute.MatchString) ||
		takes(func(name string) bool { return name == "ResponseWriter" }):
		return EntryRoute
	case takes(isRequest) && (symbol.Public && slices.ContainsFunc(symbol.Type, isResponse) || takes(func(name string) bool { return name == "RPC" })),
		handlerName.MatchString(symbol.Name) && takes(messageType.MatchString):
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

func waitsInLoop(symbol *syntax.Symbol) bool {
	for node := range syntax.Walk(symbol.Body) {
		if (node.Kind == syntax.Receive || waitingCall.MatchString(node.Name)) && node.Enclosing(syntax.Loop) != nil {
			return true
		}
	}
	return false
}

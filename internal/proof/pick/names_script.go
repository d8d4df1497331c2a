package pick

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// The first two match tokens with a space between each.
var (
	testCall = regexp.MustCompile(`(^|[^.] )(it|test|describe) [(.]`)
	// setUpCall matches a hook, or a call that sets up the tool.
	setUpCall   = regexp.MustCompile(`^((test \. )?(before|after)(Each|All)? \(|(vi|jest|this) \.)`)
	quoteEscape = regexp.MustCompile("\\\\(['\"`\\\\])")
)

func (r *reading) script() {
	if r.role != source.RoleTest {
		return
	}
	callsTest := func(statement *syntax.Node) bool { return testCall.MatchString(statement.Tokens.Key()) }
	if len(r.cases) == 0 && !language.IsTestFile(r.path) && !slices.ContainsFunc(r.TopLevel, callsTest) {
		return // It is a helper.
	}
	for _, test := range r.cases {
		r.named(test, "", title(test.Tokens))
	}
	// Any call that is made while the file loads may declare tests, by an alias or through a helper.
	for _, statement := range r.TopLevel {
		if statement.Tokens.Has("(") && !setUpCall.MatchString(statement.Tokens.Key()) || callsTest(statement) {
			r.unnamed(statement.Tokens)
		}
	}
	for _, symbol := range r.others() {
		if testCall.MatchString(symbol.Tokens.Key()) {
			r.unnamed(symbol.Tokens)
		}
	}
}

// title returns the title that a call gives its test, or nothing where it takes running the call to tell.
func title(call syntax.Tokens) string {
	open, calls := 0, 0
	for i := 0; i < len(call); i++ {
		if length := call[i:].Bracketed(); length > 0 {
			open, calls, i = i, calls+1, i+length-1
		}
	}
	callee, args := call[:open], call[open+1:]
	isGroup := callee.Has("describe") || callee.Has("suite")
	if isGroup || len(args) < 2 || args[0].Kind != syntax.String || args[1].Text != "," {
		return ""
	}
	text := strings.TrimSuffix(args[0].Text[1:], args[0].Text[:1])
	hasTable := calls > 1 || callee.Has("each")
	isFilledIn := hasTable && strings.ContainsAny(text, "%$") || args[0].Text[0] == '`' && strings.Contains(text, "${")
	if isFilledIn || strings.ContainsAny(quoteEscape.ReplaceAllString(text, ""), "\\\n") {
		return ""
	}
	return quoteEscape.ReplaceAllString(text, "$1")
}

package signal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var valueRules = []*Rule{
	{
		ID: "default-changed", Weight: fair, Pitfalls: []string{"config-default"}, check: defaultChanged,
		Why: "Everyone who set nothing gets new behaviour on upgrade, and tests usually set their own value.",
	},
	{
		ID: "zero-value-changed", Weight: fair, Pitfalls: []string{"id-collision"}, Topical: true, check: zeroValueChanged,
		Why: "Zero is often both a legal value and the mark of a missing one.",
	},
	{
		ID: "container-type-changed", Weight: fair, Pitfalls: []string{"data-race"}, Topical: true, check: containerTypeChanged,
		Why: "Unchanged code may rely on the old container's order, duplicates, thread safety or way of being walked.",
	},
	{
		ID: "integer-narrowed", Weight: fair, Pitfalls: []string{"id-collision", "mixed-version"}, check: integerNarrowed,
		Why: "A narrower or differently signed integer wraps at values that a long-lived system reaches.",
	},
	{
		ID: "return-changed", Weight: weak, Pitfalls: []string{"error-swallowed"}, Topical: true, check: returnChanged,
		Why: "Unchanged callers still read the result as they did before.",
	},
	{
		ID: "state-write-removed", Weight: weak, Pitfalls: []string{"stale-read"}, Topical: true, check: stateWriteRemoved,
		Why: "The other users of a field go on seeing a value that used to be replaced here.",
	},
}

var (
	defaults   = words.Of("default defaults")
	tunables   = words.Of("timeout interval max min limit size ttl threshold retries delay period capacity enabled enable")
	containers = words.Of(`map set list vec array deque queue dict hashmap hashset btreemap btreeset treemap treeset arraylist linkedlist
		vecdeque vector record concurrenthashmap linkedhashmap unorderedmap unorderedset ordereddict defaultdict chan`)
)

func defaultChanged(s *site) {
	if !s.Modified() {
		return
	}
	before, after := s.Before, s.After
	if !after.Callable() && len(before.Value) > 0 && !before.Value.Equal(after.Value) && isLiteral(before.Value) &&
		(defaults.In(after.Name) || tunables.In(after.Name) || defaults.In(after.Owner)) {
		s.reportAt(after.Line, false, after.Name, "%s was %s, now %s", code(after.Name), before.Value, after.Value)
	}
	for _, param := range after.Params {
		at := slices.IndexFunc(before.Params, func(old syntax.Param) bool { return old.Name == param.Name })
		if at >= 0 && len(param.Default) > 0 && len(before.Params[at].Default) > 0 && !param.Default.Equal(before.Params[at].Default) {
			s.reportAt(after.Line, false, param.Name, "%s was %s, now %s", code(param.Name), before.Params[at].Default, param.Default)
		}
	}
	for _, entry := range slices.Concat(s.reworded(syntax.Init), s.reworded(syntax.Assign)) {
		old, name := s.Twin(entry), entry.Name
		if entry.Kind == syntax.Assign {
			name = entry.Target.LastName()
		}
		if entry.Target.Equal(old.Target) && isLiteral(old.Value) && isLiteral(entry.Value) &&
			(defaults.In(after.Name) || defaults.In(name) || tunables.In(name)) {
			s.report(entry, name, "%s was %s, now %s", code(name), old.Value, entry.Value)
		}
	}
}

// isLiteral reports whether a value is a short constant expression, such as 5 * time.Second.
func isLiteral(value syntax.Tokens) bool {
	const longest = 12
	return len(value) <= longest && slices.ContainsFunc(value, func(token syntax.Token) bool {
		return token.Kind == syntax.Number || isTruth(token.Text) || len(value) == 1 && token.Kind == syntax.String
	})
}

func isTruth(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func isZero(token syntax.Token) bool { return strings.TrimRight(token.Text, "LlUu") == "0" }

// zeroTest returns what a condition compares with zero or minus one, and how.
func zeroTest(condition syntax.Tokens) (subject syntax.Tokens, test string) {
	for _, either := range terms(condition, "||") {
		for _, term := range terms(either, "&&") {
			at := slices.IndexFunc(term, func(token syntax.Token) bool { return slices.Contains(comparisons, token.Text) })
			if at > 0 && (len(term) == at+2 && isZero(term[at+1]) || strings.ReplaceAll(term[at+1:].Key(), " ", "") == "-1") {
				return term[:at], term[at:].Key()
			}
		}
	}
	return nil, ""
}

func zeroValueChanged(s *site) {
	for _, branch := range s.reworded(syntax.If) {
		old := s.Twin(branch)
		subject, test := zeroTest(branch.Value)
		oldSubject, oldTest := zeroTest(old.Value)
		if subject != nil && subject.Equal(oldSubject) && test != oldTest {
			s.report(branch, subject.String(), "%s was %s, which treats zero differently", branch, old)
		}
	}
	for _, assign := range slices.Concat(s.reworded(syntax.Assign), s.reworded(syntax.Init)) {
		old := s.Twin(assign)
		unset := func(value syntax.Tokens) bool {
			return len(value) == 1 && isZero(value[0]) || strings.ReplaceAll(value.Key(), " ", "") == "-1"
		}
		if assign.Target.Equal(old.Target) && isLiteral(old.Value) && isLiteral(assign.Value) && len(assign.Value)+len(old.Value) <= 3 &&
			(unset(old.Value) || unset(assign.Value)) {
			s.report(assign, spell(assign), "%s was %s", assign, old)
		}
	}
}

// containerOf names the kind of container that a declaration has, or is empty.
func containerOf(declared ...syntax.Tokens) string {
	for _, tokens := range declared {
		for i, token := range tokens {
			switch {
			case token.Kind != syntax.String && containers.Is(token.Text):
				return strings.ToLower(token.Text)
			case token.Text == "[" && i+1 < len(tokens) && tokens[i+1].Text == "]":
				return "list"
			case token.Text == "{" && i == 0:
				return "dict"
			}
		}
	}
	return ""
}

func containerTypeChanged(s *site) {
	if !s.Modified() {
		return
	}
	differ := func(before, after syntax.Tokens) bool {
		return containerOf(before) != "" && containerOf(after) != "" && containerOf(before) != containerOf(after)
	}
	if name := s.After.Name; differ(s.Before.Type, s.After.Type) {
		s.reportAt(s.After.Line, false, name, "%s was %s, now %s", code(name), s.Before.Type, s.After.Type)
	} else if differ(s.Before.Value, s.After.Value) {
		s.reportAt(s.After.Line, false, name, "%s was %s, now %s", code(name), s.Before.Value, s.After.Value)
	}
	for _, assign := range s.reworded(syntax.Assign) {
		const longest = 16 // a longer value computes something
		old := s.Twin(assign)
		if assign.Target.Equal(old.Target) && len(assign.Value) < longest && len(old.Value) < longest && differ(old.Value, assign.Value) {
			s.report(assign, assign.Target.String(), "%s was %s, now %s", assign.Target, old.Value, assign.Value)
		}
	}
}

// bitsOf says how many bits an integer type has for positive values. It is 0 for other types.
func bitsOf(declared syntax.Tokens) int {
	name := strings.TrimSuffix(declared.Key(), "_t")
	if bits, known := map[string]int{"long": 63, "long long": 63, "short": 15, "int": 31, "size": 64, "usize": 64}[name]; known {
		return bits
	}
	prefix := strings.TrimRight(name, "0123456789")
	bits, _ := strconv.Atoi(name[len(prefix):])
	switch prefix {
	case "uint", "u":
		return bits
	case "int", "i":
		return max(bits-1, 0)
	}
	return 0
}

func integerNarrowed(s *site) {
	if !s.Modified() || s.file.language == syntax.Go && s.After.Type.Key() == "int" {
		return
	}
	if now := bitsOf(s.After.Type); now > 0 && now < bitsOf(s.Before.Type) {
		s.reportAt(s.After.Line, false, s.After.Name, "%s was %s, now %s", code(s.After.Name), s.Before.Type, s.After.Type)
	}
}

func returnChanged(s *site) {
	if !s.Modified() || !s.Before.Type.Equal(s.After.Type) {
		return // the compiler sends the author to every caller
	}
	plain := func(value syntax.Tokens) bool {
		return len(value) == 1 && (isNothing(value[0]) || isTruth(value[0].Text) || value[0].Kind == syntax.Number)
	}
	for _, exit := range s.reworded(syntax.Return) {
		old := s.Twin(exit)
		if len(old.Args) != len(exit.Args) || exit.Enclosing(syntax.Closure) != nil || exit.Parent != nil && s.Twin(exit.Parent) != old.Parent {
			continue
		}
		for i, result := range exit.Args {
			if !result.Equal(old.Args[i]) && (plain(result) || plain(old.Args[i]) || len(terms(result, "&&")) != len(terms(old.Args[i], "&&"))) {
				s.report(exit, result.String(), "it returns %s where it returned %s", result, old.Args[i])
			}
		}
	}
}

func stateWriteRemoved(s *site) {
	for _, assign := range s.removed(syntax.Assign) {
		field := assign.Target.LastName()
		if assign.Name == ":=" || len(assign.Target) < 3 || assign.Target.Has(",") || codediff.Declares(s.Before, assign.Target[0].Text) ||
			!s.file.names()[field] {
			continue
		}
		stillSet := func(step *syntax.Node) bool { return step.Kind == syntax.Assign && step.Target.LastName() == field }
		if !slices.ContainsFunc(s.New, stillSet) {
			s.report(assign, assign.Target.String(), "%s is no longer set here", assign.Target)
		}
	}
}

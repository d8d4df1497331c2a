package signal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var valueRules = []*Rule{
	{
		ID: "default-changed", Weight: fair, check: defaultChanged,
		Pitfalls: []string{"config-default"},
		Why:      "Everyone who set nothing gets new behaviour on upgrade, and tests usually set their own value.",
	},
	{
		ID: "zero-value-changed", Weight: fair, Topical: true, check: zeroValueChanged,
		Pitfalls: []string{"id-collision"},
		Why:      "Zero is often both a legal value and the mark of a missing one.",
	},
	{
		ID: "container-type-changed", Weight: fair, Topical: true, check: containerTypeChanged,
		Pitfalls: []string{"data-race"},
		Why: "Unchanged code may rely on the old container's order, duplicates, " +
			"thread safety or way of being walked.",
	},
	{
		ID: "integer-narrowed", Weight: fair, check: integerNarrowed,
		Pitfalls: []string{"id-collision", "mixed-version"},
		Why:      "A narrower or differently signed integer wraps at values that a long-lived system reaches.",
	},
	{
		ID: "return-changed", Weight: weak, Topical: true, check: returnChanged,
		Pitfalls: []string{"error-swallowed"},
		Why:      "Unchanged callers still read the result as they did before.",
	},
	{
		ID: "state-write-removed", Weight: weak, Topical: true, check: stateWriteRemoved,
		Pitfalls: []string{"stale-read"},
		Why:      "The other users of a field go on seeing a value that used to be replaced here.",
	},
}

var (
	defaults = words.Of("default defaults")
	tunables = words.Of(`timeout interval max min limit size ttl threshold retries delay period capacity
		enabled enable`)
	containers = words.Of(`map set list vec array deque queue dict hashmap hashset btreemap btreeset treemap treeset
		arraylist linkedlist vecdeque vector record concurrenthashmap linkedhashmap unorderedmap unorderedset
		ordereddict defaultdict chan`)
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
		if at < 0 {
			continue
		}
		old := before.Params[at].Default
		if len(old) > 0 && len(param.Default) > 0 && !param.Default.Equal(old) {
			s.reportAt(after.Line, false, param.Name, "%s was %s, now %s", code(param.Name), old, param.Default)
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

func isFalse(value syntax.Tokens) bool { return strings.EqualFold(value.Key(), "false") }

func isZero(value syntax.Tokens) bool {
	return len(value) == 1 && strings.TrimRight(value[0].Text, "LlUu") == "0"
}

// meansUnset reports whether a value is 0 or -1, the usual marks of a missing number.
func meansUnset(value syntax.Tokens) bool {
	return isZero(value) || strings.ReplaceAll(value.Key(), " ", "") == "-1"
}

// zeroTest returns what a condition compares with zero or minus one, and how.
func zeroTest(condition syntax.Tokens) (subject syntax.Tokens, test string) {
	for _, either := range terms(condition, "||") {
		for _, term := range terms(either, "&&") {
			at := slices.IndexFunc(term, func(t syntax.Token) bool { return slices.Contains(comparisons, t.Text) })
			if at > 0 && meansUnset(term[at+1:]) {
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
		bothNumbers := isLiteral(old.Value) && isLiteral(assign.Value) && len(assign.Value)+len(old.Value) <= 3
		if bothNumbers && assign.Target.Equal(old.Target) && (meansUnset(old.Value) || meansUnset(assign.Value)) {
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
		short := len(assign.Value) < longest && len(old.Value) < longest
		if short && assign.Target.Equal(old.Target) && differ(old.Value, assign.Value) {
			s.report(assign, assign.Target.String(), "%s was %s, now %s", assign.Target, old.Value, assign.Value)
		}
	}
}

var namedIntegerBits = map[string]int{"long": 63, "long long": 63, "short": 15, "int": 31, "size": 64, "usize": 64}

// bitsOf says how many bits an integer type has for positive values. It is 0 for other types.
func (s *site) bitsOf(declared syntax.Tokens) int {
	name := strings.TrimSuffix(declared.Key(), "_t")
	if s.file.semantics.WideInt && (name == "int" || name == "uint") {
		name += "64"
	}
	if bits, known := namedIntegerBits[name]; known {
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
	if !s.Modified() {
		return
	}
	name, before, after := s.After.Name, s.Before.Type, s.After.Type
	if now := s.bitsOf(after); now > 0 && now < s.bitsOf(before) {
		s.reportAt(s.After.Line, false, name, "%s was %s, now %s", code(name), before, after)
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
		moved := exit.Parent != nil && s.Twin(exit.Parent) != old.Parent
		if moved || len(old.Args) != len(exit.Args) || exit.Enclosing(syntax.Closure) != nil {
			continue
		}
		for i, result := range exit.Args {
			was := old.Args[i]
			otherTerms := len(terms(result, "&&")) != len(terms(was, "&&"))
			if !result.Equal(was) && (plain(result) || plain(was) || otherTerms) {
				s.report(exit, result.String(), "it returns %s where it returned %s", result, was)
			}
		}
	}
}

func stateWriteRemoved(s *site) {
	stillSet := map[string]bool{}
	for _, step := range s.New {
		if step.Kind == syntax.Assign {
			stillSet[step.Target.LastName()] = true
		}
	}
	for _, assign := range s.removed(syntax.Assign) {
		field := assign.Target.LastName()
		setsOneField := assign.Name != ":=" && len(assign.Target) >= 3 && !assign.Target.Has(",")
		if !setsOneField || s.oldLocals[assign.Target[0].Text] || !s.file.names()[field] {
			continue
		}
		if !stillSet[field] {
			s.report(assign, assign.Target.String(), "%s is no longer set here", assign.Target)
		}
	}
}

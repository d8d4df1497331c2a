package surface

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/schema"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// coded marks the enums whose numbers are likely to be sent or stored.
var coded = words.Of("type kind op opcode code msg message entry record tag cmd command version format")

type member struct {
	*syntax.Symbol
	number int64
}

// membersOf numbers the constants of enums, Go's iota among them.
func membersOf(file *syntax.File) []member {
	var members []member
	next, counting, owner := int64(0), false, ""
	for _, symbol := range file.Symbols {
		if symbol.Kind != syntax.Constant || symbol.Test {
			counting = false
			continue
		}
		literal, err := strconv.ParseInt(symbol.Value.Key(), 0, 64)
		switch opens := symbol.Owner != "" && (!counting || symbol.Owner != owner); {
		case err == nil && (symbol.Owner != "" || len(symbol.Type) > 0):
			next, counting = literal, true
		case symbol.Value.Has("iota"), opens && len(symbol.Value) == 0:
			next, counting = 0, true
		case len(symbol.Value) > 0:
			counting = false
		}
		owner = symbol.Owner
		if counting && symbol.Name != "_" {
			members = append(members, member{symbol, next})
		}
		next++
	}
	return members
}

// isSerializedEnum reports whether an enum's attributes give its numbers away, whatever its name.
func isSerializedEnum(file *syntax.File, enum string) bool {
	return slices.ContainsFunc(file.Symbols, func(s *syntax.Symbol) bool {
		return s.Kind == syntax.Type && s.Name == enum && isSerialized(s)
	})
}

// compareEnums reports the first member of each enum that has another number than it had.
func compareEnums(file *codediff.File) []schema.Change {
	numbers := map[string]int64{}
	for _, m := range membersOf(file.Before) {
		numbers[m.FullName()] = m.number
	}
	var changes []schema.Change
	var reported []string
	for _, m := range membersOf(file.After) {
		enum := m.Owner
		if enum == "" {
			enum = m.Type.String()
		}
		old, existed := numbers[m.FullName()]
		if !existed || old == m.number || slices.Contains(reported, enum) {
			continue
		}
		if coded.In(enum) || isSerializedEnum(file.After, enum) {
			reported = append(reported, enum)
			const effect = "%s is renumbered from %d to %d, so a number that was sent or stored means another member"
			changes = append(changes, schema.Change{
				Kind: kindOf(enum, file.Path), Name: enum + "." + m.Name, Line: m.Line, Hazard: schema.Incompatible,
				Effect: fmt.Sprintf(effect, codediff.Quote(m.Name), old, m.number),
			})
		}
	}
	return changes
}

package surface

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/schema"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

// tagKeys are the struct tags whose value starts with a field's name in the data.
const tagKeys = "json|yaml|toml|msgpack|codec|bson|cbor|xml|db|avro"

var (
	serializer = regexp.MustCompile(`\b(protobuf|` + tagKeys + `):"|Serialize|Deserialize|\b(serde|prost)\b|` +
		`\b(En|De)code\b|@Json|@SerializedName|@Column|@Entity`)
	storedName = regexp.MustCompile(`(?:\b(?:` + tagKeys + `):|rename ?= ?|` +
		`@(?:JsonProperty|SerializedName)\( ?(?:value ?= ?)?)"([^",]+)`)
	onDisk = words.Of(`wal snapshot* manifest disk file* stor* persist* record* journal checkpoint* meta* segment*
		table* state db`)
	settings = words.Of("config* conf cfg option* opts settings flags")
)

func kindOf(owner, path string) schema.Kind {
	switch {
	case settings.Ends(owner):
		return schema.Config
	case onDisk.In(owner) || onDisk.In(path):
		return schema.Disk
	}
	return schema.Wire
}

// record is a type that a serializer reads and writes by its fields.
type record struct {
	owner  *syntax.Symbol
	fields []*syntax.Symbol
}

func recordsOf(file *syntax.File) []record {
	var all []record
	for _, symbol := range file.Symbols {
		switch last := len(all) - 1; {
		case symbol.Test:
		case symbol.Kind == syntax.Type:
			all = append(all, record{owner: symbol})
		case last >= 0 && all[last].owner.Name == symbol.Owner && isEncoded(symbol, file.Language):
			all[last].fields = append(all[last].fields, symbol)
		}
	}
	return slices.DeleteFunc(all, func(r record) bool {
		return !isSerialized(r.owner) && !slices.ContainsFunc(r.fields, isSerialized)
	})
}

// isEncoded reports whether a symbol is a field that a serializer would write.
func isEncoded(field *syntax.Symbol, lang language.Language) bool {
	hidden := !field.Public && lang.Facts().Semantics.EncodesOnlyPublicFields
	excluded := slices.Contains(field.Modifiers, "transient") || slices.Contains(field.Modifiers, "static")
	return field.Kind == syntax.Field && !hidden && !excluded
}

func isSerialized(symbol *syntax.Symbol) bool {
	return slices.ContainsFunc(symbol.Attributes, serializer.MatchString) ||
		slices.Contains(symbol.Supers, "Serializable")
}

// nameInData is what a field is called in the data.
func nameInData(field *syntax.Symbol) string {
	if match := storedName.FindStringSubmatch(strings.Join(field.Attributes, " ")); match != nil {
		return match[1]
	}
	return field.Name
}

// compareRecords says what a change to serialized fields means for the other version.
func compareRecords(file *codediff.File) []schema.Change {
	var changes []schema.Change
	before := map[string]record{}
	for _, r := range recordsOf(file.Before) {
		before[r.owner.Name] = r
	}
	for _, now := range recordsOf(file.After) {
		old, existed := before[now.owner.Name]
		if !existed {
			continue
		}
		add := func(field *syntax.Symbol, hazard schema.Hazard, effect string) {
			changes = append(changes, schema.Change{
				Kind: kindOf(now.owner.Name, file.Path), Name: field.FullName(), Line: field.Line,
				AtBase: !slices.Contains(now.fields, field), Hazard: hazard, Effect: effect,
			})
		}
		for _, field := range now.fields {
			if hazard, effect := compareField(counterpart(field, old), field, file.Language()); effect != "" {
				add(field, hazard, effect)
			}
		}
		for _, field := range old.fields {
			if counterpart(field, now) == nil && nameInData(field) != "-" {
				const gone = " is gone: an old reader finds it empty, and what an old writer puts there is lost"
				add(field, schema.Incompatible, codediff.Quote(nameInData(field))+gone)
			}
		}
	}
	return changes
}

func counterpart(field *syntax.Symbol, other record) *syntax.Symbol {
	for _, candidate := range other.fields {
		if candidate.Name == field.Name || nameInData(candidate) == nameInData(field) && nameInData(field) != "-" {
			return candidate
		}
	}
	return nil
}

func compareField(old, now *syntax.Symbol, lang language.Language) (schema.Hazard, string) {
	name, tags := codediff.Quote(nameInData(now)), strings.Join(now.Attributes, " ")
	optional := now.Type.Has("Option") || strings.Contains(tags, "default") || strings.Contains(tags, "skip")
	switch {
	case old == nil && nameInData(now) == "-":
	case old == nil && !optional && lang.Facts().Semantics.DecodingNeedsEveryField:
		const effect = " is new and has no default of its own, so data from an old writer may not decode"
		return schema.Incompatible, name + effect
	case old == nil:
		const effect = " is new: an old reader drops it, and data from an old writer has its zero value"
		return schema.Compatible, name + effect
	case nameInData(old) != nameInData(now):
		was := codediff.Quote(nameInData(old))
		return schema.Incompatible, was + " is now written as " + name + ", and each version misses the other's"
	case !old.Type.Equal(now.Type):
		was, is := codediff.Quote(old.Type.String()), codediff.Quote(now.Type.String())
		return schema.Incompatible, fmt.Sprintf("%s was %s and is now %s", name, was, is)
	case !slices.Equal(old.Attributes, now.Attributes) && (isSerialized(old) || isSerialized(now)):
		return schema.Compatible, fmt.Sprintf("%s is now tagged %s", name, codediff.Quote(tags))
	}
	return schema.Compatible, ""
}

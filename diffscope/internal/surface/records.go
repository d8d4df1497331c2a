package surface

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/diffscope/internal/schema"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	serializer = regexp.MustCompile(`\b(json|yaml|toml|protobuf|msgpack|codec|bson|cbor|xml|db|avro):"|Serialize|Deserialize|\b(serde|prost)\b|\b(En|De)code\b|@Json|@SerializedName|@Column|@Entity`)
	storedName = regexp.MustCompile(`(?:\b(?:json|yaml|toml|msgpack|codec|bson|cbor|xml|db|avro):|rename ?= ?|@(?:JsonProperty|SerializedName)\( ?(?:value ?= ?)?)"([^",]+)`)
	onDisk     = words.Of("wal snapshot* manifest disk file* stor* persist* record* journal checkpoint* meta* segment* table* state db")
	settings   = words.Of("config* conf cfg option* opts settings flags")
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
		case symbol.Kind == syntax.Field && last >= 0 && all[last].owner.Name == symbol.Owner &&
			(symbol.Public || file.Language != syntax.Go) && !slices.Contains(symbol.Modifiers, "transient") && !slices.Contains(symbol.Modifiers, "static"):
			all[last].fields = append(all[last].fields, symbol)
		}
	}
	return slices.DeleteFunc(all, func(r record) bool { return !isSerialized(r.owner) && !slices.ContainsFunc(r.fields, isSerialized) })
}

func isSerialized(symbol *syntax.Symbol) bool {
	return slices.ContainsFunc(symbol.Attributes, serializer.MatchString) || slices.Contains(symbol.Supers, "Serializable")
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
				Kind: kindOf(now.owner.Name, file.Path), Name: field.FullName(), Line: field.Line, Hazard: hazard, Effect: effect,
				AtBase: !slices.Contains(now.fields, field),
			})
		}
		for _, field := range now.fields {
			if hazard, effect := compareField(counterpart(field, old), field, file.Language()); effect != "" {
				add(field, hazard, effect)
			}
		}
		for _, field := range old.fields {
			if counterpart(field, now) == nil && nameInData(field) != "-" {
				add(field, schema.Incompatible, fmt.Sprintf("%s is gone: an old reader finds it empty, and what an old writer puts there is lost", codediff.Quote(nameInData(field))))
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

func compareField(old, now *syntax.Symbol, language syntax.Language) (schema.Hazard, string) {
	name, tags := codediff.Quote(nameInData(now)), strings.Join(now.Attributes, " ")
	switch {
	case old == nil && nameInData(now) == "-":
	case old == nil && language == syntax.Rust && !now.Type.Has("Option") && !strings.Contains(tags, "default") && !strings.Contains(tags, "skip"):
		return schema.Incompatible, name + " is new and has no default of its own, so data from an old writer may not decode"
	case old == nil:
		return schema.Compatible, name + " is new: an old reader drops it, and data from an old writer has its zero value"
	case nameInData(old) != nameInData(now):
		return schema.Incompatible, fmt.Sprintf("%s is now written as %s, and each version misses the other's", codediff.Quote(nameInData(old)), name)
	case !old.Type.Equal(now.Type):
		return schema.Incompatible, fmt.Sprintf("%s was %s and is now %s", name, codediff.Quote(old.Type.String()), codediff.Quote(now.Type.String()))
	case !slices.Equal(old.Attributes, now.Attributes) && (isSerialized(old) || isSerialized(now)):
		return schema.Compatible, fmt.Sprintf("%s is now tagged %s", name, codediff.Quote(tags))
	}
	return schema.Compatible, ""
}

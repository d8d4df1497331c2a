package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Enums holds lists of allowed strings. A field takes one with the tag `enum:"name"`.
type Enums map[string][]string

// schema is a reply's JSON schema in the subset that every server takes: all keys required, no
// others allowed, no references and no ranges. Keys keep the order of the struct's fields, since a
// model writes them in that order and must reason before it concludes.
type schema struct {
	text     json.RawMessage
	compiled *jsonschema.Schema
}

func schemaOf(t reflect.Type, enums Enums) (*schema, error) {
	text, err := describeType(t, nil, enums)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	const location = "mem:///reply"
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	return &schema{json.RawMessage(text), compiled}, err
}

func describeType(t reflect.Type, allowed []string, enums Enums) (string, error) {
	switch t.Kind() {
	case reflect.String:
		if allowed == nil {
			return `{"type":"string"}`, nil
		}
		list, err := json.Marshal(allowed)
		return fmt.Sprintf(`{"type":"string","enum":%s}`, list), err
	case reflect.Int:
		return `{"type":"integer"}`, nil
	case reflect.Bool:
		return `{"type":"boolean"}`, nil
	case reflect.Slice:
		items, err := describeType(t.Elem(), allowed, enums)
		return fmt.Sprintf(`{"type":"array","items":%s}`, items), err
	case reflect.Struct:
		return describeStruct(t, enums)
	default:
		return "", fmt.Errorf("a reply cannot hold a %s", t)
	}
}

func describeStruct(t reflect.Type, enums Enums) (string, error) {
	var names, properties []string
	// As in encoding/json, the fields of an embedded struct count as the outer one's.
	for _, field := range reflect.VisibleFields(t) {
		if !field.IsExported() || field.Anonymous {
			continue
		}
		list := field.Tag.Get("enum")
		if list != "" && len(enums[list]) == 0 {
			return "", fmt.Errorf("%s.%s: no values for the enum %q", t, field.Name, list)
		}
		property, err := describeType(field.Type, enums[list], enums)
		if err != nil {
			return "", err
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name := `"` + key + `"`
		names, properties = append(names, name), append(properties, name+":"+property)
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(properties, ","), strings.Join(names, ",")), nil
}

// validate says what keeps a JSON document from fitting, in words that a model can act on.
func (s *schema) validate(document []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return err
	}
	if err := s.compiled.Validate(value); err != nil {
		return summarize(err)
	}
	return nil
}

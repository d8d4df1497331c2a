package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// description is an OpenAPI document whose schemas stay undecoded until they are needed.
type description struct {
	Paths      map[string]map[string]operation
	Webhooks   map[string]struct{ Post operation }
	Components struct {
		Schemas    map[string]json.RawMessage
		Parameters map[string]parameter
		Responses  map[string]message
	}

	mu       sync.Mutex
	compiler *jsonschema.Compiler
	compiled map[string]*jsonschema.Schema
}

type operation struct {
	OperationID string
	Parameters  []parameter
	RequestBody message
	Responses   map[string]message
}

type parameter struct {
	Ref      string `json:"$ref"`
	Name, In string
	Required bool
	Schema   json.RawMessage
}

// message is the body of a request or a reply.
type message struct {
	Ref      string `json:"$ref"`
	Required bool
	Content  map[string]struct{ Schema json.RawMessage }
}

func (m message) schema() json.RawMessage { return m.Content["application/json"].Schema }

func readDescription(npmPackage string) (*description, error) {
	text, err := os.ReadFile(packageFile(npmPackage, "generated/api.github.com.json"))
	if err != nil {
		return nil, err
	}
	d := &description{compiler: jsonschema.NewCompiler(), compiled: map[string]*jsonschema.Schema{}}
	d.compiler.UseLoader(d)
	d.compiler.AssertFormat()
	// The addresses of GitHub's bots hold "[bot]", which the format forbids.
	d.compiler.RegisterFormat(&jsonschema.Format{Name: "email", Validate: func(any) error { return nil }})
	if err := json.Unmarshal(text, d); err != nil {
		return nil, fmt.Errorf("%s: %w", npmPackage, err)
	}
	return d, nil
}

// Load hands the compiler a named schema when another first refers to it.
func (d *description) Load(url string) (any, error) {
	return decodeSchema(d.Components.Schemas[path.Base(url)], lenient)
}

// strictness says whether an object may have fields that its schema does not name. GitHub
// ignores those in a request, where they can only be a typo.
type strictness bool

const (
	lenient strictness = false
	strict  strictness = true
)

// validate checks a JSON document against a schema of the description.
func (d *description) validate(schema json.RawMessage, mode strictness, document []byte) error {
	compiled, err := d.compile(schema, mode)
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		return fmt.Errorf("not JSON: %w", err)
	}
	if err := compiled.Validate(value); !onlyLacksFork(err) {
		return err
	}
	return nil
}

// onlyLacksFork reports whether all that is wrong is a pull request's head repository being null.
// GitHub sends that once a fork is deleted, though its description allows it in only some places.
func onlyLacksFork(err error) bool {
	var failed *jsonschema.ValidationError
	if !errors.As(err, &failed) {
		return false
	}
	if len(failed.Causes) > 0 {
		isOther := func(cause *jsonschema.ValidationError) bool { return !onlyLacksFork(cause) }
		return !slices.ContainsFunc(failed.Causes, isOther)
	}
	mismatch, ok := failed.ErrorKind.(*kind.Type)
	atHeadRepo := strings.HasSuffix("/"+strings.Join(failed.InstanceLocation, "/"), "/head/repo")
	return ok && mismatch.Got == "null" && atHeadRepo
}

func (d *description) compile(schema json.RawMessage, mode strictness) (*jsonschema.Schema, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := fmt.Sprint(mode) + string(schema)
	if known := d.compiled[key]; known != nil {
		return known, nil
	}
	decoded, err := decodeSchema(schema, mode)
	if err != nil {
		return nil, err
	}
	url := fmt.Sprint("github:///inline/", len(d.compiled))
	if err := d.compiler.AddResource(url, decoded); err != nil {
		return nil, err
	}
	d.compiled[key], err = d.compiler.Compile(url)
	return d.compiled[key], err
}

func decodeSchema(text json.RawMessage, mode strictness) (any, error) {
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	toJSONSchema(schema, mode)
	return schema, err
}

// toJSONSchema rewrites, in place, where OpenAPI's dialect differs from JSON Schema.
func toJSONSchema(value any, mode strictness) {
	schema, isSchema := value.(map[string]any)
	if !isSchema {
		return
	}
	if ref, ok := schema["$ref"].(string); ok {
		schema["$ref"] = "github:///schemas/" + path.Base(ref)
	}
	delete(schema, "examples")
	properties, hasProperties := schema["properties"].(map[string]any)
	for _, property := range properties {
		toJSONSchema(property, mode)
	}
	toJSONSchema(schema["items"], mode)
	toJSONSchema(schema["additionalProperties"], mode)
	for keyword := range strings.FieldsSeq("allOf anyOf oneOf") {
		branches, _ := schema[keyword].([]any)
		for _, branch := range branches {
			toJSONSchema(branch, lenient)
		}
	}
	if mode == strict && hasProperties && schema["additionalProperties"] == nil {
		schema["additionalProperties"] = false
	}
	if schema["nullable"] == true {
		allowNull(schema)
	}
}

func allowNull(schema map[string]any) {
	otherwise := maps.Clone(schema)
	clear(schema)
	schema["if"], schema["else"] = map[string]any{"type": "null"}, otherwise
}

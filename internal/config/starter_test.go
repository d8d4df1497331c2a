package config

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/internal/catalog"
)

// uncommentedStarter turns on every example of the starter file.
func uncommentedStarter() string {
	_, examples, _ := strings.Cut(Starter, "\ngate: advisory\n")
	return "version: 1\ngate: advisory\n" + regexp.MustCompile(`(?m)^# ([a-z_]+:|  )`).ReplaceAllString(examples, "$1")
}

func TestStarterIsValidAndShowsEveryKey(t *testing.T) {
	if c := mustParse(t, Starter); c.Gate != Advisory {
		t.Errorf("the starter's gate is %s", c.Gate)
	}
	mustParse(t, uncommentedStarter())
	for key := range new(decoder).topLevel(new(Config)) {
		if !strings.Contains("\n"+uncommentedStarter(), "\n"+key+":") {
			t.Errorf("the starter does not show %q", key)
		}
	}
}

func TestSchemaHasTheParsersKeys(t *testing.T) {
	type schema struct {
		Properties map[string]schema
		Items      *schema
	}
	var root schema
	if err := json.Unmarshal([]byte(Schema), &root); err != nil {
		t.Fatal(err)
	}
	var d decoder
	for name, tt := range map[string]struct {
		parser fields
		schema schema
	}{
		"top":       {d.topLevel(new(Config)), root},
		"overrides": {d.overrideFields(new(Override)), *root.Properties["overrides"].Items},
		"pitfalls":  {d.pitfallFields(new(catalog.Pitfall), catalog.Default()), *root.Properties["pitfalls"].Items},
		"guide":     {d.guideFields(new(catalog.Guide)), root.Properties["pitfalls"].Items.Properties["guide"]},
		"limits":    {d.limitFields(new(Limits)), root.Properties["limits"]},
	} {
		if diff := cmp.Diff(slices.Sorted(maps.Keys(tt.parser)), slices.Sorted(maps.Keys(tt.schema.Properties))); diff != "" {
			t.Errorf("%s (-parser +schema): %s", name, diff)
		}
	}
}

func TestSchemaJudgesLikeTheParser(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	for content, valid := range map[string]bool{
		format1(t):                    true,
		uncommentedStarter():          true,
		pitfallWithGuide:              true,
		"gate: strict":                false,
		"overrides: [{gate: tests}]":  false,
		"limits: {tokens_per_day: 0}": false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(content), &value); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(value); (err == nil) != valid {
			t.Errorf("%.40q: %v, want valid = %v", content, err, valid)
		}
	}
}

package catalog

import (
	"bytes"
	"fmt"
	"io/fs"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/templates"
)

// Default returns the built-in catalog.
func Default() *Catalog { return builtIn() }

var builtIn = sync.OnceValue(func() *Catalog {
	c, err := load(templates.Catalog())
	if err != nil {
		panic("the embedded catalog is invalid: " + err.Error()) // no build passes its tests like this
	}
	return c
})

func load(data fs.FS) (*Catalog, error) {
	names, err := fs.Glob(data, "catalog/*.yml")
	if err != nil {
		return nil, err
	}
	var c Catalog
	for _, name := range names {
		content, err := fs.ReadFile(data, name)
		if err != nil {
			return nil, err
		}
		decoder := yaml.NewDecoder(bytes.NewReader(content))
		decoder.KnownFields(true)
		if err := decoder.Decode(&c); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return &c, c.validate()
}

package simulation

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

// The switches that remove safeguards exist only in copies of the source, which go build takes as
// an overlay. One build thus serves for all of them, and the product has none.

// switchVariable is the environment variable that names the safeguard to remove.
const switchVariable = "SIMULATE_WITHOUT"

const switchSource = `package %s

import "os"

func safeguardIsRemoved(name string) bool { return os.Getenv(%q) == name }
`

// overlay holds source text by absolute path.
type overlay map[string]string

// withSwitches returns the product's files that change when each safeguard's function starts with a switch.
func withSwitches(t *testing.T, all []safeguard) overlay {
	sources := overlay{}
	for _, s := range all {
		dir, err := filepath.Abs(filepath.Join("../../..", s.dir))
		must(t, err)
		found := sources.find(t, dir, s.function)
		if len(found) != 1 {
			t.Fatalf("%s has %d functions called %s; name the one by which %s", s.dir, len(found), s.function, s.name)
		}
		f := found[0]
		statement := fmt.Sprintf(" if safeguardIsRemoved(%q) { %s };", s.name, removalIn(t, f.decl, s.removal))
		sources[f.path] = f.source[:f.bodyStart] + statement + f.source[f.bodyStart:]
		sources[filepath.Join(dir, "safeguard_switch.go")] = fmt.Sprintf(switchSource, f.pkg, switchVariable)
	}
	return sources
}

// function is a declaration, and where it stands.
type function struct {
	decl              *ast.FuncDecl
	pkg, path, source string
	// bodyStart is the offset just after the opening brace.
	bodyStart int
}

// find returns a package's functions and methods of that name, reading the overlay's text where it has any.
func (o overlay) find(t *testing.T, dir, name string) (found []function) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	must(t, err)
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		source, changed := o[path]
		if !changed {
			content, err := os.ReadFile(path)
			must(t, err)
			source = string(content)
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
		must(t, err)
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Name.Name == name {
				start := positions.Position(decl.Body.Lbrace).Offset + 1
				found = append(found, function{decl, file.Name.Name, path, source, start})
			}
		}
	}
	return found
}

// removalIn spells a safeguard's removal with a function's own names.
func removalIn(t *testing.T, decl *ast.FuncDecl, removal string) string {
	if removal == "" {
		var zeros []string
		for _, result := range fields(decl.Type.Results) {
			zero := "*new(" + types.ExprString(result.Type) + ")"
			zeros = append(zeros, slices.Repeat([]string{zero}, max(len(result.Names), 1))...)
		}
		return "return " + strings.Join(zeros, ", ")
	}
	inputs := slices.Concat(fields(decl.Recv), fields(decl.Type.Params))
	return os.Expand(removal, func(typeName string) string {
		for _, input := range inputs {
			if types.ExprString(input.Type) == typeName && len(input.Names) == 1 {
				return input.Names[0].Name
			}
		}
		t.Fatalf("%s takes no %s", decl.Name.Name, typeName)
		return ""
	})
}

func fields(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}

// buildSimulation compiles this package's tests with the overlay, and returns the binary's path.
func buildSimulation(t *testing.T, sources overlay) string {
	dir, copies := t.TempDir(), map[string]string{}
	for path, source := range sources {
		copies[path] = filepath.Join(dir, fmt.Sprintf("%d.go", len(copies)))
		must(t, os.WriteFile(copies[path], []byte(source), 0o600))
	}
	index, err := json.Marshal(map[string]map[string]string{"Replace": copies})
	must(t, err)
	indexPath, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "simulation.test")
	must(t, os.WriteFile(indexPath, index, 0o600))
	args := []string{"test", "-c", "-overlay", indexPath, "-vet=off", "-o", binary}
	if out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

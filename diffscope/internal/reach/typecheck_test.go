package reach

import (
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
)

// positions is shared with the standard library, which is read once.
var (
	positions       = token.NewFileSet()
	standardLibrary = importer.ForCompiler(positions, "source", nil)
)

// checked is what go/types says of a commit. Other modules are not read, so a link that passes through
// one of their types is not confirmed.
type checked struct {
	tree *source.Tree
	// folders maps import paths to folders, and withBodies lists those whose functions are checked.
	folders    map[string]string
	withBodies []string
	packages   map[string]*types.Package
	info       types.Info
	// A key names a declaration in the same way on both sides of a change.
	declared map[string]types.Object
	keys     map[token.Pos]string
	bodies   map[string]*ast.BlockStmt
}

func keyOf(file, owner, name string) string { return path.Dir(file) + ":" + owner + "." + name }

func typeCheck(t *testing.T, dir, commit string, folders []string) *checked {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := source.Open(t.Context(), repo, commit)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	c := &checked{
		tree: tree, folders: importPaths(tree), withBodies: folders, packages: map[string]*types.Package{},
		declared: map[string]types.Object{}, keys: map[token.Pos]string{}, bodies: map[string]*ast.BlockStmt{},
		info: types.Info{
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
	}
	for imported, folder := range c.folders {
		if slices.Contains(folders, folder) {
			_, _ = c.Import(imported) // a package of the repository always loads
		}
	}
	return c
}

func importPaths(tree *source.Tree) map[string]string {
	folders := map[string]string{}
	for _, file := range tree.Paths() {
		for root := path.Dir(file); path.Ext(file) == ".go"; root = path.Dir(root) {
			text, err := tree.Read(path.Join(root, "go.mod"))
			if err == nil || root == "." {
				within := strings.TrimPrefix("/"+path.Dir(file), "/"+root+"/")
				if path.Dir(file) == root {
					within = ""
				}
				folders[path.Join(modfile.ModulePath([]byte(text)), within)] = path.Dir(file)
				break
			}
		}
	}
	return folders
}

// Import implements types.Importer.
func (c *checked) Import(imported string) (*types.Package, error) {
	folder, isOwn := c.folders[imported]
	host, _, _ := strings.Cut(imported, "/")
	switch pkg, started := c.packages[imported]; {
	case pkg != nil:
		return pkg, nil
	case started || !isOwn && strings.Contains(host, "."):
		return nil, errors.New("not read")
	case !isOwn:
		build.Default.CgoEnabled = false // else the importer runs cgo
		return standardLibrary.Import(imported)
	}
	c.packages[imported] = nil
	files := c.parse(folder)
	config := types.Config{
		Importer: c, FakeImportC: true, IgnoreFuncBodies: !slices.Contains(c.withBodies, folder), Error: func(error) {},
	}
	c.packages[imported], _ = config.Check(imported, positions, files, &c.info) // missing modules cause errors
	for _, file := range files {
		c.record(file)
	}
	return c.packages[imported], nil
}

func (c *checked) parse(folder string) []*ast.File {
	platform := build.Default
	platform.OpenFile = func(name string) (io.ReadCloser, error) {
		text, err := c.tree.Read(name)
		return io.NopCloser(strings.NewReader(text)), err
	}
	var files []*ast.File
	for _, name := range c.tree.Paths() {
		if path.Dir(name) != folder || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if built, _ := platform.MatchFile(folder, path.Base(name)); built {
			text, _ := c.tree.Read(name)
			file, _ := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
			files = append(files, file)
		}
	}
	return files
}

// record gives a key to each declaration of a file.
func (c *checked) record(file *ast.File) {
	add := func(owner string, name *ast.Ident) string {
		key := keyOf(positions.File(file.Pos()).Name(), owner, name.Name)
		if object := c.info.Defs[name]; object != nil {
			c.declared[key], c.keys[name.Pos()] = object, key
		}
		return key
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			owner := ""
			if n.Recv != nil && len(n.Recv.List) > 0 {
				owner, _, _ = strings.Cut(strings.TrimLeft(types.ExprString(n.Recv.List[0].Type), "*"), "[")
			}
			c.bodies[add(owner, n.Name)] = n.Body
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add("", name)
			}
		case *ast.TypeSpec:
			add("", n.Name)
			ast.Inspect(n.Type, func(inner ast.Node) bool {
				name, ok := inner.(*ast.Ident)
				if ok && c.declared[keyOf(positions.File(file.Pos()).Name(), n.Name.Name, name.Name)] == nil {
					add(n.Name.Name, name)
				}
				_, isSignature := inner.(*ast.FuncType)
				return !isSignature
			})
		default:
			return true
		}
		return false
	})
}

// reaches reports whether a function names a declaration, or calls it through an interface that its type implements.
func (c *checked) reaches(function, key string) bool {
	target, found := c.declared[key], false
	if target == nil || c.bodies[function] == nil {
		return false
	}
	for node := range ast.Preorder(c.bodies[function]) {
		switch n := node.(type) {
		case *ast.Ident:
			found = found || c.info.Uses[n] != nil && c.info.Uses[n].Pos() == target.Pos()
		case *ast.SelectorExpr:
			if selected := c.info.Selections[n]; selected != nil && n.Sel.Name == target.Name() {
				contract := selected.Recv()
				if !types.IsInterface(contract) {
					contract = receiverOf(selected.Obj()) // an embedded interface, if any
				}
				found = found || implements(target, contract)
			}
		}
	}
	return found
}

// areSiblings reports whether two methods implement the same method of an interface of the repository.
func (c *checked) areSiblings(a, b string) bool {
	x, y := c.declared[a], c.declared[b]
	for _, method := range c.declared {
		if x != nil && y != nil && method.Name() == x.Name() &&
			implements(x, receiverOf(method)) && implements(y, receiverOf(method)) {
			return true
		}
	}
	return false
}

func receiverOf(object types.Object) types.Type {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		return method.Signature().Recv().Type()
	}
	return types.Typ[types.Invalid]
}

func implements(method types.Object, contract types.Type) bool {
	receiver := receiverOf(method)
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	methods, ok := contract.Underlying().(*types.Interface)
	_, isNamed := receiver.(*types.Named)
	return ok && isNamed && types.Implements(types.NewPointer(receiver), methods)
}

package prove

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/proof"
)

// The files of a Go package share one namespace, so a test that builds alone may not build beside another.

// Clash says why a test cannot lie in one tree with some other files, in words that follow "it".
// It is empty where it can.
func Clash(test proof.File, others []proof.File) string {
	for _, other := range others {
		// Some file systems ignore case.
		if strings.EqualFold(other.Path, test.Path) {
			return "has the path of another file"
		}
		if twice := declaredTwice(test, other); len(twice) > 0 {
			return fmt.Sprintf("declares %s, and so does %s", twice[0].name, other.Path)
		}
	}
	return ""
}

// Beside returns the files of a tree that a test could clash with.
func Beside(tree *source.Tree, test proof.File) (files []proof.File) {
	for _, file := range tree.Paths() {
		isSibling := strings.HasSuffix(file, "_test.go") && path.Dir(file) == path.Dir(test.Path)
		if isSibling || strings.EqualFold(file, test.Path) {
			text, _ := tree.Read(file) // One that cannot be read still has its path.
			files = append(files, proof.File{Path: file, Content: text})
		}
	}
	return files
}

// makeRoom returns those of the files that hold a copy of the test, with the copy's names made blank. They
// still build, with all their imports, and it is the test itself that runs.
func makeRoom(test proof.File, files []proof.File) (changed []proof.File) {
	for _, file := range files {
		twice := declaredTwice(test, file)
		for _, d := range slices.Backward(twice) {
			file.Content = file.Content[:d.start] + "_" + file.Content[d.end:]
		}
		if len(twice) > 0 {
			changed = append(changed, file)
		}
	}
	return changed
}

// declaration is a name that a Go file adds to its package, and the bytes that spell it. A method's is like "T.M".
type declaration struct {
	name       string
	start, end int
}

// declaredTwice returns the declarations of another file that the test makes too.
func declaredTwice(test, other proof.File) []declaration {
	if test.Path == other.Path || path.Dir(test.Path) != path.Dir(other.Path) {
		return nil
	}
	ownPackage, own := declarations(test)
	otherPackage, theirs := declarations(other)
	return slices.DeleteFunc(theirs, func(d declaration) bool {
		isSame := func(mine declaration) bool { return mine.name == d.name }
		return ownPackage != otherPackage || !slices.ContainsFunc(own, isSame)
	})
}

// declarations finds none in a file that is not Go.
func declarations(file proof.File) (goPackage string, found []declaration) {
	files := token.NewFileSet()
	parsed, err := parser.ParseFile(files, file.Path, file.Content, parser.SkipObjectResolution)
	if err != nil || path.Ext(file.Path) != ".go" {
		return "", nil
	}
	add := func(owner string, names ...*ast.Ident) {
		for _, name := range names {
			start := files.Position(name.Pos()).Offset
			if name.Name != "_" && owner+name.Name != "init" {
				found = append(found, declaration{owner + name.Name, start, start + len(name.Name)})
			}
		}
	}
	ast.Inspect(parsed, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			add(receiverOf(node), node.Name)
		case *ast.TypeSpec:
			add("", node.Name)
		case *ast.ValueSpec:
			add("", node.Names...)
		}
		return false
	})
	return parsed.Name.Name, found
}

func receiverOf(f *ast.FuncDecl) string {
	if f.Recv.NumFields() == 0 {
		return ""
	}
	name, _, _ := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
	return strings.TrimPrefix(name, "*") + "."
}

// taken tells the writer what the other tests of the change have, which saves a rejected reply.
func taken(others []proof.File) (text string) {
	for _, other := range others {
		names := []string{other.Path}
		_, declared := declarations(other)
		for _, d := range declared {
			names = append(names, d.name)
		}
		text += field("Taken by another test", strings.Join(names, ", "))
	}
	return text
}

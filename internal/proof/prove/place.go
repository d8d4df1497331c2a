package prove

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/planning/skeleton"
	"github.com/testplan/testplan/internal/proof"
)

// checkPlace says why a new test cannot lie at file, if it is to run the code in the file atFault.
func (p *Prover) checkPlace(file, atFault string) error {
	head := p.Change.Head
	if err := skeleton.CheckTarget(file); err != nil {
		return err
	}
	// Some file systems ignore case.
	isTaken := func(other string) bool { return strings.EqualFold(other, file) }
	if slices.ContainsFunc(head.Paths(), isTaken) || slices.ContainsFunc(p.Change.Base.Paths(), isTaken) {
		return errors.New("exists already, and the test must be a new file")
	}
	if Clash(proof.File{Path: file}, p.Others) != "" {
		return errors.New("is taken by another test")
	}
	lang := language.Of(file)
	if lang == language.Rust {
		return checkRustPlace(head, file)
	}
	// A file such as conftest.py is in a test folder too, and would change how the other tests run.
	if lang.Facts().Files.Testing.Holds(strings.ToLower(path.Base(file))) {
		return errors.New("is named as a test runner's settings are, and must be named as a test")
	}
	if lang != language.Go {
		return nil
	}
	if !language.IsTestFile(file) {
		return errors.New("must end in _test.go")
	}
	// A set-up command may join modules that the commit keeps apart.
	if language.Of(atFault) != language.Go || len(p.Settings.Setup) > 0 {
		return nil
	}
	return checkGoModule(head, file, atFault)
}

func checkRustPlace(head *source.Tree, file string) error {
	folder := path.Dir(file)
	manifest, _ := head.Read(path.Join(path.Dir(folder), "Cargo.toml")) // Without one there is no crate.
	if path.Base(folder) != "tests" || !strings.Contains(manifest, "[package]") {
		return errors.New("would not be compiled: it must lie directly in the tests folder of a crate")
	}
	return nil
}

// checkGoModule refuses a module that takes the changed one from a registry, since its tests run
// the same published code on both commits.
func checkGoModule(head *source.Tree, file, atFault string) error {
	own, changed := head.Nearest(file, "go.mod"), head.Nearest(atFault, "go.mod")
	if own == changed || changed == "" {
		return nil
	}
	local := localModules(head, own)
	if work := head.Nearest(file, "go.work"); work != "" {
		local = append(local, localModules(head, work)...)
	}
	if slices.Contains(local, path.Dir(changed)) {
		return nil
	}
	return fmt.Errorf("is in a module that does not build %s from this tree: put it in the module of %s",
		atFault, changed)
}

// localModules lists the folders that a go.mod or a go.work takes modules from.
func localModules(head *source.Tree, file string) []string {
	text, _ := head.Read(file) // One that cannot be read takes none.
	var folders []string
	var replaced []*modfile.Replace
	if work, err := modfile.ParseWork(file, []byte(text), nil); err == nil {
		replaced = work.Replace
		for _, use := range work.Use {
			folders = append(folders, path.Join(path.Dir(file), use.Path))
		}
	} else if module, err := modfile.Parse(file, []byte(text), nil); err == nil {
		replaced = module.Replace
	}
	for _, replace := range replaced {
		folders = append(folders, path.Join(path.Dir(file), replace.New.Path))
	}
	return folders
}

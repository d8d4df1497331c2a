package local

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/testplan/testplan/internal/digest"
)

// Some tools build inside the tree: node_modules, Maven's target, generated code. These products are put aside when
// the tree is removed, and come back only for the same commit. What a test writes is never kept.

// untracked returns the topmost paths that neither the commit nor an overlay put in the tree.
func (t *tree) untracked() map[string]bool {
	laid := map[string]bool{}
	for file := range t.state.Laid {
		for ; file != "."; file = path.Dir(file) {
			laid[file] = true
		}
	}
	found := map[string]bool{}
	_ = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, tracked := t.tracked[name]; err != nil || tracked || t.folders[name] || laid[name] {
			return nil // what cannot be listed is not kept
		}
		found[name] = true
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// noteProducts records what a step added, given what was untracked before it.
func (t *tree) noteProducts(before map[string]bool) {
	for name := range t.untracked() {
		if !before[name] {
			t.state.Products[name] = true
		}
	}
}

func (t *tree) keepProducts() {
	present := t.untracked() // It follows no link, so each of these is really in the tree.
	err := os.MkdirAll(t.keptDir, 0o700)
	for name := range t.state.Products {
		from, to := filepath.Join(t.dir, name), filepath.Join(t.keptDir, digest.Of(name))
		if !present[name] {
			delete(t.state.Products, name)
			clear(t.state.Fetched)
		} else if err != nil || os.Rename(from, to) != nil {
			t.state.Key = ""
		}
	}
}

func (t *tree) restoreProducts() {
	site, err := os.OpenRoot(filepath.Dir(t.dir))
	if err == nil {
		defer site.Close()
	}
	for name := range t.state.Products {
		from, to := path.Join(filepath.Base(t.keptDir), digest.Of(name)), path.Join(filepath.Base(t.dir), name)
		if err != nil || !t.folders[path.Dir(name)] || site.Rename(from, to) != nil {
			delete(t.state.Products, name)
			clear(t.state.Fetched)
		}
	}
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/plan"
)

// readPlanFile stops just past the size that a plan may have, so that a huge file is refused at once.
func readPlanFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, plan.MaxSize+1))
}

func readPlan(file string) (*plan.Plan, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name one plan in it", file)
	}
	text, err := readPlanFile(file)
	if err != nil {
		return nil, err
	}
	p, err := plan.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

// readPrevious returns nothing for a file that is absent, or is a device or a pipe.
func readPrevious(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; give --out the name of a file", file)
	case !info.Mode().IsRegular():
		return nil, nil
	}
	return readPlanFile(file)
}

// onDisk is where the work tree has a path that is given from its top.
func onDisk(repo *git.Repo, file string) string {
	return filepath.Join(repo.WorkTree(), filepath.FromSlash(file))
}

// pathInWorkTree returns a file's path from the top of the work tree, or nothing where it lies outside.
func pathInWorkTree(repo *git.Repo, file string) string {
	absolute, err := filepath.Abs(file)
	if err != nil || repo.WorkTree() == "" {
		return ""
	}
	relative, err := filepath.Rel(repo.WorkTree(), absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

// refuseLinks keeps a checked-out symbolic link from sending the plan elsewhere.
func refuseLinks(root, dir string) error {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link; give --out FILE to say where the plan goes", dir)
		}
	}
	return nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// replaceFile writes a regular file whole or not at all, so that an interrupt loses no edit.
func replaceFile(file string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Lstat(file); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(file, content, mode)
		}
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".testplan-*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", file, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Chmod(mode), temp.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", file, err)
	}
	return os.Rename(temp.Name(), file)
}

// fromCurrentFolder shortens an absolute path for a command that the user will type.
func fromCurrentFolder(file string) string {
	here, _ := os.Getwd() // Without it, the path stays whole.
	here, _ = filepath.EvalSymlinks(here)
	relative, err := filepath.Rel(here, file)
	if err != nil || !filepath.IsLocal(relative) {
		return file
	}
	return relative
}

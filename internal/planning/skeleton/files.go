package skeleton

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/plan"
)

// File is a skeleton as it should be written.
type File struct {
	// Scenario is the id of its scenario or arm.
	Scenario string
	Path     string
	Content  []byte
}

// Files returns a plan's skeletons. Anyone can edit a plan, so a target that is not the plain path
// of a test file within the repository is left out, and the error names each one.
func Files(p *plan.Plan) ([]File, error) {
	var files []File
	var refused []error
	owners := map[string]string{}
	for _, s := range p.ScenariosAndArms() {
		for i, frame := range s.Skeletons {
			if i >= len(s.TargetFiles) {
				refused = append(refused, fmt.Errorf("%s: a skeleton has no target test file", s.ID))
				break
			}
			target := strings.TrimPrefix(s.TargetFiles[i], "./")
			err := CheckTarget(target)
			if owner, taken := owners[strings.ToLower(target)]; taken {
				err = fmt.Errorf("is also the target of %s", owner)
			}
			if err != nil {
				refused = append(refused, fmt.Errorf("%s: %q %w", s.ID, target, err))
				continue
			}
			owners[strings.ToLower(target)] = s.ID
			code := strings.TrimRight(p.Stamp(s, frame.Code), "\n") + "\n"
			files = append(files, File{Scenario: s.ID, Path: target, Content: []byte(code)})
		}
	}
	return files, errors.Join(refused...)
}

// CheckTarget accepts only the plain path of a test file within the repository.
func CheckTarget(target string) error {
	if err := checkPath(target); err != nil {
		return err
	}
	if source.RoleOf(target) != source.RoleTest {
		return errors.New("is not a test file: put it in a test folder, or name it as its language names tests")
	}
	return nil
}

func checkPath(target string) error {
	odd := func(r rune) bool { return r == '\\' || r == ':' || r == '~' || !unicode.IsPrint(r) }
	if !fs.ValidPath(target) || strings.ContainsFunc(target, odd) {
		return errors.New("is not a plain path within the repository")
	}
	// Hidden files are where git, CI and editors look for things to run.
	if strings.HasPrefix(target, ".") || strings.Contains(target, "/.") {
		return errors.New("is hidden, or lies in a hidden folder")
	}
	return nil
}

// Write creates the file in the checkout at dir. It follows no symbolic link, and its error
// is fs.ErrExist where a file is already there.
func Write(dir string, file File) error {
	if err := checkPath(file.Path); err != nil {
		return fmt.Errorf("%q %w", file.Path, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for part := file.Path; part != "."; part = path.Dir(part) {
		if info, err := root.Lstat(part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link", part)
		}
	}
	if err := root.MkdirAll(path.Dir(file.Path), 0o777); err != nil {
		// Not wrapped: a file in the way of a folder must not read as the test being there.
		return fmt.Errorf("cannot make the folder of %s: %s", file.Path, err.Error())
	}
	out, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Content)
	err = errors.Join(err, out.Close())
	if err != nil {
		return errors.Join(err, root.Remove(file.Path))
	}
	return nil
}

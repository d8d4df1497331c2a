package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// PathsVariable lists more files and folders that commands may read. It is the user's to set, and no repository's.
const PathsVariable = "TESTPLAN_RUN_PATHS"

// programs are made visible wherever they are installed.
var programs = strings.Fields(
	"go cargo rustc rustup python3 node npm java mvn gradle cc c++ gcc g++ clang make cmake ninja protoc pkg-config")

// installed names the parts of a toolchain's folder that it needs. Credentials lie beside these, and not in them.
var installed = strings.Fields("bin lib lib64 libexec include share conf boot jmods release ssl Cellar opt")

// whereIs holds the arguments that make a program print its own path, which a version manager's shim hides.
var whereIs = map[string][]string{
	"python3": {"-I", "-c", "import sys; print(sys.executable)"},
	"node":    {"-p", "process.execPath"},
	"go":      {"env", "GOROOT"},
}

// toolchains is what a command may see of the programs that are installed outside the system's folders.
type toolchains struct {
	home       string
	path       []string
	rustupHome string
	readable   []string
	// links maps a program on the path to its file.
	links map[string]string
	// shims holds the programs that have yet to be asked where they are, which is slow.
	shims map[string]string
}

func findToolchains() *toolchains {
	home, _ := os.UserHomeDir() // with no home there is none to protect
	t := &toolchains{home: home, links: map[string]string{}, shims: map[string]string{}}
	t.path = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir)
	})
	for _, name := range programs {
		found, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		file, _ := filepath.EvalSymlinks(found)
		if filepath.Base(filepath.Dir(found)) == "shims" || strings.HasSuffix(file, "-shim") {
			t.shims[name] = found
			continue
		}
		t.addProgram(found)
	}
	t.rustupHome = cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
	t.add(filepath.Join(t.rustupHome, "toolchains"), filepath.Join(t.rustupHome, "settings.toml"))
	if java := os.Getenv("JAVA_HOME"); java != "" {
		t.addProgram(filepath.Join(java, "bin", "java"))
	}
	for _, entry := range Inherited(os.Environ(), false) {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(pathVariables, strings.ToUpper(name)) {
			t.add(value)
		}
	}
	t.add(filepath.SplitList(os.Getenv(PathsVariable))...)
	t.add("/etc/maven/settings.xml")
	return t
}

// Need makes programs ready for use, and names the first that is not installed.
func (s *Sandbox) Need(ctx context.Context, names ...string) error {
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("%s is not installed; install it, and put it on the PATH", name)
		}
		s.tools.lookBehindShim(ctx, name)
	}
	return nil
}

// Locate returns the file that each program is for a command, once Need has made it ready.
func (s *Sandbox) Locate(names ...string) (files []string) {
	for _, name := range names {
		for _, dir := range s.tools.path {
			if file, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil {
				files = append(files, file)
				break
			}
		}
	}
	return files
}

// NeedAll makes every known toolchain ready, for a command of which nothing is known.
func (s *Sandbox) NeedAll(ctx context.Context) {
	for _, name := range programs {
		s.tools.lookBehindShim(ctx, name)
	}
}

func (t *toolchains) lookBehindShim(ctx context.Context, name string) {
	shim, args := t.shims[name], whereIs[name]
	delete(t.shims, name)
	if shim == "" || args == nil {
		return
	}
	cmd := exec.CommandContext(ctx, shim, args...)
	cmd.Dir = "/" // A repository's own files must not choose what runs outside the sandbox.
	out, err := cmd.Output()
	if err != nil {
		return
	}
	file := strings.TrimSpace(string(out))
	if name == "go" {
		file = filepath.Join(file, "bin", "go")
	}
	t.addProgram(file)
	t.path = slices.Insert(t.path, max(0, slices.Index(t.path, filepath.Dir(shim))), filepath.Dir(file))
}

func (t *toolchains) addProgram(found string) {
	file, err := filepath.EvalSymlinks(found)
	if err != nil {
		return
	}
	for _, place := range []string{found, file} {
		prefix := filepath.Dir(filepath.Dir(place))
		isShared := isUnder(t.home, prefix) || prefix == filepath.Join(t.home, ".local")
		if isShared || filepath.Base(filepath.Dir(place)) != "bin" {
			continue
		}
		parts := installed
		if _, err := os.Stat(filepath.Join(prefix, "pkg", "tool")); err == nil { // It is a GOROOT.
			parts = []string{"bin", "lib", "pkg", "src", "go.env", "VERSION"}
		}
		for _, part := range parts {
			t.add(filepath.Join(prefix, part))
		}
	}
	t.add(file)
	t.links[found] = file
}

func (t *toolchains) add(paths ...string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) && !t.shows(path) {
			t.readable = append(t.readable, path)
		}
	}
}

func (t *toolchains) shows(path string) bool {
	under := func(folder string) bool { return isUnder(path, folder) }
	isSystem := slices.ContainsFunc(systemFolders, under) && !slices.ContainsFunc(privateFolders, under)
	return isSystem || under("/etc/ssl/certs") || slices.ContainsFunc(t.readable, under)
}

func isUnder(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (t *toolchains) environment() []string {
	return []string{
		"PATH=" + strings.Join(t.path, string(filepath.ListSeparator)),
		"RUSTUP_HOME=" + t.rustupHome, "RUSTUP_AUTO_INSTALL=0",
	}
}

// arguments returns the mounts for bubblewrap.
func (t *toolchains) arguments() []string {
	var args []string
	for _, path := range t.readable {
		if holdsMavenPassword(path) {
			continue
		}
		if !holdsMavenPassword(filepath.Join(path, "settings.xml")) {
			args = append(args, "--ro-bind", path, path)
			continue
		}
		entries, _ := os.ReadDir(path) // what cannot be listed stays hidden
		for _, entry := range entries {
			if file := filepath.Join(path, entry.Name()); entry.Name() != "settings.xml" {
				args = append(args, "--ro-bind", file, file)
			}
		}
	}
	for _, found := range slices.Sorted(maps.Keys(t.links)) {
		if !t.shows(found) {
			args = append(args, "--symlink", t.links[found], found)
		}
	}
	return args
}

var (
	xmlComment  = regexp.MustCompile(`(?s)<!--.*?-->`)
	mavenSecret = regexp.MustCompile(`<(password|passphrase|httpHeaders)>|://[^/<\s]*@`)
)

// holdsMavenPassword is for the one settings file that lies inside its toolchain.
func holdsMavenPassword(file string) bool {
	if filepath.Base(file) != "settings.xml" {
		return false
	}
	text, err := os.ReadFile(file)
	return err == nil && mavenSecret.Match(xmlComment.ReplaceAll(text, nil))
}

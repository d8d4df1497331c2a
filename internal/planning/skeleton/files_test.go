package skeleton

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/plan"
)

func scenarioAt(id, target string) plan.Scenario {
	return plan.Scenario{ID: id, TargetFiles: []string{target}, Skeletons: []plan.Skeleton{{Code: "// AUTO-GENERATED"}}}
}

func TestFilesRefusesWhatIsNoPlainPath(t *testing.T) {
	for _, target := range []string{
		"", ".", "../a_test.go", "a/../../a_test.go", "/tmp/a_test.go", `a\..\a_test.go`, "C:/a_test.go", "~/a_test.go",
		".git/hooks/pre-commit", "a/.GIT/config", "GIT~1/config", ".github/workflows/a.yml", "a\n_test.go", "GOOD_test.go",
	} {
		files, err := Files(&plan.Plan{Scenarios: []plan.Scenario{scenarioAt("S1", "./good_test.go"), scenarioAt("S2", target)}})
		if len(files) != 1 || files[0].Path != "good_test.go" || err == nil || !strings.HasPrefix(err.Error(), "S2: ") {
			t.Errorf("%q: got %v and the error %v", target, files, err)
		}
	}
}

func TestFilesRefusesWhatIsNoTestFile(t *testing.T) {
	for _, target := range []string{"wal/init.go", "src/lib.rs", "Makefile", "ci/a_test.go", "vendor/a/a_test.go"} {
		files, err := Files(&plan.Plan{Scenarios: []plan.Scenario{scenarioAt("S1", target)}})
		if len(files) > 0 || err == nil || !strings.Contains(err.Error(), "is not a test file") {
			t.Errorf("%q: got %v and the error %v", target, files, err)
		}
	}
}

func TestFilesStampsScenariosAndArms(t *testing.T) {
	p := &plan.Plan{Scenarios: []plan.Scenario{{ID: "S1", Workload: "write", Arms: []plan.Scenario{scenarioAt("S1/api", "api_test.go")}}}}
	files, err := Files(p)
	if err != nil || len(files) != 1 || files[0].Scenario != "S1/api" {
		t.Fatalf("got %v, %v", files, err)
	}
	p.Scenarios[0].Workload = "write twice"
	if !p.ChangedSince(p.Scenario("S1/api"), files[0].Content) {
		t.Errorf("no stamp in %q", files[0].Content)
	}
}

func TestWriteNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir, File{Path: "a/b_test.go", Content: []byte("mine")}); err != nil {
		t.Fatal(err)
	}
	err := Write(dir, File{Path: "a/b_test.go", Content: []byte("other")})
	if got, _ := os.ReadFile(filepath.Join(dir, "a/b_test.go")); !errors.Is(err, fs.ErrExist) || string(got) != "mine" {
		t.Errorf("the file holds %q, and the error is %v", got, err)
	}
	if err := Write(dir, File{Path: "a/b_test.go/c_test.go"}); err == nil || errors.Is(err, fs.ErrExist) {
		t.Errorf("a file in the way of a folder gave %v", err)
	}
}

func TestWriteFollowsNoLink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	inside := filepath.Join(dir, "real")
	if err := errors.Join(
		os.Mkdir(inside, 0o700), os.Symlink(outside, filepath.Join(dir, "out")), os.Symlink("real", filepath.Join(dir, "in")),
		os.Symlink(filepath.Join(outside, "new"), filepath.Join(dir, "dangling_test.go")),
	); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"out/a_test.go", "out/deep/a_test.go", "in/a_test.go", "dangling_test.go"} {
		if err := Write(dir, File{Path: target}); err == nil || !strings.Contains(err.Error(), "symbolic link") {
			t.Errorf("%s: got %v", target, err)
		}
	}
	for _, folder := range []string{outside, inside} {
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			t.Errorf("%s holds %v", folder, entries)
		}
	}
}

package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/testenv"
)

func confined(t *testing.T) *Sandbox {
	t.Helper()
	box, err := New(t.Context())
	if errors.Is(err, ErrUnavailable) {
		testenv.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestAToolchainInTheHomeWorksAndItsNeighboursAreHidden(t *testing.T) {
	home, work := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		".cargo/bin/cargo": "#!/bin/sh\necho cargo works", ".cargo/credentials.toml": "hidden",
		".local/bin/cmake": "#!/bin/sh\necho cmake works", ".local/bin/login": "hidden", ".local/share/key": "hidden",
		"maven/bin/mvn": "#!/bin/sh", "maven/conf/settings.xml": "<password>hidden</password>", ".ssh/id": "hidden",
	} {
		file := filepath.Join(home, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o700))
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/.cargo/bin:"+home+"/.local/bin:"+home+"/maven/bin:"+os.Getenv("PATH"))
	t.Setenv("SOME_TOKEN", "hidden")
	exit, err := confined(t).Run(t.Context(), Command{
		Script: `cargo; cmake; env; grep -r . "$THEIRS"; touch made "$THEIRS/made" "$THEIRS/.cargo/bin/made"`,
		Env:    []string{"THEIRS=" + home}, Dir: "/work", Folders: []Folder{{work, "/work"}}, Timeout: time.Minute,
	})
	output := string(exit.Output)
	if err != nil || !strings.HasPrefix(output, "cargo works\ncmake works\n") || strings.Contains(output, "hidden") {
		t.Errorf("got %v\n%s", err, output)
	}
	for dir, want := range map[string]bool{work: true, home: false, home + "/.cargo/bin": false} {
		if _, err := os.Stat(dir + "/made"); (err == nil) != want {
			t.Errorf("writing to %s: %v", dir, err)
		}
	}
}

func TestSystemSettingsCanBeReadAndNotWritten(t *testing.T) {
	want, err := os.ReadFile("/etc/passwd")
	if err != nil {
		t.Skip(err)
	}
	exit, err := confined(t).Run(t.Context(), Command{
		Script: "cat /etc/passwd; [ ! -w /etc/passwd ] && [ ! -e /proc/$$/fd/3 ]", Dir: "/", Timeout: time.Minute,
	})
	if err != nil || exit.Code != 0 || string(exit.Output) != string(want) {
		t.Errorf("got %v, status %d\n%s", err, exit.Code, exit.Output)
	}
}

func TestOutputIsBounded(t *testing.T) {
	const script = "echo first; yes | head -c 2000000; echo last"
	exit, err := confined(t).Run(t.Context(), Command{Script: script, Dir: "/", Timeout: time.Hour})
	output := string(exit.Output)
	hasEnds := strings.HasPrefix(output, "first") && strings.HasSuffix(output, "last\n")
	if err != nil || len(output) >= 4*endSize || !hasEnds {
		t.Errorf("got %v and %d bytes", err, len(output))
	}
}

func TestTimeIsBounded(t *testing.T) {
	exit, err := confined(t).Run(t.Context(), Command{Script: "sleep 600", Dir: "/", Timeout: 200 * time.Millisecond})
	if err != nil || !exit.TimedOut {
		t.Errorf("got %v and %+v", err, exit)
	}
}

// The test starts itself again, as the program that gets killed.
func TestKillingTheProgramEndsWhatItRuns(t *testing.T) {
	if dir := os.Getenv("KILLED_IN"); dir != "" {
		box, work := Unconfined(), Folder{dir, "/work"}
		if filepath.Base(dir) == "confined" {
			box = confined(t)
		}
		// One process leaves its group, and another its environment. Both hold the pipe for as long as they live.
		const script = `exec >pipe; setsid sh -c 'echo; sleep 3600' & env -i /bin/sh -c 'echo; sleep 3600' & wait`
		command := Command{Script: script, Dir: box.Seen(work), Folders: []Folder{work}, Timeout: time.Hour}
		t.Fatal(box.Run(t.Context(), command))
	}
	confined(t)
	testenv.Program(t, "setsid")
	for _, name := range []string{"confined", "unconfined"} {
		dir := filepath.Join(t.TempDir(), name)
		if err := errors.Join(os.Mkdir(dir, 0o700), exec.Command("mkfifo", dir+"/pipe").Run()); err != nil {
			t.Fatal(err)
		}
		program := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		program.Env, program.Stdout = append(os.Environ(), "KILLED_IN="+dir), os.Stderr
		if err := program.Start(); err != nil {
			t.Fatal(err)
		}
		pipe, err := os.Open(dir + "/pipe")
		if err != nil {
			t.Fatal(err)
		}
		defer pipe.Close()
		if _, err := io.ReadFull(pipe, make([]byte, 2)); err != nil {
			t.Fatal(err)
		}
		_, _ = program.Process.Kill(), program.Wait()
		_ = pipe.SetReadDeadline(time.Now().Add(2 * time.Minute)) // Only a failure waits for it.
		if _, err := io.ReadAll(pipe); err != nil {
			t.Errorf("%s: a process lives on: %v", name, err)
		}
	}
}

func TestWithoutBubblewrapThereIsNoSandbox(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := New(t.Context()); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	if err := Unconfined().Need(t.Context(), "cargo"); err == nil || !strings.Contains(err.Error(), "cargo is not") {
		t.Errorf("got %v", err)
	}
}

func TestInherited(t *testing.T) {
	environ := []string{
		"LANG=C", "SSL_CERT_FILE=/etc/ca.pem", "https_proxy=http://proxy.test:3128", "GITHUB_TOKEN=x",
		"HTTP_PROXY=http://me:word@proxy.test", "GOPROXY=https://me:word@mirror.test", "PYTHONPATH=/checkout",
	}
	for network, want := range map[bool][]string{false: environ[:2], true: environ[:3]} {
		if got := Inherited(environ, network); !slices.Equal(got, want) {
			t.Errorf("network %t: got %q", network, got)
		}
	}
}

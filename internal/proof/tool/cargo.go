package tool

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/testplan/testplan/internal/proof"
)

type cargoManifest struct {
	Lib      *cargoTarget
	Test     []cargoTarget
	Features map[string][]string
}

type cargoTarget struct {
	Name, Path string
	Features   []string `toml:"required-features"`
}

// cargoRunner is started by cargo in place of each test binary. It notes the command that starts the binary with
// cargo's variables, so that cargo runs once, however often the tests do. It is awk, since sh would drop a variable
// such as CARGO_BIN_EXE_my-tool. RUSTC_BOOTSTRAP lets libtest write JSON; given to cargo, it would change the build.
const cargoRunner = `target."cfg(all())".runner=["awk", '''
function quoted(text) { gsub(/\047/, "\047\"\047\"\047", text); return " \047" text "\047" }
BEGIN {
  for (name in ENVIRON) if (name !~ /^TESTPLAN_/) variables = variables quoted(name "=" ENVIRON[name])
  print "env" variables " RUSTC_BOOTSTRAP=1" quoted(ARGV[1]) " \"$@\" || exit" >>ENVIRON["testplan_launcher"]
}''']`

// cargoRecipe lists the target's tests as it builds, since only the compiler knows a test's full name.
func cargoRecipe(j job) (Recipe, error) {
	crate, err := j.project("Cargo.toml")
	if err != nil {
		return Recipe{}, err
	}
	var manifest cargoManifest
	_ = toml.Unmarshal([]byte(j.read(path.Join(crate, "Cargo.toml"))), &manifest) // cargo will say what is wrong
	flags, target := manifest.targetOf(j, crate)
	if features := manifest.featuresFor(j, target); len(features) > 0 {
		flags = append(flags, "--features", strings.Join(features, ","))
	}
	cargoTest := words(append([]string{"cargo", "test"}, flags...)...)
	list, launcher := scratchFile(in(crate, cargoTest), ".list"), scratchFile(in(crate, cargoTest), ".sh")
	ownRunner := words("echo", "cargo's config sets a runner of its own; "+giveCommand)
	var greps []string
	for _, pattern := range rustNames(j.Test, within(crate, j.Path), target.Path) {
		greps = append(greps, words("grep", "-E", pattern+": test$")+" "+list)
	}
	return Recipe{
		Tool: "cargo", Programs: []string{"cargo"}, Timeout: time.Second,
		Command: in(crate, strings.TrimSuffix(cargoTest+" "+words(rustPath(j.Test)), " ''")),
		Scripts: map[Step]string{
			Fetch: in(crate, "cargo fetch"),
			Build: lines(
				in(crate, "export testplan_launcher="+launcher+" && : >"+launcher)+" || exit",
				cargoTest+" --offline "+words("--config", cargoRunner)+" -- --list || exit",
				fmt.Sprintf("[ -s %s ] || { %s; exit %d; }", launcher, ownRunner, exitNotFound),
				"sh "+launcher+" --list --format terse >"+list,
			),
			Test: lines(
				"names=$({ "+strings.Join(greps, " || ")+"; } | "+withoutOtherFiles(j, crate)+"sed 's/: test$//')",
				`[ -n "$names" ] || { echo 'the crate leaves this test out; check its mod and cfg'; exit 1; }`,
				"set -f; export RUST_BACKTRACE=1",
				in(crate, "sh "+launcher+" -Zunstable-options --format json --exact $names >"+report),
			),
		},
	}, nil
}

// targetOf returns the flags that pick the target which compiles the test, and as much of the target as is known.
func (m cargoManifest) targetOf(j job, crate string) ([]string, cargoTarget) {
	file := within(crate, j.Path)
	has := func(file string) bool { return j.has(path.Join(crate, file)) }
	parts := strings.Split(strings.TrimSuffix(file, ".rs"), "/")
	if i := slices.IndexFunc(m.Test, func(t cargoTarget) bool { return t.holds(file) }); i >= 0 {
		return []string{"--test=" + m.Test[i].Name}, m.Test[i]
	}
	switch {
	case parts[0] == "tests" && len(parts) > 1:
		for _, root := range []string{"tests/" + parts[1] + ".rs", "tests/" + parts[1] + "/main.rs"} {
			if has(root) {
				return []string{"--test=" + parts[1]}, cargoTarget{Path: root}
			}
		}
		return []string{"--test=*"}, cargoTarget{}
	case m.isInProgram(j, crate):
		return []string{"--bins"}, cargoTarget{Path: "src/main.rs"}
	case m.Lib != nil && m.Lib.Path != "":
		return []string{"--lib"}, *m.Lib
	}
	return []string{"--lib"}, cargoTarget{Path: "src/lib.rs"}
}

// isInProgram reports whether a file under src belongs to a binary. Beside a library, it does if only main.rs has its
// module.
func (m cargoManifest) isInProgram(j job, crate string) bool {
	file := within(crate, j.Path)
	module, _, _ := strings.Cut(strings.TrimSuffix(within("src", file), ".rs"), "/")
	declaration := regexp.MustCompile(`\bmod +` + regexp.QuoteMeta(module) + `\b`)
	isIn := func(root string) bool { return declaration.MatchString(j.read(path.Join(crate, root))) }
	hasLibrary := m.Lib != nil || j.has(path.Join(crate, "src/lib.rs"))
	isProgram := file == "src/main.rs" || strings.HasPrefix(file, "src/bin/")
	return isProgram || !hasLibrary || isIn("src/main.rs") && !isIn("src/lib.rs")
}

// holds reports whether a file is the target's root, or lies in a folder that the target has to itself.
func (t cargoTarget) holds(file string) bool {
	root := path.Clean(cmp.Or(t.Path, "tests/"+t.Name+".rs"))
	folder := strings.TrimSuffix(root, ".rs")
	if dir := path.Dir(root); strings.HasPrefix(dir, "tests/") {
		folder = dir
	}
	return file == root || strings.HasPrefix(file, folder+"/")
}

var (
	rustFeature = regexp.MustCompile(`(not\(\s*)?feature\s*=\s*"([^"]+)"`)
	rustFileCfg = regexp.MustCompile(`(?m)^#!\[cfg\(.*|^#\[cfg\(all\(.*\btest\b.*`)
)

// featuresFor returns the features without which the target, the file or the test is left out.
func (m cargoManifest) featuresFor(j job, target cargoTarget) []string {
	text := j.read(j.Path)
	attributes := regexp.MustCompile(`(?m)(^\s*#\[.*\n)+.*\bfn ` + regexp.QuoteMeta(j.Name) + `\b`).FindString(text)
	conditions := strings.Join(rustFileCfg.FindAllString(text, -1), "\n")
	if j.Name != "" {
		conditions += attributes
	}
	features := slices.Clone(target.Features)
	for _, match := range rustFeature.FindAllStringSubmatch(conditions, -1) {
		if _, declared := m.Features[match[2]]; declared && match[1] == "" {
			features = append(features, match[2])
		}
	}
	slices.Sort(features)
	return slices.Compact(features)
}

var fileModule = regexp.MustCompile(`(?m)^(?:pub\S* )?mod (\w+);`)

// withoutOtherFiles keeps a source file that holds its own tests from standing for those of all the files below it.
func withoutOtherFiles(j job, crate string) string {
	text := j.read(j.Path)
	var modules []string
	for _, found := range fileModule.FindAllStringSubmatch(text, -1) {
		modules = append(modules, found[1])
	}
	isSource := strings.HasPrefix(within(crate, j.Path), "src/")
	if j.Name != "" || len(modules) == 0 || !isSource || !strings.Contains(text, "mod tests {") {
		return ""
	}
	return words("grep", "-Ev", "(^|::)("+strings.Join(modules, "|")+")::") + " | "
}

// rustPath is the test's name within its file.
func rustPath(test proof.Test) string { return strings.TrimPrefix(test.Owner+"::"+test.Name, "::") }

// rustNames returns patterns for the test's full name, the likeliest first. Macros put cases under the name.
// A whole file takes in every module below it, since a macro may have made any of them.
func rustNames(test proof.Test, file, root string) []string {
	names := []string{regexp.QuoteMeta(rustPath(test)) + "(::.*)?"}
	switch {
	case test.Name == "":
		names = []string{".+"}
	case test.Owner == "": // It may have been left out.
		names = append(names, "[^:]+::"+names[0], ".*::"+names[0])
	}
	var patterns []string
	for _, module := range rustModules(file, root) {
		for _, name := range names {
			patterns = append(patterns, module+name)
		}
	}
	return patterns
}

// rustModules returns patterns for what the names of a file's tests start with, the likeliest first.
func rustModules(file, root string) []string {
	modules := strings.Split(strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod"), "/")
	anywhere := "(^|::)" + regexp.QuoteMeta(modules[len(modules)-1]) + "::"
	switch {
	case root == file || path.Base(file) == "main.rs":
		return []string{"^"}
	case path.Dir(file) == "tests" || path.Dir(file) == "src/bin" || len(modules) < 2:
		return []string{"^", anywhere}
	}
	var patterns []string
	for skip := 1; skip < len(modules); skip++ {
		patterns = append(patterns, "^"+regexp.QuoteMeta(strings.Join(modules[skip:], "::"))+"::")
	}
	return append(patterns, anywhere)
}

// libtestEvent is a line from a Rust test binary.
type libtestEvent struct{ Type, Event, Name, Stdout, Message string }

func readCargo(test proof.Test, raw Raw) []proof.Run {
	var cases []proof.Run
	running := 0
	// What a test's children print is not captured, and may leave a line unfinished.
	const start = `{ "type"`
	for event := range jsonLines[libtestEvent](bytes.ReplaceAll(raw.Report, []byte(start), []byte("\n"+start))) {
		if event.Type != "test" {
			continue
		}
		switch event.Event {
		case "started":
			running++
		case "ok":
			cases = append(cases, named(event.Name, proof.Run{Status: proof.Passed}))
		case "ignored":
			cases = append(cases, proof.Run{Status: proof.Skipped, Message: event.Message})
		case "failed":
			cases = append(cases, named(event.Name, rustFailure(test, event)))
		}
	}
	switch {
	case running > len(cases):
		return append(cases, died(raw))
	case running == 0 && raw.TimedOut:
		return []proof.Run{notBegun()}
	}
	return cases
}

var (
	rustPanic = regexp.MustCompile(
		`(?s)thread '([^\n]*)'[ (\d)]* panicked at ([^\n]*?):\d+:\d+:\n(.*?)(\nstack backtrace:|\nnote: run with|\z)`)
	rustRuntimePanic = regexp.MustCompile("^(called `|index out of bounds|attempt to |range |slice index|" +
		"internal error|not (yet )?implemented)")
)

// rustFailure takes a panic for an assertion where the test's own file raised it on purpose.
func rustFailure(test proof.Test, event libtestEvent) proof.Run {
	run := proof.Run{Status: proof.Failed, Failure: proof.Assertion, Trace: event.Stdout, Output: event.Stdout}
	panics := rustPanic.FindAllStringSubmatch(event.Stdout, -1)
	if len(panics) == 0 {
		run.Message = cmp.Or(event.Message, lastLines(event.Stdout))
		return run
	}
	// The test's thread has the last word. Earlier panics may have been caught.
	last := panics[len(panics)-1]
	for _, match := range panics {
		if match[1] == event.Name {
			last = match
		}
	}
	file, message := last[2], last[3]
	run.Message = message
	if !strings.HasSuffix("/"+test.Path, "/"+file) || rustRuntimePanic.MatchString(message) {
		run.Failure = proof.Crash
	}
	return run
}

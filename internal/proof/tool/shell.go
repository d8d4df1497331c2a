package tool

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/shell"
)

// These are spelt as a script needs them.
const (
	cache   = `"$` + CacheVar + `"`
	report  = `"$` + ReportVar + `"`
	scratch = cache + "/" + ScratchDir
)

func words(args ...string) string { return shell.Words(args...) }

// operand keeps a path from being taken for an option.
func operand(file string) string {
	if strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

// in runs a command in a folder of the tree.
func in(dir, command string) string {
	if dir == "." {
		return command
	}
	return words("cd", operand(dir)) + " && " + command
}

func lines(commands ...string) string { return strings.Join(commands, "\n") + "\n" }

// scratchFile names a file that belongs to one command.
func scratchFile(command, extension string) string {
	return fmt.Sprintf("%s/%.8x%s", scratch, sha256.Sum256([]byte(command)), extension)
}

// prelude opens every script. It is the same for all tools, so that set-up works in the environment of any test.
func prelude(env map[string]string) string {
	script := lines(
		"[ -d "+scratch+" ] || mkdir -p "+scratch,
		"export PATH="+venv+"/bin:"+nodeTools+`/bin:"$PATH" CARGO_TARGET_DIR=`+cache+"/target",
		"export PYTHONPYCACHEPREFIX="+cache+"/pyc",
	)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		script += lines(words("export", name+"="+env[name]))
	}
	return script
}

func setupScript(commands []string) string {
	var script string
	for _, command := range commands {
		script += lines(words("sh", "-ec", command) + " || exit")
	}
	return script
}

// A Test step that ends with this status, and has no report, never reached its test.
const exitNoService = 97

func servicesScript(services []proof.Service) string {
	if len(services) == 0 {
		return ""
	}
	const log = scratch + "/service.log"
	script := lines(": >"+log, `services=; trap 'kill $services 2>/dev/null' EXIT`)
	for _, service := range services {
		script += lines(words("sh", "-c", service.Start) + " >>" + log + ` 2>&1 & services="$services $!"`)
		if service.Ready == "" {
			continue
		}
		complain := words("echo", "not ready:", service.Start)
		giveUp := fmt.Sprintf("{ cat %s; %s; exit %d; }", log, complain, exitNoService)
		script += lines(
			"tries=0",
			"until "+words("sh", "-c", service.Ready)+" >/dev/null 2>&1; do",
			`  tries=$((tries + 1)); [ $tries -lt 300 ] && { kill -0 $! 2>/dev/null || wait $!; } || `+giveUp,
			"  sleep 0.1",
			"done",
		)
	}
	return script
}

// gathering runs a command that writes JUnit files of its own, and joins them into the report.
// pattern is for the shell to expand.
func gathering(pattern, command string) string {
	gather := "cat " + pattern + " >>" + report + " 2>/dev/null"
	return lines("rm -f "+pattern, "(", command, ")", "status=$?", gather, "exit $status")
}

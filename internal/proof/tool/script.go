package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// nodeTools holds the package manager that a project asks for.
const nodeTools = cache + "/node"

type packageJSON struct {
	PackageManager                         string
	Workspaces                             json.RawMessage
	Scripts, Dependencies, DevDependencies map[string]string
}

func (j job) packageAt(dir string) packageJSON {
	var manifest packageJSON
	_ = json.Unmarshal([]byte(j.read(path.Join(dir, "package.json"))), &manifest) // npm will say what is wrong
	return manifest
}

func (p packageJSON) needs(name string) bool {
	return p.Dependencies[name]+p.DevDependencies[name] != ""
}

// scriptRecipe runs a test in JavaScript or TypeScript.
func scriptRecipe(j job) (Recipe, error) {
	dir, _ := j.nearest(path.Dir(j.Path), "package.json")
	name := scriptTool(j, dir)
	if name == "" {
		return Recipe{}, fmt.Errorf("%s uses none of vitest, jest, mocha and node:test; %s", j.Path, giveCommand)
	}
	file := operand(within(dir, j.Path))
	program := scriptProgram(j.packageAt(dir), name)
	variables, args := scriptOptions(j.packageAt(dir), program)
	filter := func(flag, start string) []string {
		if j.Name == "" {
			return nil
		}
		return []string{flag + "=" + start + regexp.QuoteMeta(j.Name) + "$"}
	}
	// A title is matched together with those of its groups, but for node's runner.
	const afterGroups = "(^| )"
	var reporting, before string
	switch name {
	case "vitest":
		args = slices.Concat([]string{"run"}, args, filter("--testNamePattern", afterGroups))
		// Only the default reporter tells of an error outside a test.
		reporting = "--reporter=default --reporter=json --outputFile.json=" + report + " --coverage.enabled=false"
	case "jest":
		args = slices.Concat(args, filter("--testNamePattern", afterGroups), []string{"--runTestsByPath"})
		reporting = "--json --outputFile=" + report + " --coverage=false --forceExit" +
			" --cacheDirectory=" + cache + "/jest"
	case "mocha":
		args = slices.Concat(args, filter("--grep", afterGroups))
		before = lines(words("printf", "%s", mochaHook) + " >" + scratch + "/hook.cjs")
		reporting = "--require " + scratch + "/hook.cjs --reporter=json --reporter-option output=" + report + " --exit"
	case "node":
		if strings.HasSuffix(file, "ts") && len(args) == 0 && j.packageAt(dir).needs("tsx") {
			args = []string{"--import=tsx"}
		}
		args = slices.Concat(args, []string{"--test"}, filter("--test-name-pattern", "^"))
		before = lines(words("printf", "%s", nodeReporter) + " >" + scratch + "/reporter.mjs")
		reporting = "--test-reporter=" + scratch + "/reporter.mjs --test-reporter-destination=" + report
	}
	for _, folder := range slices.Backward(upwards(dir)) {
		before += lines(`PATH="$PWD"/` + words(path.Join(folder, "node_modules/.bin")) + `:"$PATH"`)
	}
	shown := program
	if name != "node" {
		shown = "npx " + program
	}
	recipe := Recipe{
		Tool: name, Programs: []string{"node"}, Timeout: 3 * time.Second,
		Command: in(dir, variables+shown+" "+words(append(args, file)...)),
		Scripts: map[Step]string{
			Fetch: installScript(j, dir),
			Test:  before + in(dir, variables+program+" "+words(args...)+" "+reporting+" "+words(file)),
		},
	}
	if recipe.Scripts[Fetch] != "" {
		recipe.Programs = append(recipe.Programs, "npm")
	}
	return recipe, nil
}

var scriptImport = regexp.MustCompile(
	`(?:from|require\(|import)\s*['"](?:(vitest|mocha)|(node):test|@(jest)/globals)['"]`)

// scriptTool goes by what the test imports, and then by the nearest package that runs or needs a tool.
func scriptTool(j job, dir string) string {
	if match := scriptImport.FindStringSubmatch(j.read(j.Path)); match != nil {
		return cmp.Or(match[1:]...)
	}
	tools := []string{"vitest", "jest", "mocha"}
	for _, folder := range upwards(dir) {
		manifest := j.packageAt(folder)
		isRun := func(name string) bool {
			return slices.Contains(strings.Fields(manifest.Scripts["test"]), scriptProgram(manifest, name))
		}
		for _, uses := range []func(string) bool{isRun, manifest.needs} {
			if i := slices.IndexFunc(tools, uses); i >= 0 {
				return tools[i]
			}
		}
	}
	return ""
}

// tsMocha starts mocha with TypeScript loaded.
const tsMocha = "ts-mocha"

// scriptProgram is the program by which a package's script starts a tool.
func scriptProgram(manifest packageJSON, tool string) string {
	scripts := strings.Fields(manifest.Scripts["test"] + " " + manifest.Scripts["test:unit"])
	if tool == "mocha" && slices.Contains(scripts, tsMocha) {
		return tsMocha
	}
	return tool
}

var (
	// tsMochaOption is kept apart, since other tools give -p and --project other meanings.
	tsMochaOption = regexp.MustCompile(` (?:(-p|--project) ['"]?([\w@./:-]+)|(--paths|--type-check))`)
	loadingOption = regexp.MustCompile(
		` (?:(-r|-c|-u|--require|--import|--loader|--config|--ui|--timeout)[ =]['"]?([\w@./:-]+)|` +
			`(--experimental-(?:strip|transform)-types|--globals))`)
	scriptVariable = regexp.MustCompile(`\b([A-Z][A-Z_]*)=(?:"([^"$]*)"|'([^']*)'|([\w./=:-]+))`)
	commandBreak   = regexp.MustCompile(`&&|\|\||;`)
)

// scriptOptions returns the variables and options by which the package's own script has the tool load its tests.
func scriptOptions(manifest packageJSON, tool string) (variables string, options []string) {
	call := regexp.MustCompile(`(^|[ /])` + tool + `(\.js)?( |$)`)
	for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
		if name != "test" && name != "test:unit" {
			continue
		}
		for _, command := range commandBreak.Split(manifest.Scripts[name], -1) {
			at := call.FindStringIndex(command)
			if at == nil {
				continue
			}
			for _, match := range scriptVariable.FindAllStringSubmatch(command[:at[0]], -1) {
				variables += match[1] + "=" + words(cmp.Or(match[2:]...)) + " "
			}
			if variables == "" && strings.Contains(command[:at[0]], "--experimental-vm-modules") {
				variables = "NODE_OPTIONS=--experimental-vm-modules "
			}
			matches := loadingOption.FindAllStringSubmatch(command[at[0]:], -1)
			if tool == tsMocha {
				matches = append(tsMochaOption.FindAllStringSubmatch(command[at[0]:], -1), matches...)
			}
			for _, match := range matches {
				options = append(options, strings.Fields(strings.Join(match[1:], " "))...)
			}
			return variables, options
		}
	}
	return "", nil
}

// installScript installs at the root of the package's workspace, with the manager that wrote the lock file.
func installScript(j job, dir string) string {
	root, locked := j.nearest(dir, "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock")
	if !locked {
		root = dir
		for _, folder := range upwards(dir) {
			if j.packageAt(folder).Workspaces != nil || j.has(path.Join(folder, "pnpm-workspace.yaml")) {
				root = folder
			}
		}
	}
	manifest := j.packageAt(root)
	has := func(name string) bool { return j.has(path.Join(root, name)) }
	pinned, _, _ := strings.Cut(manifest.PackageManager, "+")
	manager, version, _ := strings.Cut(pinned, "@")
	const quiet = " --no-audit --no-fund"
	with := func(spec, command string) string {
		const install = "npm install --global --force --prefix " + nodeTools + quiet
		return install + " " + words(spec) + " && " + in(root, command)
	}
	// Without node_modules, only yarn could start a test tool.
	const laterYarn = "YARN_NODE_LINKER=node-modules yarn install"
	switch {
	case manager == "pnpm":
		return with(pinned, "pnpm install")
	case has("pnpm-lock.yaml") || has("pnpm-workspace.yaml"):
		return with("pnpm@9", "pnpm install")
	case manager == "yarn" && !strings.HasPrefix(version, "1."):
		return with("@yarnpkg/cli-dist@"+version, laterYarn)
	case strings.Contains(j.read(path.Join(root, "yarn.lock")), "\n__metadata:"):
		return with("@yarnpkg/cli-dist@4", laterYarn)
	case has("yarn.lock"):
		return with("yarn@1", "yarn install --frozen-lockfile")
	case locked:
		return in(root, "npm ci"+quiet)
	case len(manifest.Dependencies)+len(manifest.DevDependencies) > 0 || manifest.Workspaces != nil:
		return in(root, "npm install"+quiet)
	}
	return ""
}

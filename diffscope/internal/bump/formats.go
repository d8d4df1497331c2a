package bump

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/document"
)

// A format says what the facts of a file mean. A fact is a value with its path, as document.Facts spells it,
// or a line of a file that is a program. In each pattern, the last group is a version and those before it a name.
type format struct {
	// files holds globs of names, and manifest names the file that a lock file follows.
	files, manifest string
	parse           func(text string) (*document.Node, error)
	// title finds the project's name, and idle the facts that cannot reach production.
	title, own, dependency, development, idle string
	// aside finds whole blocks of lines that serve development alone.
	aside string
}

const (
	toolchain   = "the toolchain"
	named       = `(?:\S*=)?(\S+)`
	number      = `(v?\d[\w.+-]*)`
	quoted      = `["']([~^=<>\s]*\d[^"']*)["']`
	requirement = `([A-Za-z][\w.-]*)\s*(?:\[.*\])?\s*((?:(?:[=~!]==?|[<>]=?)\s*\d[\w.*+!-]*,?\s*)+)`
	image       = `((?:[\w.:-]+/)*[\w.-]+)[:@](sha256:\w+|\w[\w.+-]*(?:@sha256:\w+)?)`
	purposes    = `(?:dev|develop|development|tests?|testing|docs?|lint|linting|typing|bench)`
	pythonTools = `(?:ruff|black|isort|flake8|mypy|pyright|pylint|pytest|coverage|tox|codespell|bandit|towncrier)`
	about       = `(?:description|keywords|authors?|maintainers|contributors|licen[sc]es?|homepage|repository|bugs|` +
		`funding|readme|documentation|categories|classifiers|urls?) `
)

var formats = []format{
	{files: "cargo.lock", manifest: "Cargo.toml", parse: document.TOML},
	{files: "poetry.lock uv.lock pdm.lock", manifest: "pyproject.toml", parse: document.TOML},
	{files: "pipfile.lock", manifest: "Pipfile", parse: document.JSON},
	{files: "package-lock.json npm-shrinkwrap.json", manifest: "package.json", parse: document.JSON},
	{files: "pnpm-lock.yaml bun.lock", manifest: "package.json", parse: document.YAML},
	{files: "yarn.lock", manifest: "package.json", parse: parseYarn},
	{files: "composer.lock", manifest: "composer.json", parse: document.JSON},
	{files: "packages.lock.json", manifest: "Directory.Packages.props", parse: document.JSON},
	{files: "pubspec.lock", manifest: "pubspec.yaml", parse: document.YAML},
	{files: "chart.lock", manifest: "Chart.yaml", parse: document.YAML},
	{files: "gradle.lockfile", dependency: `^([^:]+:[^:]+):([^=]+)=`, development: `=(test\w+,?)+$`},
	{files: "gemfile.lock", dependency: `^ {2,4}(\S+) \((.+?)\)`, idle: `^ {6}`},
	{files: "mix.lock", dependency: `\{:hex, :(\w+), "(.+?)"`},
	{
		files: "cargo.toml", parse: document.TOML, title: `^package name : (.+)`,
		own:         `^(?:workspace )?package version : (.+)|dependencies path=(\S+) version : (.+)`,
		dependency:  `^(?:workspace |target \S+ )?(?:\w+-)?dependencies ` + named + `(?: version)? : (.+)`,
		development: `^(target \S+ )?dev-dependencies |^target cfg\(test\) `,
		idle: `^(workspace )?(package ` + about + `|lints |package metadata docs)|` +
			`^(badges|bench|test|example|profile (dev|test|bench))\b`,
	},
	{
		files: "pyproject.toml pipfile", parse: document.TOML, title: `^(?:project|tool poetry) name : (.+)`,
		own: `^(?:project|tool poetry) version : (.+)`,
		dependency: `^(?:project \S*dependencies|dependency-groups|build-system requires|tool uv \S+)[^:]* : ` +
			requirement + `|^(?:tool poetry.* \S*dependencies|\S*packages) ` + named + `(?: version)? : (.+)`,
		development: `^(dev-packages|tool \w+ dev-dependencies|` +
			`(dependency-groups|project optional-dependencies|tool poetry group|tool hatch envs) ` + purposes + `) `,
		idle: `^(project|tool poetry) ` + about + `|^tool ` + pythonTools + ` `,
	},
	{
		files: "package.json composer.json pubspec.yaml", parse: document.YAML, title: `^name : (.+)`,
		own: `^version : (.+)`,
		dependency: `^\w*[dD]ependencies \S+ : npm:(.+)@(.+)|` +
			`^(?:\w*[dD]ependencies|require|require-dev|(?:pnpm )?overrides|resolutions) (\S+) : (.+)`,
		development: `^(devDependencies|dev_dependencies|require-dev) `,
		idle: `^` + about + `|^(jest|mocha|nyc|eslintConfig|prettier|lint-staged|husky|commitlint) |` +
			`^scripts (pre|post)?(` + purposes + `|format|prettier|coverage)\b`,
	},
	{
		files: "pom.xml", parse: document.XML, title: `^project=(\S+) `,
		own:         `^project\S* version : (.+)`,
		dependency:  ` (?:dependency|test|plugin|parent|extension|path)=(\S+) version : (.+)`,
		development: ` test=| plugin=\S+(surefire|failsafe|checkstyle|spotbugs|spotless|jacoco|javadoc|pmd)`,
		idle: `^project\S* (` + about + `|(scm|developers|issueManagement|reporting) |` +
			`properties project.build.outputTimestamp )`,
	},
	{
		files: "*.csproj *.fsproj *.vbproj directory.*.props", parse: document.XML,
		own:        ` PropertyGroup (?:Package|Assembly|File)?Version(?:Prefix|Suffix)? : (.+)`,
		dependency: ` Package(?:Reference|Version)=(\S+) Version : (.+)`,
	},
	{
		files: "*.versions.toml", parse: document.TOML,
		dependency: `^(?:libraries|plugins) (?:\S+=(\S+) version(?: \w+)? : (.+)|\S+ : (.+):(.+))`,
	},
	{
		files: "chart.yaml", parse: document.YAML, own: `^version : (.+)`, idle: `^` + about,
		dependency: `^dependencies =(\S+) version : (.+)|^(appVersion) : (.+)`,
	},
	{
		files: "*.gradle *.gradle.kts gradle.properties *.sbt",
		own:   `^(?:ThisBuild / )?version\s*:?=?\s*["']?` + number,
		dependency: `["']([\w.-]+:[\w.-]+):` + number + `|"([\w.-]+)" %+ "([\w.-]+)" % "` + number +
			`|^\s*id\W+([\w.-]+)\W+version\W+` + number,
		development: `^\s*test(Implementation|RuntimeOnly|CompileOnly)\b.*\d["')]+$|% Test,?$`,
	},
	{
		files: "*requirements*.txt *requirements*.in constraints*.txt setup.py setup.cfg",
		own:   `^\s*version\s*=\s*["']?` + number, dependency: `^\s*["']?` + requirement,
		aside: `(?m)^\[(?:tool:)?` + pythonTools + `\b.*(?:\n[^\[\n].*|\n)*`,
	},
	{
		files:       "gemfile *.gemspec version.rb mix.exs",
		own:         `^\s*(?:\w+\.version =|VERSION =|@version|version:) ` + quoted,
		dependency:  `(?:^\s*gem|_dependency)[ (]["']([\w.-]+)["'], ` + quoted + `|\{:(\w+), ` + quoted,
		development: `add_development_dependency|(only|group): (\[?:(dev|development|test)\b[], ]*)+(runtime|\}|$)`,
		aside:       `(?m)^group (?::` + purposes + `,? )+do\s*\n(?:[ \t].*\n|\r?\n)*end\b`,
	},
	{
		files: "gradle-wrapper.properties", idle: `^distributionSha256Sum=`,
		dependency: `^distributionUrl=.*/gradle-` + number + `-(?:bin|all)\.zip`,
	},
	{files: "cmakelists.txt meson.build", own: `(?i)^\s*project\s*\(.*\bVERSION[\s:']+` + number},
	{files: "version version.txt", own: `^(v?\d+\.\d+\.\d[\w.+-]*)$`},
	{files: ".go-version rust-toolchain*", dependency: `^(?:channel\s*=\s*")?` + number},
	{
		files: "*.yaml *.yml", parse: document.YAML,
		dependency: `(?:^| )image : ` + image + `$|=(\S+) (?:tag|newTag) : (.+)`,
	},
	{files: "*dockerfile* containerfile*", dependency: `(?i)^\s*FROM\s+(?:--\S+\s+)?` + image},
	{files: "go.mod"},
}

var developmentFile = regexp.MustCompile(`^(requirements[-._/]` + purposes + `|` + purposes + `[-._]requirements)\.`)

// formatOf returns the zero format, in which nothing is a version, for a file that it does not know.
func formatOf(file string) format {
	name := strings.ToLower(path.Base(file))
	if path.Base(path.Dir(file)) == "requirements" {
		name = "requirements." + name
	}
	for _, f := range formats {
		matches := func(glob string) bool { ok, _ := path.Match(glob, name); return ok }
		if slices.ContainsFunc(strings.Fields(f.files), matches) {
			if developmentFile.MatchString(name) {
				f.development = "^"
			}
			return f
		}
	}
	return format{}
}

var (
	checksum = regexp.MustCompile(`\s*(--hash=\S+|\b[0-9a-f]{64}\b)`)
	// platforms look like dependencies, and choose a language.
	platforms = []string{"python", "php", "python_requires"}
)

func (f format) list(text string) (l listing, ok bool) {
	if f.files == "go.mod" {
		return listGoModule(text)
	}
	if f.aside != "" {
		blocks, tools := compile(f.aside), format{dependency: f.dependency, development: "^"}
		l, _ = tools.list(strings.Join(blocks.FindAllString(text, -1), "\n")) // lines always read
		text = blocks.ReplaceAllString(text, "")
	}
	facts := document.Lines(text)
	if f.parse != nil {
		root, err := f.parse(text)
		if err != nil {
			return l, false
		}
		if f.manifest != "" {
			return listing{entries: lockedIn(root, false)}, true
		}
		facts = root.Facts()
	}
	title, own, dependency := compile(f.title), compile(f.own), compile(f.dependency)
	development, idle, project := compile(f.development), compile(f.idle), ""
	for _, fact := range facts {
		if match := title.FindStringSubmatch(fact); match != nil {
			project = match[1]
		}
	}
	for _, fact := range slices.DeleteFunc(facts, idle.MatchString) {
		e := match(own, fact, project)
		e.own = e.version != ""
		if !e.own {
			e = match(dependency, fact, toolchain)
		}
		e.development = development.MatchString(fact)
		switch {
		case e.version != "" && !slices.Contains(platforms, e.name):
			l.entries = append(l.entries, e)
		case !e.development:
			l.rest = append(l.rest, fact)
		}
	}
	return l, true
}

// compile takes an empty pattern for one that matches nothing.
func compile(pattern string) *regexp.Regexp { return regexp.MustCompile(cmp.Or(pattern, `^\b\B`)) }

// match returns the zero entry for a fact that holds no version.
func match(pattern *regexp.Regexp, fact, unnamed string) entry {
	at := slices.DeleteFunc(pattern.FindStringSubmatchIndex(fact), func(i int) bool { return i < 0 })
	if len(at) == 0 {
		return entry{}
	}
	var name []string
	for at = at[2:]; len(at) > 2; at = at[2:] {
		name = append(name, fact[at[0]:at[1]])
	}
	after := fact[at[1]:]
	return entry{
		name: cmp.Or(strings.Join(name, ":"), unnamed), version: strings.TrimSpace(fact[at[0]:at[1]]),
		source: fact[:at[0]] + checksum.ReplaceAllString(after, ""), hashes: checksum.FindAllString(after, -1),
	}
}

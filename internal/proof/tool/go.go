package tool

import (
	"go/build/constraint"
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
)

// goRecipe builds the test binary once and runs it directly, so no result can come from go test's cache.
func goRecipe(j job) (Recipe, error) {
	module, err := j.project("go.mod")
	if err != nil {
		return Recipe{}, err
	}
	dir, text := path.Dir(j.Path), j.read(j.Path)
	goTool := "go"
	if outsideWorkspace(j, module) {
		goTool = "GOWORK=off go"
	}
	flags := []string{"test"}
	tags := buildTags(text)
	if j.race || slices.Contains(tags, "race") {
		flags = append(flags, "-race")
	}
	if len(tags) > 0 {
		flags = append(flags, "-tags", strings.Join(tags, ","))
	}
	goTest, filter := goTool+" "+words(flags...), goFilter(j, text)
	binary, converter := scratchFile(in(dir, goTest), ".test"), scratchFile(module, ".test2json")
	scripts := map[Step]string{
		Build: in(dir, "rm -f "+binary+" && "+goTest+" -c -vet=off -o "+binary+
			` && ln -sf "$(`+goTool+` tool -n test2json)" `+converter),
		Test: lines("[ -e "+binary+" ] || exit 0", in(dir, converter+" "+binary+" "+
			words("-test.v=test2json", "-test.paniconexit0", "-test.timeout="+j.timeout.String(), "-test.run="+filter)+
			" >"+report)),
	}
	if !j.has(path.Join(module, "vendor/modules.txt")) {
		scripts[Fetch] = in(module, goTool+" mod download")
	}
	target := strings.TrimSuffix("./"+within(module, dir), "/.")
	return Recipe{
		Tool: "go", Programs: []string{"go"}, Scripts: scripts, Timeout: 5 * time.Second,
		Command: in(module, goTest+" "+words("-count=1", "-run", filter, target)),
	}, nil
}

// outsideWorkspace reports whether a go.work lies above a module and leaves it out, which the go command refuses.
func outsideWorkspace(j job, module string) bool {
	dir, ok := j.nearest(module, "go.work")
	if !ok {
		return false
	}
	work, err := modfile.ParseWork("go.work", []byte(j.read(path.Join(dir, "go.work"))), nil)
	return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return path.Join(dir, use.Path) == module
	})
}

var goTestFunction = regexp.MustCompile(`(?ms)^func ((?:Test|Fuzz|Example)\w*)\((?:[^\n]*\}$|.*?^\})`)

// goFilter returns the pattern for -run. A suite's method is a subtest of the function that names the suite.
func goFilter(j job, text string) string {
	if j.Name != "" && j.Owner == "" {
		return "^" + strings.ReplaceAll(regexp.QuoteMeta(j.Name), "/", "$/^") + "$"
	}
	var functions []string
	for _, match := range goTestFunction.FindAllStringSubmatch(text, -1) {
		if strings.Contains(match[0], j.Owner) {
			functions = append(functions, match[1])
		}
	}
	filter := "^(" + strings.Join(functions, "|") + ")$"
	switch {
	case j.Name == "":
		return filter
	case len(functions) == 0: // Another file starts the suite, by custom in a function that is named after it.
		filter = "(?i)" + regexp.QuoteMeta(strings.TrimSuffix(strings.TrimSuffix(j.Owner, "Suite"), "Test"))
	}
	return filter + "/^" + regexp.QuoteMeta(j.Name) + "$"
}

var (
	goBuildLine = regexp.MustCompile(`(?m)^//go:build .*`)
	// The go command sets these tags itself. Those of the first group are taken to hold.
	usualTag   = regexp.MustCompile(`^(linux|unix|amd64|arm64|cgo|gc|go1\.\d+)$`)
	foreignTag = regexp.MustCompile(`^(aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|plan9|solaris|wasip1|` +
		`windows|386|arm|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm|gccgo|ignore)$`)
)

// buildTags returns the fewest tags under which a file is built.
func buildTags(text string) []string {
	header, _, _ := strings.Cut(text, "\npackage ")
	expr, err := constraint.Parse(strings.TrimSpace(goBuildLine.FindString(header)))
	if err != nil {
		return nil
	}
	const maxTags = 10
	var free []string
	expr.Eval(func(tag string) bool { // Eval visits every tag.
		isFree := !usualTag.MatchString(tag) && !foreignTag.MatchString(tag)
		if isFree && !slices.Contains(free, tag) && len(free) < maxTags {
			free = append(free, tag)
		}
		return false
	})
	var best []string
	for set := range uint(1) << len(free) {
		var tags []string
		for i, tag := range free {
			if set>>i&1 == 1 {
				tags = append(tags, tag)
			}
		}
		holds := expr.Eval(func(tag string) bool { return usualTag.MatchString(tag) || slices.Contains(tags, tag) })
		if holds && set == 0 {
			return nil
		}
		if holds && (best == nil || bits.OnesCount(set) < len(best)) {
			best = tags
		}
	}
	return best
}

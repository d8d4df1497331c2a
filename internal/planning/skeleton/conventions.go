package skeleton

import (
	"cmp"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/testplan/testplan/internal/code/language"
)

// conventions holds what only a look at the repository can tell about a new test.
type conventions struct {
	// place proposes the path of a test of the code in anchor.
	place func(p *Placer, anchor, name string) string
	// describe fills in what the frame of a test at that path needs. It may be nil.
	describe func(p *Placer, file string, f *frame)
}

// conventionsOf needs a case only for a language whose entry in the table does not say enough.
func conventionsOf(file string) conventions {
	switch language.Of(file) {
	case language.Go:
		return conventions{placeGo, describeGo}
	case language.Rust:
		return conventions{placeRust, describeRust}
	case language.Java:
		return conventions{placeJava, describeJava}
	case language.Python:
		return conventions{placeBesideTests, describePython}
	case language.JavaScript, language.TypeScript:
		return conventions{placeBesideTests, describeScript}
	case language.C:
		return conventions{place: placeProgram}
	case language.CPP:
		return conventions{placeCPP, describeCPP}
	}
	return conventions{place: placeBesideTests}
}

func placeBesideTests(p *Placer, anchor, name string) string {
	if test := p.nearestTest(anchor); test != "" {
		return beside(test, name)
	}
	return fillName(language.Of(anchor).Facts().Skeleton.File, name) + path.Ext(anchor)
}

func placeGo(_ *Placer, anchor, name string) string {
	file := snake(name) + "_test.go"
	if language.IsForOnePlatform(file) {
		file = snake(name) + "_scenario_test.go"
	}
	return path.Join(path.Dir(anchor), file)
}

var ignoredGoFile = regexp.MustCompile(`(?m)^//(go:build| \+build) .*\b(ignore|tools)\b`)

func describeGo(p *Placer, file string, f *frame) {
	f.Package = "main"
	for _, sibling := range p.own {
		if path.Ext(sibling) != ".go" || path.Dir(sibling) != path.Dir(file) {
			continue
		}
		text := p.text(sibling)
		parsed, err := parser.ParseFile(token.NewFileSet(), sibling, text, parser.PackageClauseOnly)
		if err == nil && !ignoredGoFile.MatchString(text[:parsed.Package-1]) {
			f.Package = strings.TrimSuffix(parsed.Name.Name, "_test")
			return
		}
	}
}

// placeRust uses tests/ itself, since Cargo finds no test in a folder below it.
func placeRust(p *Placer, anchor, name string) string {
	dir, _ := p.crate(anchor)
	return path.Join(dir, "tests", snake(name)+".rs")
}

func describeRust(p *Placer, file string, f *frame) { _, f.Import = p.crate(file) }

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// crate returns the folder of the crate that holds file, and its library's name if it has one.
func (p *Placer) crate(file string) (dir, library string) {
	for _, manifest := range p.above(file, "Cargo.toml") {
		var cargo struct {
			Package struct{ Name string }
			Lib     struct {
				Name, Path string
				CrateType  []string `toml:"crate-type"`
			}
		}
		if toml.Unmarshal(p.head.Read(manifest), &cargo) != nil || cargo.Package.Name == "" {
			continue
		}
		dir = path.Dir(manifest)
		library = strings.ReplaceAll(cmp.Or(cargo.Lib.Name, cargo.Package.Name), "-", "_")
		root := path.Join(dir, cmp.Or(cargo.Lib.Path, "src/lib.rs"))
		kinds := cargo.Lib.CrateType
		importable := len(kinds) == 0 || slices.Contains(kinds, "lib") || slices.Contains(kinds, "rlib")
		if !p.atHead[strings.ToLower(root)] || !importable || !identifier.MatchString(library) {
			library = ""
		}
		return dir, library
	}
	return ".", ""
}

func describePython(p *Placer, file string, f *frame) {
	if strings.Contains(p.text(p.nearestTest(file)), "pytest") {
		f.Framework = "pytest"
	}
}

func placeJava(p *Placer, anchor, name string) string {
	dir := "/" + path.Dir(anchor) + "/"
	if strings.Contains(dir, "/src/main/") {
		dir = strings.Replace(dir, "/src/main/", "/src/test/", 1)
	} else if test := p.nearestTest(anchor); test != "" {
		dir = "/" + path.Dir(test)
	}
	return path.Join(dir[1:], camel(name)+"Test.java")
}

var javaPackage = regexp.MustCompile(`(?m)^package\s+([\w.]+)\s*;`)

func describeJava(p *Placer, file string, f *frame) {
	sibling := p.nearest(file, func(other string) bool {
		return path.Ext(other) == ".java" && path.Dir(other) == path.Dir(file)
	})
	if match := javaPackage.FindStringSubmatch(p.text(sibling)); match != nil {
		f.Package = match[1]
	} else if _, below, ok := strings.Cut("/"+path.Dir(file), "/src/test/java/"); ok {
		f.Package = strings.ReplaceAll(below, "/", ".")
	}
	switch test := p.text(p.nearestTest(file)); {
	case strings.Contains(test, "org.testng."):
		f.Framework = "testng"
	case strings.Contains(test, "org.junit.") && !strings.Contains(test, "org.junit.jupiter"):
		f.Framework = "junit4"
	default:
		f.Framework = "junit5"
	}
}

var (
	importStatement = regexp.MustCompile(`(?m)^import\s`)
	moduleType      = regexp.MustCompile(`"type"\s*:\s*"module"`)
)

func describeScript(p *Placer, file string, f *frame) {
	var manifests string
	for _, manifest := range p.above(file, "package.json") {
		manifests += p.text(manifest)
	}
	test := p.text(p.nearestTest(file))
	switch {
	case strings.Contains(test, "node:test"):
		f.Framework = "node:test"
	case strings.Contains(manifests, `"vitest"`):
		f.Framework = "vitest"
	case strings.Contains(manifests, `"mocha"`):
		f.Framework = "mocha"
	case strings.Contains(manifests, `"jest"`):
		f.Framework = "@jest/globals"
	default:
		f.Framework = "node:test"
	}
	modern := moduleType.MatchString(manifests) || importStatement.MatchString(test)
	f.CommonJS = path.Ext(file) == ".cjs" || path.Ext(file) == ".js" && !modern
}

// placeProgram gives a test with its own main a folder apart, where no wildcard in a build
// file links it into another program.
func placeProgram(p *Placer, anchor, name string) string {
	root := "tests"
	if !p.hasFolder("tests") && p.hasFolder("test") {
		root = "test"
	}
	return path.Join(root, "auto", "test_"+snake(name)+path.Ext(anchor))
}

func placeCPP(p *Placer, anchor, name string) string {
	if test := p.nearestTest(anchor); usesGoogleTest(p.text(test)) {
		return beside(test, name)
	}
	return placeProgram(p, anchor, name)
}

func describeCPP(p *Placer, file string, f *frame) {
	if usesGoogleTest(p.text(p.nearestTest(file))) {
		f.Framework = "gtest"
	} else {
		f.Test = ""
	}
}

var googleTest = regexp.MustCompile(`gtest/gtest\.h|(?m)^TEST(_[FP])?\(\w+, *\w+\)`)

func usesGoogleTest(code string) bool { return googleTest.MatchString(code) }

func (p *Placer) hasFolder(dir string) bool {
	return slices.ContainsFunc(p.own, func(file string) bool { return strings.HasPrefix(file, dir+"/") })
}

package skeleton

import (
	"cmp"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func placeGo(_ *Placer, anchor, name string) string {
	file := snake(name) + "_test.go"
	// A name that ends in a system or an architecture, such as _windows, would build only there.
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if everywhere, _ := nowhere.MatchFile(".", file); !everywhere {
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
		kinds := " " + strings.Join(cargo.Lib.CrateType, " ") + " "
		importable := len(cargo.Lib.CrateType) == 0 || strings.Contains(kinds, " lib ") || strings.Contains(kinds, " rlib ")
		if !p.atHead[strings.ToLower(root)] || !importable || !identifier.MatchString(library) {
			library = ""
		}
		return dir, library
	}
	return ".", ""
}

func placePython(p *Placer, anchor, name string) string {
	return beside(cmp.Or(p.nearestTest(anchor), "tests/test_.py"), snake(name))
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

func placeScript(p *Placer, anchor, name string) string {
	return beside(cmp.Or(p.nearestTest(anchor), "test/.test"+path.Ext(anchor)), snake(name))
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
	return path.Join(root, "auto", "test_"+snake(name)+strings.Replace(path.Ext(anchor), "h", "c", 1))
}

func placeCPP(p *Placer, anchor, name string) string {
	if test := p.nearestTest(anchor); usesGoogleTest(p.text(test)) {
		return beside(test, snake(name))
	}
	return placeProgram(p, anchor, name)
}

func describeCPP(p *Placer, file string, f *frame) {
	if usesGoogleTest(p.text(p.nearestTest(file))) {
		f.Framework = "gtest"
	}
}

var googleTest = regexp.MustCompile(`gtest/gtest\.h|(?m)^TEST(_[FP])?\(\w+, *\w+\)`)

func usesGoogleTest(code string) bool { return googleTest.MatchString(code) }

func (p *Placer) hasFolder(dir string) bool {
	return p.nearest(dir, func(file string) bool { return strings.HasPrefix(file, dir+"/") }) != ""
}

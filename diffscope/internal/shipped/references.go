package shipped

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
)

// A reference is a file's path, or one of these and then a path without its extension, a glob, or a path's end.
const (
	module     = "\x00module "
	everything = "\x00glob "
	ending     = "\x00ending "
)

const testFlag = `(test|fuzzing|doctest|feature = "[^"]*(test|bench|fuzz)[^"]*")`

var (
	literal    = regexp.MustCompile("[\"'`<]([^\"'`<>\\s]+)[\"'`>]")
	joined     = regexp.MustCompile(`["']\)?\s*[,/]\s*["']`)
	embedded   = regexp.MustCompile(`^//go:embed (.+)|(?:include_dir!\(|#\[folder = |meta\.glob\()["']([^"']+)`)
	loading    = regexp.MustCompile(`\b(import|from|require\w*|load|source|dofile|import_module|using)\b`)
	dotted     = regexp.MustCompile(`[\w.]+`)
	comment    = regexp.MustCompile(`^(//|/?\*|# |#!?\[doc)`)
	rustModule = regexp.MustCompile(`^(?:#\[.*\] )?(?:pub\S* )?mod (\w+);`)
	// forTests matches an attribute that keeps the next Rust item out of production.
	forTests = regexp.MustCompile(`^#\[cfg\(((all\()?` + testFlag + `|any\((` + testFlag + `,? ?)+\))`)
)

// references lists what a file may mean by its imports and by the paths that it spells.
func (s *search) references(file, text string, clues []string) (found []string) {
	if packager := packagerOf(file); packager != nil {
		return packager.references(file, text)
	}
	gated, rest, endOfTests := false, text, ""
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		rest = rest[len(raw):]
		if endOfTests != "" {
			if strings.HasPrefix(raw, endOfTests) {
				endOfTests = ""
			}
			continue
		}
		gated = gated || strings.HasPrefix(line, "#[cfg") && forTests.MatchString(line)
		if gated {
			if strings.Contains(line, "mod ") && strings.HasSuffix(line, "{") {
				endOfTests = raw[:strings.Index(raw, line)] + "}"
			}
			gated = strings.HasSuffix(line, "]")
			continue
		}
		inLine := func(clue string) bool { return syntax.IndexWord(line, clue) >= 0 }
		if clues == nil || slices.ContainsFunc(clues, inLine) {
			if strings.HasSuffix(line, "import (") {
				names, _, _ := strings.Cut(rest, ")")
				line += names
			}
			found = append(found, s.referencesOf(file, line)...)
		}
	}
	return found
}

// globs reads a list of paths from a file's folder. One that covers the whole folder says nothing of what is used.
func globs(file, list string) (found []string) {
	for glob := range strings.FieldsSeq(list) {
		glob = strings.TrimPrefix(strings.Trim(glob, "\"`"), "all:")
		glob = glob[strings.LastIndexAny(glob, "}")+1:]
		glob = path.Clean(strings.TrimPrefix(glob, "$CARGO_MANIFEST_DIR"))
		if glob != "." && glob != "/" {
			found = append(found, everything+path.Join(path.Dir(file), glob))
		}
	}
	return found
}

func (s *search) referencesOf(file, line string) (found []string) {
	if match := embedded.FindStringSubmatch(line); match != nil {
		if strings.Contains(line, "!(") || strings.HasPrefix(line, "#[") {
			file, _, _ = strings.Cut(file, "src/") // Rust's macros start from the crate
		}
		return globs(file, match[1]+match[2])
	}
	lang, loads := language.Of(file), loading.MatchString(line)
	if comment.MatchString(line) {
		return nil
	}
	if match := rustModule.FindStringSubmatch(line); match != nil {
		found = append(found, module+path.Join(path.Dir(file), match[1]),
			module+path.Join(strings.TrimSuffix(file, ".rs"), match[1]))
	}
	for _, match := range literal.FindAllStringSubmatch(joined.ReplaceAllString(line, "/")+line, -1) {
		found = append(found, upwards("", file, match[1])...)
		found = append(found, ending+strings.TrimLeft(match[1][strings.LastIndexByte(match[1], ':')+1:], "./"))
		if lang == language.Go {
			found = append(found, s.goPackage(file, match[1])...)
		} else if loads {
			found = append(found, upwards(module, file, strings.TrimLeft(match[1], "@~"))...)
			found = append(found, upwards(module, file, strings.TrimSuffix(match[1], ".js"))...)
		}
	}
	if loads && lang != language.Go && lang.Family() != language.JavaScript {
		for _, name := range importedNames(line) {
			for ; name != "." && name != "/"; name = path.Dir(name) {
				found = append(found, upwards(module, file, name)...)
			}
		}
	}
	return found
}

// importedNames spells as paths the dotted names of a statement such as "from a.b import c" or "import a.b.C;".
func importedNames(line string) (names []string) {
	parts, parent := dotted.FindAllString(line, -1), ""
	if len(parts) > 2 && parts[0] == "from" && parts[2] == "import" {
		parent, parts = parts[1], parts[2:]
	}
	for _, part := range parts {
		if parts[0] == "import" || strings.Contains(line, "import_module") {
			names = append(names, strings.ReplaceAll(strings.Trim(parent+"."+part, "."), ".", "/"))
		}
	}
	return names
}

// upwards tries a path from a file's folder and from each above it, as any may be a root for the build.
func upwards(kind, file, target string) (found []string) {
	for folder := file; folder != "."; {
		folder = path.Dir(folder)
		found = append(found, kind+path.Join(folder, "./"+target), kind+path.Join(folder, "src", target))
		if strings.HasPrefix(target, "./") && kind == module {
			break
		}
	}
	return found
}

// goPackage finds the folder that an import path means within a file's module.
func (s *search) goPackage(file, imported string) []string {
	for root := file; root != "."; {
		root = path.Dir(root)
		if manifest := path.Join(root, "go.mod"); s.tree.Has(manifest) {
			text, _ := s.tree.Read(manifest) // unread, it names no module
			if folder, inside := strings.CutPrefix(imported, modfile.ModulePath([]byte(text))+"/"); inside {
				return []string{module + path.Join(root, folder)}
			}
		}
	}
	return nil
}

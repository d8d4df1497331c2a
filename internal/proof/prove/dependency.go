package prove

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/quote"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
)

// kindDependency is the look-up that reaches a library's source.
const kindDependency = "dependency"

// library answers a look-up of the form "package name" or "package file:first-last".
func (e *evidence) library(folders []string, target string) []dossier.Piece {
	name, wanted, _ := strings.Cut(strings.Trim(target, " `"), " ")
	root := e.openLibrary(folders, name)
	if root == nil {
		return []dossier.Piece{dossier.Item(dossier.SectionLookups, "dependency %s: its source is not at hand", name)}
	}
	defer root.Close()
	files := root.FS()
	paths := libraryFiles(files, e.language)
	var pieces []dossier.Piece
	if cited := quote.Parse(wanted, ""); cited.Line > 0 {
		pieces = libraryLines(files, paths, name, cited.Path, cited.Line, cited.EndLine)
	} else if words := identifier.FindAllString(wanted, -1); len(words) > 0 {
		pieces = libraryDeclarations(files, paths, name, words)
	}
	if len(pieces) == 0 {
		const listed = 40
		return []dossier.Piece{dossier.Item(dossier.SectionLookups, "dependency %s: nothing found; its files are %s",
			target, dossier.Enumerate(paths, listed))}
	}
	return pieces
}

// libraryFiles lists a library's code, shallowest first. It follows no link, since one may lead anywhere.
func libraryFiles(files fs.FS, lang language.Language) []string {
	const most = 2000
	var paths []string
	// A folder that cannot be read has nothing to show.
	_ = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() == "node_modules":
			return fs.SkipDir
		case len(paths) == most:
			return fs.SkipAll
		}
		isCode := language.Of(file).Family() == lang.Family() && !language.IsTestFile(file)
		if entry.Type().IsRegular() && isCode {
			paths = append(paths, file)
		}
		return nil
	})
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return paths
}

func libraryLines(files fs.FS, paths []string, library, file string, start, end int) []dossier.Piece {
	const most, usual = 160, 60
	if end == 0 {
		end = start + usual
	}
	at := slices.IndexFunc(paths, func(other string) bool {
		return quote.EndsIn(other, file) || quote.EndsIn(file, other)
	})
	if at < 0 {
		return nil
	}
	span := syntax.Lines{Line: start, EndLine: min(end, start+most)}
	return []dossier.Piece{libraryPiece(library, paths[at], readLibraryFile(files, paths[at]), span)}
}

// libraryDeclarations goes by the look of a line, since a library is too large to parse for one name.
// The last of words is the name, and a file that also has the one before it comes first.
func libraryDeclarations(files fs.FS, paths []string, library string, words []string) []dossier.Piece {
	const most, above, below = 3, 6, 50
	name, owner := words[len(words)-1], words[max(len(words)-2, 0)]
	declaration := regexp.MustCompile(`\b(func|fn|def|class|struct|enum|trait|type|interface|function|const|var)\s+` +
		`(\([^)]*\)\s*)?` + name + `\b|^\s*((async|static|public|private|protected)\s+)*` + name + `\(.*\{\s*$|` +
		`\.prototype\.` + name + `\s*=`)
	var ofOwner, others []dossier.Piece
	for _, file := range paths {
		text := readLibraryFile(files, file)
		if !strings.Contains(text, name) {
			continue
		}
		for i, line := range lines(text) {
			if !strings.Contains(line, name) || !declaration.MatchString(line) {
				continue
			}
			piece := libraryPiece(library, file, text, syntax.Lines{Line: i + 1 - above, EndLine: i + below})
			if strings.Contains(text, owner) {
				ofOwner = append(ofOwner, piece)
			} else {
				others = append(others, piece)
			}
		}
		if len(ofOwner) >= most {
			break
		}
	}
	return take.First(append(ofOwner, others...), most)
}

func readLibraryFile(files fs.FS, file string) string {
	info, err := fs.Stat(files, file)
	if err != nil || info.Size() > source.MaxFileSize {
		return ""
	}
	text, _ := fs.ReadFile(files, file) // One that cannot be read shows no lines.
	return string(text)
}

func libraryPiece(library, file, text string, span syntax.Lines) dossier.Piece {
	piece := numbered(dossier.SectionLookups, path.Join(library, file), text, span)
	piece.Why = "a dependency, " + strconv.Itoa(len(lines(text))) + " lines"
	return piece
}

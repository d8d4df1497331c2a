package pastfixes

import (
	"slices"
	"strings"
)

// distinctive is the length from which a line is unlikely to recur by chance.
const distinctive = 16

// File is the base version of a file, indexed to tell where a fix's lines now stand.
type File struct {
	path string
	// only gives the number of each line whose text appears once, and 0 for the others.
	only map[string]int
}

// Index prepares the base version of a file for Touched.
func Index(path string, content []byte) File {
	file := File{path, map[string]int{}}
	for i, line := range strings.Split(string(content), "\n") {
		line = strings.TrimSpace(line)
		if _, repeated := file.only[line]; repeated {
			file.only[line] = 0
		} else if len(line) >= distinctive {
			file.only[line] = i + 1
		}
	}
	return file
}

// Edits reports whether the fix changed a file.
func (f Fix) Edits(path string) bool {
	return slices.ContainsFunc(f.Hunks, func(h Hunk) bool { return h.Path == path })
}

// Touched reports whether the fix edited the named declaration, which spans lines first to last of the file.
// Line numbers drift, so it goes by the fix's lines that are still there, and else by git's hunk heading.
func (f Fix) Touched(file File, name string, first, last int) bool {
	return slices.ContainsFunc(f.Hunks, func(h Hunk) bool {
		if h.Path != file.path {
			return false
		}
		located := false
		for _, added := range h.Added {
			line := file.only[added]
			if first <= line && line <= last {
				return true
			}
			located = located || line > 0
		}
		return !located && (strings.Contains(h.Heading, " "+name+"(") || strings.Contains(h.Heading, ":"+name+"("))
	})
}

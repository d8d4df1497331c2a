package shipped

import (
	"path"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
)

// A packager is a kind of build file that puts other files into the product.
type packager struct {
	names words.List
	// lists has a list of paths as its last group. A group before it names the target that they go into.
	lists *regexp.Regexp
	// fromTop is set where the paths may start at the repository's top, and modules where they are Python's.
	fromTop, modules bool
}

var packagers = []packager{
	{
		names: words.Of("dockerfile* containerfile* .dockerfile"), fromTop: true,
		lists: regexp.MustCompile(`(?m)^(?:COPY|ADD)\s+(?:--(?:ch|link)\S*\s+)*([^-].*)\s\S+\s*$`),
	},
	{
		names: words.Of("cargo.toml"),
		lists: regexp.MustCompile(`(?m)^\[(?:lib|\[bin\]|dependencies\S*)\](?:\n[^\[\n].*|\n)*?.*\bpath = "([^"]+)"`),
	},
	{
		names: words.Of("package.json"),
		lists: regexp.MustCompile(
			`"(?:main|module|bin|exports|import|default|\.[^"]*)":\s*(?:\{\s*"[^"]*":\s*)?"([^"]+)"`),
	},
	{
		names: words.Of("cmakelists.txt"),
		lists: regexp.MustCompile(`(?i)\b(?:add_library|target_sources)\s*\(\s*([^\s)]+)([^)]*)\)`),
	},
	{
		names: words.Of(".csproj .fsproj .vbproj"),
		lists: regexp.MustCompile(`<(?:Compile|EmbeddedResource|Content) Include="([^"]+)"`),
	},
	{
		names: words.Of("pyproject.toml"), modules: true,
		lists: regexp.MustCompile(`(?m)^\S+\s*=\s*"([\w.]+):[\w.]+"`),
	},
}

// packagerOf is nil for a file that packages nothing, or only the tests.
func packagerOf(file string) *packager {
	name := strings.ToLower(path.Base(file))
	for i, p := range packagers {
		if (p.names.Holds(name) || p.names.Holds(path.Ext(name))) && !helperWords.In(name) {
			return &packagers[i]
		}
	}
	return nil
}

func (p *packager) references(file, text string) (found []string) {
	for _, match := range p.lists.FindAllStringSubmatch(text, -1) {
		if len(match) > 2 && helperWords.In(match[1]) {
			continue
		}
		list := strings.ReplaceAll(match[len(match)-1], `\`, "/")
		if p.modules {
			list = "{,src/}" + strings.ReplaceAll(list, ".", "/") + "{.py,/__init__.py}"
			found = append(found, everything+path.Join(path.Dir(file), list))
			continue
		}
		found = append(found, globs(file, list)...)
		if p.fromTop {
			found = append(found, globs(path.Base(file), list)...)
		}
	}
	return found
}

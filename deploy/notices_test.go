package deploy_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheNoticesListExactlyWhatIsLinked(t *testing.T) {
	t.Parallel()
	var listed []string
	inTable := regexp.MustCompile("[|,] `([^`]+)`")
	for _, match := range inTable.FindAllStringSubmatch(read(t, "../THIRD_PARTY_NOTICES.md"), -1) {
		listed = append(listed, match[1])
	}
	slices.Sort(listed)
	if diff := cmp.Diff(linkedModules(t, "GOOS=linux", "CGO_ENABLED=1"), listed); diff != "" {
		t.Errorf("THIRD_PARTY_NOTICES.md (-linked +listed):\n%s", diff)
	}
}

func TestEveryLinkedModuleHasALicenceText(t *testing.T) {
	t.Parallel()
	texts := run(t, command(t, "sh", "licenses.sh"))
	for _, module := range linkedModules(t) {
		if !strings.Contains(texts, "======== "+module+"@") {
			t.Errorf("licenses.sh finds no licence for %s", module)
		}
	}
}

func linkedModules(t *testing.T, env ...string) []string {
	t.Helper()
	list := command(t, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "../cmd/testplan")
	list.Env = append(list.Environ(), env...)
	modules := strings.Fields(run(t, list))
	slices.Sort(modules)
	return slices.Compact(modules)
}

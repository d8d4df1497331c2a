package source

import (
	"path"
	"slices"
	"strings"
)

const (
	ciFolders = ".github .circleci .buildkite .gitlab .ci .travis .teamcity .semaphore .azure-pipelines .woodpecker " +
		".jenkins .evergreen .cirrus .tekton .prow"
	toolingFolders = ".vscode .idea .devcontainer .husky .githooks .changeset .claude .cursor"
	vendorFolders  = "vendor vendored third_party third-party thirdparty 3rdparty node_modules"
	// These names mean tests wherever they are.
	testFolders = "test tests testdata test-data test_data __tests__ __mocks__ __snapshots__ __fixtures__ e2e " +
		"unittest unittests testutil testutils test_utils test-utils test_util testhelper testhelpers " +
		"testfixtures testsuite testkit jepsen proptest-regressions"
	// These are also good names for a part of a product, so they count only outside its source folders.
	outerTestFolders = "testing fuzz fuzzing fuzzers"
	benchmarkFolders = "bench benches benchmark benchmarks microbench microbenchmarks jmh"
	exampleFolders   = "example examples _examples _example samples demo demos tutorial tutorials"
	docsFolders      = "doc docs documentation rfcs changelog changelogs"
	websiteFolders   = "website site site2 site3 docs-site docsite gh-pages"
	migrationFolders = "migrations migration migrate"
	// Below one of these, a folder's name is that of a package of the product.
	sourceFolders = "src lib pkg internal include server"
)

// roleOfFolders returns the role that a file has from where it lies, or "". The outermost folder that says anything decides.
func roleOfFolders(folders []string, name string) Role {
	inSource := false
	for i, folder := range folders {
		folder = strings.ToLower(folder)
		switch {
		case folder == "src" && i+1 < len(folders) && folders[i+1] == "main":
			return "" // Maven and Gradle ship all that is here, whatever its package is called
		case folder == "src" && i+1 < len(folders) && isTestSourceSet(folders[i+1]):
			return RoleTest
		case among(folder, vendorFolders) || i == 0 && folder == "deps":
			return RoleVendored
		case among(folder, migrationFolders) && !slices.ContainsFunc(folders[i+1:], func(below string) bool { return among(below, testFolders) }):
			return "" // what follows is named after the change, as 0002_ab_test is
		case among(folder, ciFolders) || i == 0 && folder == "ci":
			return RoleCI
		case among(folder, toolingFolders):
			return RoleTooling
		case among(folder, testFolders) || isTestSuite(folder):
			return RoleTest
		case !inSource:
			if role := roleOfOuterFolder(folder, folders[i+1:], name, i == 0); role != "" {
				return role
			}
		}
		inSource = inSource || among(folder, sourceFolders)
	}
	return ""
}

func roleOfOuterFolder(folder string, below []string, name string, top bool) Role {
	_, suffix, _ := cutLast(folder, "-")
	switch {
	case among(folder, outerTestFolders):
		return RoleTest
	case among(folder, benchmarkFolders) || among(suffix, benchmarkFolders):
		return RoleBenchmark
	case among(folder, exampleFolders) && (top || !among(folder, "samples demo")) || among(suffix, "example examples"):
		return RoleExample
	case strings.HasPrefix(folder, "changelog") && (among(path.Ext(name), ".sql .xml") || !top && among(path.Ext(name), dataExtensions)):
		return "" // Liquibase keeps migrations here
	case among(folder, docsFolders) && !isProductCode(below, name, top):
		return RoleDocs
	case top && among(folder, websiteFolders) && !among(path.Ext(name), ".go .rs .java .c .cc .cpp .h .py .sql"):
		return RoleWebsite
	}
	return ""
}

// isProductCode tells a package called doc, as a document store has, from code that illustrates or builds the documentation.
func isProductCode(below []string, name string, top bool) bool {
	switch {
	case !isCode(name) || name == "conf.py":
		return false
	case slices.ContainsFunc(below, func(folder string) bool { return among(folder, exampleFolders+" snippets _ext _static") }):
		return false
	}
	return !top || len(below) == 0 && among(path.Ext(name), ".go .rs .c .cc .cpp .h")
}

func isTestSourceSet(folder string) bool {
	return among(folder, "test it testFixtures jmh") || strings.HasSuffix(folder, "Test")
}

// isTestSuite knows names such as integration-tests and e2e_test.
func isTestSuite(folder string) bool {
	return hasAnySuffix(folder, "-tests", "_tests", "-test", "_test", "-testkit", "-test-utils", "-testutils")
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	if i < 0 {
		return text, "", false
	}
	return text[:i], text[i+len(separator):], true
}

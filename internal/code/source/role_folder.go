package source

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	ciFolders = words.Of(`
		.github .circleci .buildkite .gitlab .ci .travis .teamcity .semaphore .azure-pipelines .woodpecker .jenkins
		.evergreen .cirrus .tekton .prow`)
	toolingFolders = words.Of(`
		.vscode .idea .devcontainer .husky .githooks .changeset .claude .cursor .trunk .vale .zed`)
	schemaFolders = words.Of("proto protos protobuf idl schema schemas api apis")
	vendorFolders = words.Of(`
		vendor vendored third_party third-party thirdparty 3rdparty node_modules`)
	// These names mean tests wherever they are.
	testFolders = words.Of(`
		test tests testdata test-data test_data __tests__ __mocks__ __snapshots__ __fixtures__ e2e unittest
		unittests testutil testutils test_utils test-utils test_util testhelper testhelpers testfixtures testsuite
		testkit jepsen proptest-regressions`)
	// These are also good names for a part of a product, so they count only outside its source folders.
	outerTestFolders = words.Of("testing fuzz fuzzing fuzzers")
	benchmarkFolders = words.Of("bench benches benchmark benchmarks microbench microbenchmarks jmh")
	exampleFolders   = words.Of(`
		example examples _examples _example samples demo demos tutorial tutorials`)
	docsFolders      = words.Of("doc docs documentation rfcs changelog changelogs")
	websiteFolders   = words.Of("website site docs-site docsite gh-pages")
	migrationFolders = words.Of("migrations migration migrate")
	// Below one of these, a folder's name is that of a package of the product.
	sourceFolders = words.Of("src lib pkg internal include server")

	// These are products' packages as often as examples, so they count only at the top.
	topExampleFolders = words.Of("samples demo")
	exampleSuffixes   = words.Of("example examples")
	// These hold the code of a manual, and not of a product.
	manualCodeFolders   = words.Union(exampleFolders, words.Of("snippets _ext _static"))
	testSourceSets      = words.Of("test it testFixtures jmh")
	changeSetExtensions = words.Of(".sql .xml")
)

// roleOfFolders returns the role that a file has from where it lies, or "".
// The outermost folder that says anything decides.
func roleOfFolders(folders []string, name string) Role {
	inSource := false
	for i, folder := range folders {
		folder = strings.ToLower(folder)
		below, top := folders[i+1:], i == 0
		switch {
		case folder == "src" && len(below) > 0 && below[0] == "main":
			return "" // Maven and Gradle ship all that is here, whatever its package is called.
		case folder == "src" && len(below) > 0 && isTestSourceSet(below[0]):
			return RoleTest
		case vendorFolders.Holds(folder) || top && folder == "deps":
			return RoleVendored
		case migrationFolders.Holds(folder) && !slices.ContainsFunc(below, testFolders.Holds):
			return "" // What follows is named after the change, as 0002_ab_test is.
		case ciFolders.Holds(folder) || top && folder == "ci":
			return RoleCI
		case toolingFolders.Holds(folder):
			return RoleTooling
		case testFolders.Holds(folder) || isTestSuite(folder):
			return RoleTest
		case !inSource:
			if role := roleOfOuterFolder(folder, below, name, top); role != "" {
				return role
			}
		}
		inSource = inSource || sourceFolders.Holds(folder)
	}
	return ""
}

// roleOfOuterFolder judges a folder that lies outside the product's source folders.
func roleOfOuterFolder(folder string, below []string, name string, top bool) Role {
	suffix, extension := folder[strings.LastIndexByte(folder, '-')+1:], path.Ext(name)
	isChangeSet := changeSetExtensions.Holds(extension) || !top && dataExtensions.Holds(extension)
	switch {
	case outerTestFolders.Holds(folder):
		return RoleTest
	case benchmarkFolders.Holds(suffix):
		return RoleBenchmark
	case exampleFolders.Holds(folder) && (top || !topExampleFolders.Holds(folder)) || exampleSuffixes.Holds(suffix):
		return RoleExample
	case strings.HasPrefix(folder, "changelog") && isChangeSet:
		return "" // Liquibase keeps migrations here.
	case docsFolders.Holds(folder) && !isProductCode(below, name, top):
		return RoleDocs
	case top && websiteFolders.Holds(strings.TrimRight(folder, "0123456789")) && !isServerCode(name):
		return RoleWebsite
	}
	return ""
}

func isServerCode(name string) bool {
	return isCode(name) && !language.Of(name).Facts().Files.BuildsWebsites || path.Ext(name) == ".sql"
}

// isProductCode tells a package called doc, as a document store has, from code that illustrates or builds a manual.
func isProductCode(below []string, name string, top bool) bool {
	if !isCode(name) || name == "conf.py" || slices.ContainsFunc(below, manualCodeFolders.Holds) {
		return false
	}
	return !top || len(below) == 0 && !language.Of(name).Facts().Files.BuildsManuals
}

func isTestSourceSet(folder string) bool {
	return testSourceSets.Holds(folder) || strings.HasSuffix(folder, "Test")
}

// isTestSuite knows names such as integration-tests and e2e_test.
func isTestSuite(folder string) bool {
	return hasAnySuffix(folder, "-tests", "_tests", "-test", "_test", "-testkit", "-test-utils", "-testutils")
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	docsExtensions = words.Of(`
		.md .markdown .mdx .rst .adoc .asciidoc .rdoc .pod .texi .png .jpg .jpeg .gif .svg .webp .ico .pdf .drawio
		.excalidraw .puml .mmd`)
	schemaExtensions     = words.Of(".proto .thrift .fbs .capnp .avsc .avdl .sql .cql .graphql")
	manifestExtensions   = words.Of(".csproj .fsproj .vbproj .gemspec .sbt")
	buildExtensions      = words.Of(".mk .cmake .bzl .gradle")
	deploymentExtensions = words.Of(".dockerfile .tf .tfvars .service .socket .nomad")
	dataExtensions       = words.Of(".yml .yaml .toml .json .ini .conf .cfg .properties .xml .env")

	noticeNames = words.Of(`
		readme license licence copying notice authors contributors contributing maintainers owners owners_aliases
		codeowners changelog changes history news releasenotes release-notes release_notes 00-releasenotes dco
		patents thanks todo install bugs security governance adopters citation copyright license-* license.*
		notice-* notice.* copying.* readme.*`)
	ciNames = words.Of(`
		.travis.yml .gitlab-ci.yml .cirrus.yml .drone.yml appveyor.yml .appveyor.yml azure-pipelines.yml jenkinsfile
		codecov.yml .codecov.yml codecov.yaml .codecov.yaml .coveralls.yml .mergify.yml renovate.json renovate.json5
		.renovaterc .renovaterc.json .asf.yaml .pre-commit-config.yaml bors.toml sonar-project.properties .releaserc
		.releaserc.json release-please-config.json .release-please-manifest.json`)
	toolingNames = words.Of(`
		.gitignore .gitattributes .mailmap .git-blame-ignore-revs .editorconfig .codespellrc typos.toml .typos.toml
		_typos.toml .licenserc.yaml .shellcheckrc .markdownlint* .yamllint* commitlint.config.* .commitlintrc*
		.hadolint.* .vale.ini .rubocop* .stylelintrc* .scalafmt.conf .sqlfluff .swiftlint.yml .gitleaks* .lycheeignore
		lychee.toml cspell.json .cspell* lefthook.yml .lintstagedrc* .taplo.toml taplo.toml .yamlfmt .semgrepignore`)
	// manifestNames are those of the languages that are not in the table.
	manifestNames = words.Of(`
		gemfile gemfile.lock composer.json composer.lock mix.exs mix.lock pubspec.yaml pubspec.lock packages.lock.json
		directory.packages.props directory.build.props`)
	websiteNames = words.Of(`
		mkdocs.yml mkdocs.yaml book.toml .readthedocs.yml .readthedocs.yaml doxyfile netlify.toml cname`)
	buildNames = words.Of(`
		makefile gnumakefile build build.bazel workspace module.bazel .gitmodules .dockerignore justfile`)
	deploymentNames = words.Of(`
		chart.yaml chart.lock kustomization.yaml kustomization.yml procfile fly.toml skaffold.yaml dockerfile*
		containerfile* docker-compose* compose.*`)
	deploymentFolders = words.Of(`
		deploy deployment deployments helm chart charts k8s kubernetes kustomize manifests terraform ansible docker
		systemd`)
)

// knownNames gives the role of each file whose whole name says what it is.
var knownNames = []struct {
	role  Role
	names words.List
}{
	{RoleCI, ciNames},
	{RoleTooling, words.Union(toolingNames, inAnyLanguage(func(f language.Files) words.List { return f.Tooling }))},
	{RoleTest, inAnyLanguage(func(f language.Files) words.List { return f.Testing })},
	{RoleWebsite, websiteNames},
	{RoleDependency, inAnyLanguage(func(f language.Files) words.List { return f.Manifests })},
	{RoleDependency, manifestNames},
	{RoleBuild, words.Union(buildNames, inAnyLanguage(func(f language.Files) words.List { return f.Build }))},
}

func inAnyLanguage(namesOf func(language.Files) words.List) words.List {
	var all []words.List
	for _, lang := range language.All() {
		all = append(all, namesOf(lang.Facts().Files))
	}
	return words.Union(all...)
}

func roleOfKnownName(name string) Role {
	for _, known := range knownNames {
		if known.names.Holds(name) {
			return known.role
		}
	}
	return ""
}

// roleOfData judges a file that is in no language of the table.
func roleOfData(folders []string, name string) Role {
	lower := strings.ToLower(name)
	if role := roleOfKnownName(lower); role != "" {
		return role
	}
	extension := path.Ext(lower)
	switch {
	case docsExtensions.Holds(extension) || isNotice(name):
		return RoleDocs
	case schemaExtensions.Holds(extension):
		return RoleSchema
	case extension == ".feature" || checkScript.MatchString(lower):
		return RoleTest
	case buildExtensions.Holds(extension):
		return RoleBuild
	case isRequirements(folders, lower) || manifestExtensions.Holds(extension) || isVersionFile(folders, lower):
		return RoleDependency
	case isDeployment(folders, lower):
		return RoleDeployment
	case dataExtensions.Holds(extension):
		return RoleConfig
	}
	return RoleSource
}

// roleOfCode follows each language's own conventions, so test_and_set.go is no test.
func roleOfCode(file string) Role {
	_, isBenchmark := language.AffixOf(file, language.Of(file).Facts().Files.Benchmarks)
	switch {
	case language.IsTestFile(file):
		return RoleTest
	case isGenerated(language.Stem(file)):
		return RoleGenerated
	case isBenchmark:
		return RoleBenchmark
	}
	return cmp.Or(roleOfKnownName(path.Base(file)), RoleSource)
}

func isGenerated(stem string) bool {
	return strings.HasPrefix(stem, "zz_generated") ||
		hasAnySuffix(stem, ".pb", ".pb.gw", "_pb2", "_pb2_grpc", "_pb") ||
		hasAnySuffix(stem, "_generated", ".generated", ".gen", "_gen", ".min")
}

func isSchema(name string) bool {
	isDescription := strings.Contains(name, "openapi") || strings.Contains(name, "swagger") ||
		strings.Contains(name, "schema.")
	return schemaExtensions.Holds(path.Ext(name)) || path.Ext(name) == ".xsd" ||
		isDescription && dataExtensions.Holds(path.Ext(name))
}

// checkScript matches the name of a script that runs the tests or the linters.
var checkScript = regexp.MustCompile(
	`^(run[-_]?)?((unit|e2e|integration)[-_])?(tests?|lint|coverage)\.(sh|bash|bat|ps1)$`)

// isNotice knows LICENSE, NOTICE.txt and LICENSE-MIT, but not a script called install.
func isNotice(name string) bool {
	stem, isText := strings.CutSuffix(name, ".txt")
	return (isText || stem == strings.ToUpper(stem)) && noticeNames.Holds(strings.ToLower(stem))
}

func isRequirements(folders []string, name string) bool {
	isNamed := strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints")
	return hasAnySuffix(name, ".txt", ".in") && (isNamed || folders[len(folders)-1] == "requirements")
}

// isVersionFile knows the file that states the project's own number. In a folder, it may be that of a format.
func isVersionFile(folders []string, name string) bool {
	return folders[0] == "" && (name == "version" || name == "version.txt") ||
		folders[0] == "lib" && len(folders) == 2 && name == "version.rb"
}

func isDeployment(folders []string, name string) bool {
	return deploymentNames.Holds(name) || deploymentExtensions.Holds(path.Ext(name)) ||
		slices.ContainsFunc(folders, deploymentFolders.Holds)
}
